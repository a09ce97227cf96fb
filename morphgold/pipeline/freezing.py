"""What of one language goes into a release: the gold that may be shared, and the facts about it."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import count

import polars as pl

from morphgold.db.sources import Source
from morphgold.export.release.folder import FLAGGED, Contents
from morphgold.export.release.manifest import Credit, LanguageFacts
from morphgold.export.release.splits import SPLITS
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Status, Tier
from morphgold.pipeline.project import Project
from morphgold.pipeline.pulling import CREDITED
from morphgold.pipeline.targets import ModelTarget
from morphgold.verify.review import agreement, audit, ledger
from morphgold.verify.review.adjudication import adjudications

SEGMENTER = "segmenter"


def shareable(project: Project, lang: str) -> Contents:
    """The gold as it would be without the sources that may not be redistributed.

    `reviewer` holds people's real names.
    """
    store, language = project.store, project.language(lang)
    sources = store.sources.of(lang)
    withheld = [source.id for source in sources if not source.redistribute]
    private = pl.col("source_id").is_in(withheld).fill_null(False)
    evidence, predictions, counts = (
        language.evidence.filter(~private),
        language.predictions,
        language.counts,
    )
    if withheld:
        counts = store.corpora.word_counts(lang, without=withheld)
        shared = pl.concat([counts.select("word"), gold.standing(evidence).select("word")])
        # The model has learned a withheld lexicon's analyses by heart.
        learned = gold.standing(language.evidence.filter(private)).filter(~pl.col("held_out"))
        predictions = predictions.join(shared, on="word", how="semi").join(
            learned, on="word", how="anti"
        )
    entries = gold.resolve(evidence, predictions, language.pack, also=("id", "run"))
    claims = gold.standing(evidence).filter(~pl.col("held_out"), kind=gold.Kind.CLAIM.value)
    pulled = [source.id for source in sources if "release" in source.summary]
    credited = _credited(claims, store.evidence.origins(lang, pulled))

    entries = entries.join(credited, on="id", how="left", suffix="_credited")
    entries = entries.join(counts, on="word", how="left").with_columns(
        pl.col("confidence").round(4),
        frequency=pl.col("count").fill_null(0),
        source=pl.coalesce("source_credited", "source", pl.lit(SEGMENTER)),
    )
    leaders = entries.filter(~pl.col("doubted")).select("id").join(claims, on="id")
    author = pl.coalesce(pl.col("source_id").cast(pl.String), pl.format("run {}", "run"))
    alternatives = claims.with_columns(by=author).join(
        leaders.select("word", "tier", by=author, first="id"), on=["word", "tier", "by"]
    )
    alternatives = alternatives.filter(pl.col("id") != pl.col("first")).sort(
        "word", "rank", *frames.COLUMNS[1:]
    )

    unwanted = gold.statuses(evidence).filter(pl.col("status") != Status.NAME.value)
    flagged = (
        claims.join(unwanted, on=["word", "status"])
        .sort(gold.LEVEL, "id")
        .unique("word", keep="last")
    )
    flagged = flagged.drop("source").join(credited, on="id").select(list(FLAGGED)).sort("word")
    return Contents(entries.sort("word"), alternatives, flagged)


def _credited(claims: pl.DataFrame, origins: pl.DataFrame) -> pl.DataFrame:
    """`id, source, reviewer`. A row that was pulled keeps the credit that its release gave it."""
    is_own = pl.col("source_id").is_null()
    first = origins.select("id", pl.col("origin").str.split_exact(CREDITED, 1).struct.unnest())
    return claims.join(first, on="id", how="left").select(
        "id",
        source=pl.when(is_own & gold.BY_PEOPLE)
        .then(pl.lit("review"))
        .when(is_own)
        .then("author")
        .otherwise(pl.coalesce("field_0", "source")),
        reviewer=pl.when(is_own & gold.BY_PEOPLE)
        .then(pl.format("here {}", "author"))
        .otherwise(pl.format("pulled {}", pl.col("field_1").replace("", None))),
    )


def pseudonyms(now: Mapping[str, Contents], before: Mapping[str, Contents]) -> dict[str, str]:
    """A reviewer keeps the pseudonym that the parent gave to most of the same decisions.

    New ones are numbered by their first word, which gives away neither names nor times.
    """

    def decisions(languages: Mapping[str, Contents]) -> pl.DataFrame:
        tables = [
            table.drop_nulls("reviewer").select(
                "word", "reviewer", "tier", lang=pl.lit(lang), said=said
            )
            for lang, own in languages.items()
            for table, said in ((own.entries, frames.IDENTITY), (own.flagged, pl.col("status")))
        ]
        return pl.concat(tables).sort("lang", "word")

    new = decisions(now)
    old = decisions(before) if before else new.clear()
    shared = (
        new.join(old, on=["lang", "word", "tier", "said"])
        .group_by("reviewer", "reviewer_right")
        .agg(pl.len(), pl.col("word").min())
    )
    names: dict[str, str] = {}
    for reviewer, name, *_ in shared.sort(
        "len", "word", "reviewer_right", descending=[True, False, False]
    ).iter_rows():
        if reviewer not in names and name not in names.values():
            names[reviewer] = name
    taken = set(old["reviewer"])
    free = (name for n in count(1) if (name := f"reviewer-{n}") not in taken)
    return {r: names.get(r) or next(free) for r in new["reviewer"].unique(maintain_order=True)}


def _credits(source: Source) -> list[Credit]:
    if "release" in source.summary:
        return [Credit(**credit) for credit in source.summary["credits"]]
    return [
        Credit(name=source.name, kind=source.kind, license=source.license, credit=source.credit)
    ]


def _counted(values: pl.Series, order: list[str]) -> dict[str, int]:
    counts = dict(values.value_counts().iter_rows())
    return {name: counts[name] for name in order if name in counts}


def facts(project: Project, lang: str, entries: pl.DataFrame) -> LanguageFacts:
    store, language = project.store, project.language(lang)
    sources = [source for source in store.sources.of(lang) if not source.held_out]
    credits = dict.fromkeys(
        c for source in sources if source.redistribute for c in _credits(source)
    )
    prompts = {
        run["id"]: run["details"].get("prompt")
        for run in store.runs.of(lang)
        if run["kind"] == "llm"
    }
    asked = entries.filter(pl.col("run").is_in(list(prompts))).select(
        model="source", prompt=pl.col("run").replace_strict(prompts, return_dtype=pl.String)
    )
    llms = asked.group_by("model", "prompt").len("words").sort("model", "prompt").to_dicts()
    llms += [llm for source in sources for llm in source.summary.get("llms", ())]
    estimates = audit.results(store, lang, adjudications(language.evidence))
    model = ModelTarget.of(project, lang)
    upstream = next(filter(None, (source.summary.get("segmenter") for source in sources)), None)
    kind = model.settings.segmenter
    own = f"morphgold's {kind.model} segmenter" + (
        ", fine-tuned from a pretrained model" * bool(kind.checkpoint)
    )
    return LanguageFacts(
        name=language.pack.name,
        splits=_counted(entries["split"], list(SPLITS)),
        tiers=_counted(entries["tier"], [tier.value for tier in reversed(Tier)]),
        sources=sorted(credits, key=lambda credit: (credit.kind, credit.name)),
        withheld=sum(not source.redistribute for source in sources),
        segmenter=own if model.record else upstream,
        llms=llms,
        agreement=asdict(agreement.agreement(ledger.current_answers(store, lang))),
        audit=estimates.to_dicts() if estimates["judged"].sum() else [],
    )
