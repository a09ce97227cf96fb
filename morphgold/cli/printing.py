"""Results on standard output."""

import json
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1, default=lambda frame: frame.to_dicts()))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    text = "" if value is None else f"{value:,}" if type(value) is int else str(value)
    # Users' text must not steer the terminal.
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)


def print_rows(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    """Aligned columns, which are never wrapped or cut."""
    from rich.cells import cell_len

    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True))
        print((indent + "  ".join(padded)).rstrip())


def print_frame(frame: "pl.DataFrame", as_json: bool = False) -> None:
    if as_json:
        print_json(frame)
    else:
        print_rows([frame.columns, *frame.rows()])


def print_tsv(frame: "pl.DataFrame") -> None:
    from morphgold.export.formats import to_text

    print(to_text(frame), end="")
