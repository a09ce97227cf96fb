"""The scores in the report. `scores.html` shows them."""

from typing import Any

import polars as pl

from morphgold.evaluate import plots
from morphgold.pipeline.project import Project

_TITLES = {"tokenizer": "Tokenizers", "lm": "Language models", "mt": "Translation"}
_LEFT_OUT = ("boundary_precision", "boundary_recall", "akshara_boundary_f1")


def section(project: Project) -> dict[str, Any]:
    return {"comparisons": comparisons(project), "contests": contests(project)}


def comparisons(project: Project) -> list[dict[str, Any]]:
    """A table for each task and language that has scores, and a plot where there is one."""
    found = []
    scores = project.store.scores.latest().filter(~pl.col("metric").is_in(_LEFT_OUT))
    for (task, lang), rows in scores.sort(
        "task", "lang", descending=[True, False], maintain_order=True
    ).group_by("task", "lang", maintain_order=True):
        plotted = {"boundary_f1", "fertility"} <= set(rows["metric"])
        found.append(
            {
                "title": f"{_TITLES.get(task, task)}: {lang}" if lang else _TITLES.get(task, task),
                "subjects": rows["subject"].unique(maintain_order=True).to_list(),
                "metrics": rows["metric"].unique(maintain_order=True).to_list(),
                "tall": task == "lm",  # Few models, and many metrics
                "cells": {
                    (row["subject"], row["metric"]): row for row in rows.iter_rows(named=True)
                },
                "plot": plots.to_svg(plots.f1_against_fertility(rows)) if plotted else None,
            }
        )
    return found


def contests(project: Project) -> list[dict[str, Any]]:
    """What each `evaluate compare` found."""
    return [
        {
            "title": f"Models compared: {name}",
            "budget": record.settings["budget"],
            "table": pl.DataFrame(record.settings["table"]),
            "plot": plots.to_svg(plots.learning_curves(pl.DataFrame(record.settings["curves"]))),
        }
        for name, record in project.store.artifacts.all().items()
        if record.kind == "comparison"
    ]
