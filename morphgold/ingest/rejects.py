"""The file of rows that a lexicon could not load, and reading it again once it is mended."""

from collections.abc import Iterable
from pathlib import Path

from morphgold.atomic import atomic_file
from morphgold.formulas import guarded, unguarded
from morphgold.ingest.lexicons.entries import Reject
from morphgold.ingest.table import Table, parse_table
from morphgold.ingest.text import printable

_ABOUT_THE_ROW = ["file", "line", "reason"]
_TEXT = "text"


def write_rejects(path: Path, rejects: Iterable[Reject]) -> None:
    """`file, line, reason, text`. The text comes last and as it stood, tabs and all."""
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        print(*_ABOUT_THE_ROW, _TEXT, sep="\t", file=file)
        for reject in rejects:
            row = f"{reject.file}\t{reject.line}\t{reject.reason}\t{reject.text}"
            print(guarded(printable(row)), file=file)


def holds_rejects(table: Table) -> bool:
    return bool(table.sample) and table.sample[0].cells[: len(_ABOUT_THE_ROW)] == _ABOUT_THE_ROW


def lacks_header(rejects: Table) -> bool:
    """Whether the heading `text` still stands where the lexicon's header can be put."""
    return rejects.sample[0].cells == [*_ABOUT_THE_ROW, _TEXT]


def rejected_rows(rejects: Table) -> Table:
    """The lexicon's rows alone, without the guards that they were given."""
    rows = rejects.rows()
    if lacks_header(rejects):
        next(rows)
    start = len(_ABOUT_THE_ROW)
    return parse_table(
        rejects.name, ((row.line, unguarded("\t".join(row.cells[start:]))) for row in rows)
    )
