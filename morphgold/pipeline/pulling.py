"""A release as evidence: loaded into the store, or read in its place."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from morphgold.db import corpora
from morphgold.db.sources import Source
from morphgold.errors import MorphgoldError, unknown
from morphgold.export.release.folder import Contents, Release
from morphgold.ingest import storing
from morphgold.ingest.counting import count_listed
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Status, Tier
from morphgold.pipeline.project import Language, Project

CREDITED = "; by "
"""In the origin of a pulled row, between its source and its reviewer's pseudonym."""

_FROM_MODEL = (pl.col("source") == "segmenter") & (pl.col("tier") == Tier.PREDICTED.value)


def _claims(contents: Contents) -> pl.DataFrame:
    parts = [
        contents.entries.filter(~_FROM_MODEL).with_columns(rank=0),
        contents.alternatives,
        contents.flagged.with_columns(rank=0),
    ]
    return pl.concat(parts, how="diagonal_relaxed").select(
        *frames.COLUMNS,
        "tier",
        pl.col("rank").cast(pl.Int64),
        "confidence",
        pl.col("status").replace(Status.VALID.value, None),
        kind=pl.lit(gold.Kind.CLAIM.value),
        origin=pl.concat_str("source", "reviewer", separator=CREDITED, ignore_nulls=True),
    )


def _predictions(contents: Contents) -> pl.DataFrame:
    confidence = pl.col("confidence").fill_null(0).fill_nan(0).clip(0, 1)
    guessed = contents.entries.filter(_FROM_MODEL)
    return guessed.select(
        *frames.COLUMNS, confidence, ending_confidence=confidence, rank=pl.lit(0, pl.Int64)
    )


def _names(contents: Contents) -> pl.DataFrame:
    """A name that only a model has split is a prediction, and a claim about its status."""
    names = contents.entries.filter(_FROM_MODEL, status=Status.NAME.value)
    return names.select("word", "status", "tier", rank=0, kind=pl.lit(gold.Kind.CLAIM.value))


def _counts(contents: Contents) -> pl.DataFrame:
    counted = contents.entries.filter(pl.col("frequency") > 0).select("word", count="frequency")
    return counted.sort("count", "word", descending=[True, False])


def load(
    project: Project, release: Release, lang: str, name: str, locator: str
) -> dict[str, object]:
    """Store a language under a source's name, in the place of what was pulled under it before.

    The model's rows become predictions, which the next model replaces. The frequencies become a
    corpus, unless the language has one.
    """
    store, manifest, contents = project.store, release.manifest, release.contents(lang)
    facts = manifest.languages[lang]
    credits = [credit.model_dump() for credit in facts.sources]
    credits.append(
        {"name": f"release {manifest.version}", "kind": "gold", "license": manifest.license}
    )
    summary = {
        "release": manifest.version,
        "credits": credits,
        "set_aside": {},
        "words": len(contents.entries),
    }
    source = Source(
        lang=lang,
        name=name,
        kind="lexicon",
        locator=[locator],
        digest=manifest.digest,
        license=manifest.license,
        summary=summary | {"llms": facts.llms, "segmenter": facts.segmenter},
    )
    held = store.sources.named(lang, name)
    if held and "release" not in held.summary:
        raise MorphgoldError(f"{lang} has another source named {name!r}; choose a --name")
    if held and held.digest == source.digest:
        return {"lang": lang, "words": len(contents.entries), "changed": False}
    storing.store_lexicon(
        store, source, pl.concat([_claims(contents), _names(contents)], how="diagonal_relaxed")
    )

    own = [s for s in store.sources.of(lang) if s.kind == "corpus" and "release" not in s.summary]
    if not own and len(counts := _counts(contents)):
        corpus = replace(source, name=f"{name} counts", kind="corpus", summary=summary)
        storing.store_corpus(store, corpus, corpora.Contents(counts, count_listed(counts)))
    predictions = _predictions(contents)
    if store.artifacts.all().get(f"models/{lang}.segmenter.zip"):
        ours = store.predictions.of(lang, alternatives=True)
        predictions = pl.concat(
            [ours, predictions.join(ours, on="word", how="anti")], how="diagonal"
        )
    store.runs.add(lang, "decompose", details={"release": manifest.version})
    store.predictions.replace(lang, predictions)
    return {"lang": lang, "words": len(contents.entries), "changed": True}


class ReleasedLanguage(Language):
    """A language whose gold is a release's. Its corpus is the workspace's, if that has one."""

    def __init__(self, language: Language, release: Release) -> None:
        if language.code not in release.manifest.languages:
            raise unknown(
                f"language of the release {release.manifest.version}:",
                language.code,
                release.manifest.languages,
            )
        super().__init__(language.store, language.code, language.pack, language.settings)
        self._own, self._contents = language, release.contents(language.code)

    @cached_property
    def counts(self) -> pl.DataFrame:
        return self._own.counts if len(self._own.counts) else _counts(self._contents)

    @cached_property
    def pretokens(self) -> pl.DataFrame:
        if len(self._own.pretokens):
            return self._own.pretokens
        return count_listed(self.counts).sort("count", "pretoken", descending=[True, False])

    @cached_property
    def evidence(self) -> pl.DataFrame:
        claims = _claims(self._contents).drop("origin").with_row_index("id")
        claims = claims.with_columns(
            run=0, source_id=0, priority=0, held_out=False, source=pl.lit("release")
        )
        return pl.concat([self.store.evidence.of(self.code, ()), claims], how="diagonal_relaxed")

    @cached_property
    def predictions(self) -> pl.DataFrame:
        return _predictions(self._contents)
