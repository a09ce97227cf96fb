"""What the report says."""

from typing import Any

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.evaluate import plots
from morphgold.morphology.analysis import Tier
from morphgold.morphology.gold import LEVEL
from morphgold.pipeline.project import Project
from morphgold.verify.llm import summary

NO_ENTRY = "no entry"

_AFFIXES = 24
_TITLES = {"tokenizer": "Tokenizers", "lm": "Language models", "mt": "Translation"}
_LEFT_OUT = ("boundary_precision", "boundary_recall", "akshara_boundary_f1")


def language(project: Project, lang: str) -> dict[str, Any]:
    shown = project.language(lang).to(Purpose.SHOW)
    entries = shown.entries()
    return {
        "code": lang,
        "name": shown.pack.name or lang,
        "size": len(entries),
        "coverage": coverage(entries, shown.counts),
        "llm": summary.by_model(project.store, lang).drop("input_tokens", "output_tokens"),
        "affixes": affixes(entries),
        "words": entries.select(
            "word",
            "segments",
            canonical=pl.when(pl.col("canonical").ne_missing(pl.col("segments"))).then("canonical"),
            roles="roles",
            root=pl.when(pl.col("root") != pl.col("word"))
            .then("root")
            .when(pl.col("root").is_null())
            .then(pl.lit("?")),
            tier=LEVEL,
            confidence=(pl.col("confidence") * 100).round().cast(pl.Int8),
            count="count",
        ),
    }


def coverage(entries: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """`tier, words, types, text`: with the shares of all known words and of running text."""
    rest = counts.join(entries, on="word", how="anti").select("count", tier=pl.lit(NO_ENTRY))
    every = pl.concat([entries.select("count", "tier"), rest])
    order = pl.Enum([*(tier.value for tier in reversed(Tier)), NO_ENTRY])
    by_tier = every.group_by(pl.col("tier").cast(order)).agg(
        words=pl.len(), count=pl.col("count").sum()
    )
    shares = {
        "types": pl.col("words") / pl.col("words").sum(),
        "text": pl.col("count") / pl.col("count").sum(),
    }
    return by_tier.sort("tier").select("tier", "words", **shares).fill_nan(None)


def affixes(entries: pl.DataFrame) -> pl.DataFrame:
    """`role, affix, words, example`. The entries come commonest first, and so give the example."""
    split = entries.filter(pl.col("roles").str.contains("[psc]")).select(
        "word",
        role=pl.col("roles").str.extract_all("."),
        affix=pl.coalesce("canonical", "segments").str.split(" "),
    )
    morphs = split.explode("role", "affix").filter(pl.col("role").is_in(["p", "s", "c"]))
    counted = morphs.group_by("role", "affix").agg(words=pl.len(), example=pl.col("word").first())
    return counted.sort("words", "affix", "role", descending=[True, False, False]).head(_AFFIXES)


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
