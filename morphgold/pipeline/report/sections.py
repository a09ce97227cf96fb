"""What the report says."""

from typing import Any

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.morphology.analysis import Tier
from morphgold.morphology.gold import LEVEL
from morphgold.pipeline.project import Project
from morphgold.verify.llm import summary

NO_ENTRY = "no entry"

_AFFIXES = 24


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
