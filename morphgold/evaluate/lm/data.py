"""Evaluation data, from a local folder or from the Hub."""

import csv
import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from morphgold.errors import InputError, MorphgoldError
from morphgold.ingest import text
from morphgold.ingest.streams import Stream, read_records

Record = dict[str, Any]
T = TypeVar("T")


def find(folder: Path, *patterns: str) -> Path:
    """The first file at any depth that a pattern matches, in any case."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    for pattern in patterns:
        if found := [path for path in files if Path(str(path).lower()).match(pattern)]:
            return found[0]
    raise InputError(folder, None, f"has no file like {' or '.join(patterns)}")


def read_text(path: Path) -> str:
    return "".join(
        block.decode()
        for name, stream in text.open_members(path)
        for _, block in text.checked(name, text.encoded_blocks(name, stream))
    )


def _json(path: Path, source: str, first_line: int = 1) -> Any:
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        raise InputError(
            path, first_line + error.lineno - 1, f"not valid JSON ({error.msg})"
        ) from error


def _rows(path: Path, header: Sequence[str] | None) -> Iterator[tuple[int | None, Any]]:
    source, kinds = read_text(path), [suffix.lower() for suffix in path.suffixes]
    if ".jsonl" in kinds:
        numbered = enumerate(source.split("\n"), 1)
        yield from ((n, _json(path, line, n)) for n, line in numbered if line.strip())
    elif ".json" in kinds:
        found = _json(path, source)
        found = found.get("data", found.values()) if isinstance(found, dict) else found
        yield from ((None, record) for record in found)
    else:
        yield from _table_rows(path, source, header, tabs=".tsv" in kinds)


def _table_rows(
    path: Path, source: str, header: Sequence[str] | None, *, tabs: bool
) -> Iterator[tuple[int, Record]]:
    """A set's text is not normalised, so that scores can stand beside published ones."""
    top = re.sub(r'"[^"]*"', "", source.lstrip().partition("\n")[0])
    delimiter = "\t" if tabs and "\t" in top else max(",;\t", key=top.count)
    # In GLUE's files a quote is a quote. A spreadsheet that adds them does so in the header too.
    literal = tabs and delimiter == "\t" and not (header is None and source.startswith('"'))
    reader = csv.reader(
        (f"{line}\n" for line in source.split("\n")),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
    )
    try:
        for cells in filter(any, ([cell.strip() for cell in row] for row in reader)):
            if header is None:
                header = cells
            else:
                yield reader.line_num, {k: v for k, v in zip(header, cells, strict=False) if v}
    except csv.Error as error:
        raise InputError(path, reader.line_num, f"is not valid CSV ({error})") from error


def records(path: Path, *fields: str, header: Sequence[str] | None = None) -> list[tuple[Any, ...]]:
    """Some fields of each row of CSV, TSV or JSON. A field may have several names, as in `a|b`."""
    found = []
    for line, row in _rows(path, header):
        cells = {str(k).strip().lower(): v for k, v in row.items()} if isinstance(row, dict) else {}
        values = [
            next((cells[n] for n in f.split("|") if cells.get(n) is not None), None) for f in fields
        ]
        if None in values:
            raise InputError(
                path, line, f"has no {fields[values.index(None)].replace('|', ' or ')}"
            )
        found.append(tuple(values))
    if not found:
        raise InputError(path, None, "has no rows")
    return found


def from_hub(stream: Stream | None, name: str, *fields: str) -> list[tuple[Any, ...]]:
    if stream is None:
        raise MorphgoldError(f"{name} is not on the Hub; name a folder that has it with --data")
    return [tuple(record[field] for field in fields) for record in read_records(stream, fields)]


def sample(rows: list[T], limit: int | None) -> list[T]:
    """The same ones for every model, in their order."""
    chosen = random.Random(0).sample(range(len(rows)), min(len(rows), limit or len(rows)))
    return [rows[n] for n in sorted(chosen)]
