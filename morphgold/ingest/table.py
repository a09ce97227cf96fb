"""Rows of cells from a text file or a workbook, as people and spreadsheets save them."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from morphgold.errors import InputError
from morphgold.ingest.text import check_zip, encoded_blocks, lines, open_members, reporting_damage
from morphgold.morphology.script import nfc

SAMPLE = 2000
_TITLE_ROWS = 20
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060]")
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]
    """Trimmed and in NFC, without the empty cells at the end of the row."""

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


class Header(NamedTuple):
    row: Row
    columns: dict[str, int]


@dataclass
class Table:
    """Rows that can be read once, and a sample of the first to tell the format by."""

    name: str
    delimiter: str
    sample: list[Row]
    _rest: Iterator[Row]

    def rows(self, after: Header | None = None) -> Iterator[Row]:
        """Every row, or those below a header that do not repeat it."""
        every = chain(self.sample, self._rest)
        if after is None:
            return every
        top = after.row
        return (row for row in every if row.line > top.line and row.cells != top.cells)

    def header(self, names: Mapping[str, str], *required: str) -> Header | None:
        """The first row that has the required columns. `names` maps headings to columns."""
        for row in self.sample[:_TITLE_ROWS]:
            headings = [re.sub(r"[\s_-]+", " ", cell.lower()).strip("# *") for cell in row.cells]
            found = [(names[h], i) for i, h in enumerate(headings) if h in names]
            columns = dict(reversed(found))
            if columns.keys() >= set(required):
                return Header(row, columns)
        return None


def is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#")


def read_tables(path: Path, *, free_text: bool = False) -> Iterator[Table]:
    """With `free_text`, a quoted cell may hold line breaks. In a lexicon it may not."""
    if is_workbook(path):
        yield from _sheets(path)
        return
    for name, stream in open_members(path):
        numbered = lines(name, encoded_blocks(name, stream))
        yield _free_table(name, list(numbered)) if free_text else parse_table(name, numbered)


def _free_table(name: str, numbered: list[tuple[int, str]]) -> Table:
    top = [text for _, text in numbered if text.strip()][:_TITLE_ROWS]
    # Free text is full of commas, so the header decides: it is the first row with several cells.
    headings = (
        re.fullmatch(r"[\w\s\"]+([\t,;])[\w\s\",;]+[\t,;][\w\s\",;]+", text) for text in top
    )
    delimiter = next((max("\t,;", key=m[0].count) for m in headings if m), _delimiter(top))
    reader = csv.reader(
        (f"{text}\n" for _, text in numbered), delimiter=delimiter, skipinitialspace=True
    )
    rows, line, width = [], 1, 0
    try:
        for cells in reader:
            if any("\n" in cell and cell.count(delimiter) >= width > 0 for cell in cells):
                raise csv.Error("a quote is not closed")
            rows.append(Row(line, delimiter.join(cells), _tidy(cells)))
            width = max(width, len(cells) - 1)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(name, line, f"is not valid CSV ({error})") from error
    return _table(name, delimiter, rows)


def is_workbook(path: Path) -> bool:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with reporting_damage(str(path)), zipfile.ZipFile(path) as archive:
        check_zip(path, archive)
        return "xl/workbook.xml" in archive.namelist()


def parse_table(name: str, numbered: Iterable[tuple[int, str]]) -> Table:
    filled = ((n, text) for n, text in numbered if text and not text.isspace())
    head = list(islice(filled, SAMPLE))
    if head and re.fullmatch(r"sep=.", head[0][1]):  # Excel's hint
        delimiter = head.pop(0)[1][-1]
    else:
        delimiter = _delimiter([text for _, text in head if not text.startswith("#")])
    rows = (Row(n, text, _split(text, delimiter)) for n, text in chain(head, filled))
    return _table(name, delimiter, rows)


def _table(name: str, delimiter: str, rows: Iterable[Row]) -> Table:
    filled = (row for row in rows if row.cells)
    return Table(name, delimiter, list(islice(filled, SAMPLE)), filled)


def _delimiter(texts: list[str]) -> str:
    """Tabs if they are common, since cells hold commas and semicolons but never a tab."""

    def share(delimiter: str) -> float:
        outside_quotes = (re.sub(r'"[^"]*"', "", text) for text in texts)
        return sum(delimiter in text.strip(" ") for text in outside_quotes) / max(len(texts), 1)

    best = max(",;", key=share)
    return "\t" if share("\t") >= min(0.3, share(best)) or share(best) < 0.2 else best


def _split(text: str, delimiter: str) -> list[str]:
    cells = text.split(delimiter)
    if '"' in text and delimiter == "\t":
        # A quote that does not enclose its cell is text, and must not swallow the next cells.
        cells = [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(c)) else c for c in cells]
    elif '"' in text and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return _tidy(cells, text.isascii())


def _tidy(cells: list[str], is_ascii: bool = False) -> list[str]:
    if not is_ascii:
        cells = [nfc(_INVISIBLE.sub("", cell)).replace("\u00a0", " ") for cell in cells]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _sheets(path: Path) -> Iterator[Table]:
    import openpyxl

    def text(value: object) -> str:
        # A spreadsheet turns the words `true` and `false` into truth values.
        return "" if value is None else str(value).lower() if type(value) is bool else str(value)

    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {
                sheet.title: [[text(v) for v in row] for row in sheet.iter_rows(values_only=True)]
                for sheet in book.worksheets
            }
        except Exception as error:  # openpyxl lets its parsers' many errors through.
            raise InputError(path, None, f"is a damaged workbook ({error})") from error
    for title, grid in sheets.items():
        rows = (Row(n, "\t".join(cells), _tidy(cells)) for n, cells in enumerate(grid, 1))
        table = _table(f"{path}[{title}]" if len(sheets) > 1 else str(path), "\t", rows)
        if table.sample:
            yield table
