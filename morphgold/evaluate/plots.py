"""Plots of scores, as files or as SVG for the report."""

import io
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib import rc_context
from matplotlib.figure import Figure

from morphgold.atomic import atomic_file
from morphgold.errors import InputError

# Names stay text, and the same scores give the same bytes.
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "morphgold", "text.parse_math": False}
_FORMATS = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARKERS = "osD^vP*X<>"


def check_name(path: Path) -> None:
    if path.suffix.lower()[1:] not in _FORMATS:
        raise InputError(path, None, "a plot's name ends in .png, .svg or .pdf")


def f1_against_fertility(scores: pl.DataFrame) -> Figure:
    """A panel for each language, from `lang, subject, metric, value, low, high`."""
    f1, fertility = (scores.filter(metric=metric) for metric in ("boundary_f1", "fertility"))
    points = f1.join(fertility, on=["lang", "subject"], suffix="_x", maintain_order="left")
    panels = points.partition_by("lang", as_dict=True)
    with rc_context(_STYLE):
        figure = Figure((5.5 * max(1, len(panels)), 3.6), layout="constrained")
        for n, ((lang,), panel) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(1, len(panels), n)
            for k, p in enumerate(panel.iter_rows(named=True)):
                across = [[max(0, p["value_x"] - p["low_x"])], [max(0, p["high_x"] - p["value_x"])]]
                up = [[max(0, p["value"] - p["low"])], [max(0, p["high"] - p["value"])]]
                marker = _MARKERS[(k + k // len(_MARKERS)) % len(_MARKERS)]
                axes.errorbar(p["value_x"], p["value"], up, across, marker, label=p["subject"])
            axes.set(title=lang, xlabel="fertility (tokens a word)", ylabel="boundary F1")
            axes.legend(fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
            axes.grid(alpha=0.3)
    return figure


def learning_curves(curves: pl.DataFrame) -> Figure:
    """From `subject, seed, step, bits_per_byte`. An untrained model would flatten the rest."""
    with rc_context(_STYLE):
        figure = Figure((5.5, 3.6), layout="constrained")
        axes = figure.add_subplot()
        for n, ((name,), curve) in enumerate(
            curves.filter(pl.col("step") > 0).group_by("subject", maintain_order=True)
        ):
            for k, run in enumerate(curve.partition_by("seed")):
                axes.plot(
                    run["step"],
                    run["bits_per_byte"],
                    ".-",
                    color=f"C{n}",
                    label=None if k else name,
                )
        axes.set(xlabel="updates", ylabel="bits per byte, held out")
        axes.legend(fontsize=8, frameon=False)
        axes.grid(alpha=0.3)
    return figure


def drawn(figure: Figure, suffix: str) -> bytes:
    """As a file with that suffix."""
    kind, buffer = suffix.lower()[1:], io.BytesIO()
    with rc_context(_STYLE):
        figure.savefig(buffer, format=kind, metadata=_FORMATS[kind])
    return buffer.getvalue()


def save(figure: Figure, path: Path) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(drawn(figure, path.suffix))


def to_svg(figure: Figure) -> str:
    return drawn(figure, ".svg").decode()
