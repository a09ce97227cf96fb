"""Results on standard output."""

import json
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

    from morphgold.export.publishing import Pushed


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


def print_scores(scores: "pl.DataFrame", as_json: bool, tables: Sequence[Sequence[str]]) -> None:
    """For each group of metrics, a table with a row for each subject."""
    if as_json:
        print_json(scores)
        return
    cells = {
        (row["subject"], row["metric"]): f"{row['value']:.3f}"
        + ("" if row["low"] is None else f" ({row['low']:.3f}–{row['high']:.3f})")
        for row in scores.iter_rows(named=True)
    }
    subjects = scores["subject"].unique(maintain_order=True)
    for table in tables:
        if metrics := [metric for metric in table if metric in scores["metric"]]:
            print_rows(
                [["", *metrics], *([s, *(cells.get((s, m)) for m in metrics)] for s in subjects)]
            )
            print()
    print_rows(scores.select("subject", "signature").unique(maintain_order=True).rows())


def print_pushed(pushed: "Pushed") -> None:
    has = "now has" if pushed.changed else "already has"
    print(f"{pushed.url} {has} it under the tag {pushed.tag}")


def print_tsv(frame: "pl.DataFrame") -> None:
    from morphgold.export.formats import to_text

    print(to_text(frame), end="")
