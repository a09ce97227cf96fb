"""SuTRA's CSV: `word, morph, morph, …`, with surface morphs and perhaps a header."""

from collections.abc import Iterator

from morphgold.ingest.lexicons.entries import Context, Outcome, RowError, each_row, forms, share
from morphgold.ingest.table import Header, Row, Table
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.notation import segmented

_HEADINGS = dict.fromkeys(("word", "words", "full word", "original word", "token"), "word")


def _header(table: Table) -> Header | None:
    header = table.header(_HEADINGS, "word")
    # `words,word,s` is an entry.
    return None if header is None or _spelled(header.row.cells) else header


def _cells(row: Row, header: Header | None) -> list[str]:
    """From the word on: pandas writes a row number before it."""
    return row.cells[header.columns["word"] if header else 0 :]


def _spelled(cells: list[str]) -> bool:
    return len(cells) > 1 and "".join(cells[1:]) == cells[0]


def matches(table: Table) -> bool:
    header = _header(table)
    return share(table, lambda row: _spelled(_cells(row, header))) > 0.3


def read(table: Table, context: Context) -> Iterator[Outcome]:
    header = _header(table)

    def parse(row: Row) -> Iterator[Analysis]:
        word, *morphs = _cells(row, header) or [""]
        word = context.word(word)
        if not morphs:
            raise RowError("the word has no morphs")
        yield segmented(word, forms(filter(None, morphs)), context.depth or Depth.FULL)

    return each_row(table, parse, table.rows(header))
