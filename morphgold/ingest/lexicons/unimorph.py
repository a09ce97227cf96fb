"""UniMorph: `lemma<TAB>form<TAB>features`. It gives the root of a form and no boundary."""

import re
from collections.abc import Iterator

from morphgold.ingest.lexicons.entries import Context, Outcome, each_row, expect_cells, share
from morphgold.ingest.table import Row, Table
from morphgold.morphology.analysis import Analysis, Depth

FEATURES = re.compile(r"[A-Z][A-Z0-9.]*(?:[;|+][^\s;|]*)*")


def _cells(row: Row, table: Table) -> list[str]:
    if table.delimiter == ";":  # Unquoted features were cut at their own semicolons.
        return [*row.cells[:2], ";".join(row.cells[2:])]
    return row.cells


def matches(table: Table) -> bool:
    return (
        share(table, lambda r: len(c := _cells(r, table)) == 3 and FEATURES.fullmatch(c[2])) > 0.5
    )


def read(table: Table, context: Context) -> Iterator[Outcome]:
    def parse(row: Row) -> Iterator[Analysis]:
        row = row._replace(cells=_cells(row, table))
        expect_cells(row, 3, 3, "a lemma, a form and features")
        word, lemma = context.word(row.cells[1]), context.word(row.cells[0])
        pos, _, features = row.cells[2].partition(";")
        yield Analysis(
            word,
            depth=Depth.INFLECTION,
            roots=(lemma,),
            lemma=lemma,
            pos=pos,
            features=features or None,
        )

    return each_row(table, parse)
