"""Our own table: a header with `word`, and any of `segments`, `canonical` and `root`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from rapidfuzz.distance import Indel

from morphgold.errors import InputError
from morphgold.ingest.lexicons.entries import Context, Entry, Outcome, RowError, each_row, forms
from morphgold.ingest.table import Header, Row, Table
from morphgold.morphology.align import canonical_morphs
from morphgold.morphology.analysis import Analysis, Depth, Morph, Tier
from morphgold.morphology.notation import with_roots

_HEADINGS = {
    **{name: name for name in ("word", "segments", "canonical", "root", "tier", "confidence")},
    **{name: name for name in ("depth", "lemma", "pos", "features")},
    "words": "word",
    "roots": "root",
    "segmentation": "segments",
}
_SEPARATOR = re.compile(r"\s*(?:@@|\|)\s*|\s+\+\s+")
_ENOUGH_TO_TELL = 100


def _header(table: Table) -> Header | None:
    headers = (table.header(_HEADINGS, "word", c) for c in ("segments", "canonical", "root"))
    return next(filter(None, headers), None)


def matches(table: Table) -> bool:
    header = _header(table)
    # `word, root, suffix` heads SuTRA's CSV, whose cells are the morphs.
    return header is not None and not (
        header.columns.keys() == {"word", "root"}
        and re.search("suffix|affix|prefix", header.row.text.lower())
    )


def read(table: Table, context: Context) -> Iterator[Outcome]:
    header = _header(table)
    if header is None:
        raise InputError(
            table.name, 1, "expected a header with word and segments, or word and root"
        )

    def cell(row: Row, column: str) -> str:
        return row.cell(header.columns.get(column))

    rows = list(table.rows(header))
    splits = [(cell(row, "word"), _SEPARATOR.split(cell(row, "segments"))) for row in rows]
    splits = [(word, pieces) for word, pieces in splits if len(pieces) > 1]
    # Beside a root that is none of them, segments are surface forms, whatever they spell.
    unrooted = any(
        cell(row, "root") not in ("", *_SEPARATOR.split(cell(row, "segments")))
        for row in rows
        if cell(row, "segments")
    )
    restoring = "canonical" not in header.columns and not unrooted and _restores(splits)
    depth = context.depth or _depth(splits, context)

    def parse(row: Row) -> Iterator[Entry]:
        if len(row.cells) > max(len(header.row.cells), header.row.text.count(table.delimiter) + 1):
            raise RowError("has more columns than the header")
        word = context.word(cell(row, "word"))
        segments, canonical, roots = (
            forms(_SEPARATOR.split(text)) if (text := cell(row, column)) else []
            for column in ("segments", "canonical", "root")
        )
        if restoring:
            segments, canonical = [], segments
        try:
            row_depth = Depth(cell(row, "depth").lower() or depth)
            # A machine's label stays one. A person's is an import here: we did not see it made.
            tier = Tier(cell(row, "tier").lower() or Tier.IMPORTED)
            tier = min(tier, Tier.IMPORTED, key=lambda t: t.level)
            stated = cell(row, "confidence").replace(",", ".") if tier is not Tier.IMPORTED else ""
            confidence = min(1.0, max(0.0, float(stated))) if stated else None
        except ValueError as error:
            raise RowError(str(error)) from error
        morphs = _morphs(word, segments, canonical, row_depth)
        if row_depth is Depth.PARTIAL and len(morphs) == 1:  # It gives at most a root.
            roots = roots or [morphs[0].form]
            morphs = ()
        analysis = with_roots(
            Analysis(word, morphs, row_depth, roots=() if morphs else (*roots,)), roots
        )
        lemma, pos, features = (cell(row, name) or None for name in ("lemma", "pos", "features"))
        if lemma or pos or features:
            lemma = forms([lemma])[0] if lemma else None
            analysis = replace(analysis, lemma=lemma, pos=pos, features=features)
        yield Entry(table.name, row.line, analysis, tier, confidence)

    return each_row(table, parse, rows)


def _morphs(
    word: str, segments: list[str], canonical: list[str], depth: Depth
) -> tuple[Morph, ...]:
    if segments and "".join(segments) != word:
        raise RowError(
            f"{' + '.join(segments)} does not spell {word!r}; "
            "restored forms belong in a column named canonical"
        )
    if len(segments) == len(canonical):
        return tuple(
            Morph(surface=s, canonical=c) for s, c in zip(segments, canonical, strict=True)
        )
    if not canonical:
        return tuple(Morph(surface=segment, canonical=None) for segment in segments)
    morphs = canonical_morphs(word, canonical, Depth.FULL if segments else depth)
    if segments and segments != [m.surface for m in morphs if m.surface]:
        raise RowError("segments and canonical have different numbers of morphs")
    return morphs


def _restores(splits: list[tuple[str, list[str]]]) -> bool:
    """Whether `segments` holds canonical forms throughout, as SIGMORPHON's data does.

    A few rows that do not spell their word are mistakes. Many near misses are a convention.
    """
    sample = list(islice(splits, 0, None, max(1, len(splits) // 1000)))
    near = sum(
        word.endswith(pieces[-1]) and 0.7 <= Indel.normalized_similarity("".join(pieces), word) < 1
        for word, pieces in sample
    )
    return near > 0 and near >= 0.1 * len(sample)


def _depth(splits: list[tuple[str, list[str]]], context: Context) -> Depth:
    """`inflection` if hardly any split has more than a stem and the pack's endings."""
    endings = context.pack.endings
    plain = sum(all(piece in endings for piece in pieces[1:]) for _, pieces in splits)
    shallow = len(splits) >= _ENOUGH_TO_TELL and plain >= 0.8 * len(splits)
    return Depth.INFLECTION if shallow else Depth.FULL
