"""The scores in the report. `scores.html` shows them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from morphgold.evaluate import plots
from morphgold.pipeline.artifacts.results import Result, standing_scores
from morphgold.pipeline.project import Project

_TITLES = {"tokenizer": "Tokenizers", "lm": "Language models", "mt": "Translation"}
_LEFT_OUT = ("boundary_precision", "boundary_recall", "akshara_boundary_f1")


class ScoreTable(NamedTuple):
    """Subjects that were scored on the very same data."""

    data: str
    description: str | None
    subjects: list[str]
    metrics: list[str]
    cells: dict[tuple[str, str], dict[str, Any]]
    plot: str | None


class ScoredTask(NamedTuple):
    title: str
    is_tall: bool
    """For few subjects, and many metrics."""
    tables: list[ScoreTable]
    outdated: list[str]


def section(project: Project) -> dict[str, Any]:
    return {"tasks": list(tasks(project)), "contests": list(_contests(project))}


def tasks(project: Project) -> Iterator[ScoredTask]:
    """Each task and language that has scores."""
    scores = standing_scores(project).filter(~pl.col("metric").is_in(_LEFT_OUT))
    scores = scores.sort("task", "lang", descending=[True, False], maintain_order=True)
    for (task, lang), rows in scores.group_by("task", "lang", maintain_order=True):
        title = _TITLES.get(task, task)
        yield ScoredTask(
            f"{title}: {lang}" if lang else title,
            task == "lm",
            list(map(_table, rows.filter(is_outdated=False).partition_by("data"))),
            _distinct(rows.filter("is_outdated")["subject"]),
        )


def _distinct(column: pl.Series) -> list[str]:
    return column.unique(maintain_order=True).to_list()


def _table(rows: pl.DataFrame) -> ScoreTable:
    is_plotted = {"boundary_f1", "fertility"} <= set(rows["metric"])
    return ScoreTable(
        rows["data"][0],
        rows["on"][-1],
        _distinct(rows["subject"]),
        _distinct(rows["metric"]),
        {(row["subject"], row["metric"]): row for row in rows.iter_rows(named=True)},
        plots.to_svg(plots.f1_against_fertility(rows)) if is_plotted else None,
    )


def _contests(project: Project) -> Iterator[dict[str, Any]]:
    """What each `evaluate compare` gave."""
    for name, record in project.store.artifacts.all().items():
        if record.kind == "comparison":
            curves = pl.DataFrame(record.settings["curves"])
            yield {
                "title": f"Models compared: {name}",
                "budget": record.settings["budget"],
                "why_stale": Result(project, record).why_stale(),
                "table": pl.DataFrame(record.settings["table"]),
                "plot": plots.to_svg(plots.learning_curves(curves)),
            }
