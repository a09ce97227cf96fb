"""Reading lexicon files of any format into claims and rejects."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from morphgold import progress
from morphgold.errors import InputError, choose
from morphgold.ingest import morphynet, samples
from morphgold.ingest.lexicons import (
    conllu,
    morfessor,
    morphtable,
    sigmorphon,
    sutra,
    tsv,
    unimorph,
)
from morphgold.ingest.lexicons.entries import Context, Entry, Outcome, Reject
from morphgold.ingest.rejects import holds_rejects, lacks_header, rejected_rows
from morphgold.ingest.table import SAMPLE, Row, Table, read_tables
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.gold import Kind

log = logging.getLogger(__name__)


class LexiconFormat(NamedTuple):
    matches: Callable[[Table], bool]
    read: Callable[[Table, Context], Iterator[Outcome]] | None
    """None for MorphyNet, whose files are read together."""


# The first that matches wins, so the formats with the clearest marks come first.
FORMATS = {
    "tsv": LexiconFormat(tsv.matches, tsv.read),
    "conllu": LexiconFormat(conllu.matches, conllu.read),
    "morphynet": LexiconFormat(morphynet.matches, None),
    "sigmorphon": LexiconFormat(sigmorphon.matches, sigmorphon.read),
    "morphtable": LexiconFormat(morphtable.matches, morphtable.read),
    "unimorph": LexiconFormat(unimorph.matches, unimorph.read),
    "morfessor": LexiconFormat(morfessor.matches, morfessor.read),
    "sutra": LexiconFormat(sutra.matches, sutra.read),
}
_ALIASES = {"morphemepiece": "morphtable"}

_ENOUGH_TO_TELL = 50


@dataclass(frozen=True)
class Lexicon:
    claims: pl.DataFrame
    rejects: list[Reject]
    skipped: Counter[str]
    formats: list[str]

    @property
    def depth(self) -> str:
        """That of most of its analyses."""
        return str(self.claims["depth"].mode().sort()[0])

    @property
    def set_aside(self) -> dict[str, int]:
        reasons = Counter(r.reason for r in self.rejects if not r.faulty) + self.skipped
        return dict(sorted(reasons.items()))

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "formats": self.formats,
            "words": self.claims["word"].n_unique(),
            "analyses": len(self.claims),
            "rejected": sum(reject.faulty for reject in self.rejects),
            "set_aside": self.set_aside,
        }


def _format_of(table: Table) -> str | None:
    return next((name for name, format in FORMATS.items() if format.matches(table)), None)


def _detect(table: Table) -> str:
    if not table.sample:
        raise InputError(table.name, None, "is empty")
    if (format := _format_of(table)) is None:
        cause = f"cannot tell the format; name it with --format: {', '.join(FORMATS)}"
        raise InputError(table.name, table.sample[0].line, cause)
    return format


def _held_to(format: str, table: Table) -> Iterator[Row]:
    """The rows after the sample, with a warning where they turn to another format.

    Not all of those would be rejected: UniMorph's `go, went, V;PST` passes for SIGMORPHON.
    """
    while stretch := list(islice(table.rest, SAMPLE)):
        yield from stretch
        later = replace(table, sample=stretch)
        if len(stretch) < _ENOUGH_TO_TELL or FORMATS[format].matches(later):
            continue
        if other := _format_of(later):
            log.warning(
                "%s:%s: is read as %s, and looks like %s from about here; give each format a file",
                table.name,
                stretch[0].line,
                format,
                other,
            )
            break
    yield from table.rest


def _with_format(table: Table, format: str | None) -> tuple[Table, str]:
    """A table as its reader is to get it, and the format that was named or that it shows."""
    if samples.matches(table):
        cause = "is a sample, which is only for scoring; give it to `evaluate segmenter --gold`"
        raise InputError(table.name, None, cause)
    if holds_rejects(table):
        if format is None and lacks_header(table):
            cause = "put the lexicon's header in the place of `text`, or name its --format"
            raise InputError(table.name, table.sample[0].line, f"holds rejected rows; {cause}")
        table = rejected_rows(table)
    if format is not None:
        return table, format
    format = _detect(table)
    is_guess = format != "tsv"  # Its header says what it is.
    return replace(table, rest=_held_to(format, table)) if is_guess else table, format


def read_lexicon(paths: Sequence[Path], context: Context, format: str | None = None) -> Lexicon:
    if format is not None:
        format = _ALIASES.get(format, format)
        choose("lexicon format", format, FORMATS)
    formats: set[str] = set()
    rejects, skipped = [], Counter[str]()
    tiers, confidences, origins = [], [], []

    def analyses() -> Iterator[Analysis]:
        """One at a time, since a row takes far less memory than an analysis."""
        for outcome in _outcomes(paths, context, format, formats):
            if isinstance(outcome, Entry) and _says_nothing(outcome.analysis):
                skipped["no boundary"] += 1
            elif isinstance(outcome, Entry):
                tiers.append(outcome.tier.value)
                confidences.append(outcome.confidence)
                origins.append(outcome.origin)
                yield outcome.analysis
            elif isinstance(outcome, Reject):
                rejects.append(outcome)
            else:
                skipped[outcome.reason] += 1

    claims = frames.to_frame(analyses()).with_columns(
        tier=pl.Series(tiers, dtype=pl.String),
        confidence=pl.Series(confidences, dtype=pl.Float64),
        origin=pl.Series(origins, dtype=pl.String),
    )
    distinct = claims.unique(
        ["word", "segments", "canonical", "root"], keep="first", maintain_order=True
    )
    skipped["duplicate"] += len(claims) - len(distinct)
    ranked = distinct.with_columns(
        kind=pl.lit(Kind.CLAIM.value), rank=pl.int_range(pl.len()).over("word")
    )
    return Lexicon(ranked, rejects, skipped, sorted(formats))


def _says_nothing(analysis: Analysis) -> bool:
    """A partial label of one piece does not say that its word is whole."""
    is_plain = {*(analysis.canonical or ()), *analysis.roots} <= {analysis.word}
    return analysis.depth is Depth.PARTIAL and len(analysis.morphs) < 2 and is_plain


def _outcomes(
    paths: Sequence[Path], context: Context, format: str | None, formats_read: set[str]
) -> Iterator[Outcome]:
    others: list[Outcome] = []

    def morphynet_tables() -> Iterator[Table]:
        """Each table must be read while its file is open, so the others are read on the way."""
        for table in (table for path in paths for table in read_tables(path)):
            table, name = _with_format(table, format)
            formats_read.add(name)
            if read := FORMATS[name].read:
                others.extend(progress.track(read(table, context), f"Reading {table.name}"))
            else:
                yield table

    yield from morphynet.read(morphynet_tables(), context)
    yield from others
