"""CoNLL-U: lemmas, and the splits in multiword tokens and in the `MSeg` attribute."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from morphgold.ingest.lexicons.entries import (
    Context,
    Entry,
    Outcome,
    Skipped,
    each_row,
    expect_cells,
    forms,
    share,
)
from morphgold.ingest.table import Row, Table
from morphgold.morphology.align import canonical_morphs
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.notation import segmented, with_roots
from morphgold.morphology.script import lower

_ID = re.compile(r"\d+([-.]\d+)?")
_NOT_WORDS = {"PUNCT", "SYM", "X"}


def matches(table: Table) -> bool:
    return share(table, lambda row: len(row.cells) == 10 and _ID.fullmatch(row.cells[0])) > 0.5


def read(table: Table, context: Context) -> Iterator[Outcome]:
    rows = list(table.rows())
    # The parts of a multiword token are not words of the text: they are read with their token.
    parts: dict[int, list[Row]] = {}
    for i, row in enumerate(rows):
        if span := re.fullmatch(r"(\d{1,4})-(\d{1,4})", row.cells[0]):
            ids = range(int(span[1]), int(span[2]) + 1)
            following = zip(rows[i + 1 : i + 1 + len(ids)], ids, strict=False)
            parts[row.line] = [part for part, n in following if part.cells[0] == str(n)]
    inner = {part.line for group in parts.values() for part in group}

    def parse(row: Row) -> Iterator[Analysis | Skipped]:
        expect_cells(row, 10, 10, "the 10 columns of CoNLL-U")
        if (
            "." in row.cells[0]
            or row.cells[3] in _NOT_WORDS
            or not re.search(r"[^\W\d_]", row.cells[1])
        ):
            yield Skipped("not a word")
        else:
            yield _token(row, parts.get(row.line, []), context)

    outcomes = list(each_row(table, parse, (row for row in rows if row.line not in inner)))
    yield from (outcome for outcome in outcomes if not isinstance(outcome, Entry))
    entries = [outcome for outcome in outcomes if isinstance(outcome, Entry)]
    uses = Counter(entry.analysis for entry in entries)
    yield from sorted(entries, key=lambda e: (not e.analysis.morphs, -uses[e.analysis]))


def _token(row: Row, parts: list[Row], context: Context) -> Analysis | Skipped:
    word = context.word(row.cells[1])
    head = parts[0] if parts else row
    lemma, pos, features = (None if head.cell(i) in ("_", "") else head.cell(i) for i in (2, 3, 5))
    roots = forms([lemma]) if lemma else []
    if lemma and lemma == lower(lemma) and word == word.capitalize():
        word = lower(word)  # The capital only began a sentence.
    if marked := re.search(r"(?:^|\|)MSeg=([^|]+)", row.cells[9]):
        depth = context.depth or Depth.FULL
        morphs = canonical_morphs(word, forms(re.split("[-=]", marked[1])), depth)
        analysis = with_roots(Analysis(word, morphs, depth))
    elif len(parts) > 1 and "".join(part.cell(1) for part in parts) == word:
        analysis = segmented(word, [part.cell(1) for part in parts], Depth.INFLECTION, *roots)
    elif roots:
        analysis = Analysis(word, depth=Depth.INFLECTION, roots=(*roots,))
    else:
        return Skipped("no lemma")
    return replace(analysis, lemma=lemma, pos=pos, features=features)
