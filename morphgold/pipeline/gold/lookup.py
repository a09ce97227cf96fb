"""Answering for single words: their analyses, and their history."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.export import formats
from morphgold.ingest.indic import speller
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Analysis, Depth, Status, Tier
from morphgold.morphology.notation import display
from morphgold.morphology.script import MAX_WORD_LENGTH, lower, nfc
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.project import Project

log = logging.getLogger(__name__)


def segment(project: Project, lang: str, lines: Sequence[str], depth: Depth | None) -> pl.DataFrame:
    """A row for each line, in order. The words of a line that has several are analysed apart."""
    pack, store = project.pack(lang), project.store
    parted = [nfc(line).split() for line in lines]
    words = sorted({word for line in parted for word in line})
    with store.reading():
        asked = [word for word in (*words, *map(lower, words)) if "\0" not in word]
        evidence = store.evidence.of(lang, asked)
        predictions = store.predictions.of(lang, asked)
    # A word that was flagged as foreign or as no word still gets its row.
    flagged = gold.statuses(evidence).filter(pl.col("status") != Status.NAME.value)
    analysed = set(gold.resolve(evidence, predictions, pack)["word"])
    vouched = set(gold.resolve(evidence, predictions.clear(), pack)["word"])
    unseen = [word for word in words if word not in analysed]
    to_model = {
        word
        for word in set(unseen) - set(flagged["word"])
        if lower(word) not in vouched and pack.writes(word) and len(word) <= MAX_WORD_LENGTH
    }
    # What the model cannot judge stays whole, with no confidence at all.
    whole = frames.to_frame(Analysis.whole(word) for word in unseen if word not in to_model)
    guesses = [predictions, whole.with_columns(rank=0, confidence=0.0, ending_confidence=0.0)]
    if to_model:
        guesses.append(predict(project, lang, sorted(to_model)).filter(rank=0))
    evidence = evidence.join(flagged, on="word", how="anti")
    guessed = pl.concat(guesses, how="diagonal_relaxed")
    entries = formats.tsv(gold.resolve(evidence, guessed, pack, depth=depth), pack)

    rows = pl.DataFrame({"word": parted}, schema={"word": pl.List(pl.String)}).with_row_index()
    rows = rows.explode("word", empty_as_null=True)
    rows = rows.join(entries, on="word", how="left", maintain_order="left")
    texts = pl.col("word", "segments", "canonical", "root").str.join(" ", ignore_nulls=False)
    least_sure = pl.col("confidence", "tier").sort_by("confidence").first()
    return rows.group_by("index", maintain_order=True).agg(texts, least_sure).drop("index")


def predict(project: Project, lang: str, words: list[str]) -> pl.DataFrame:
    from morphgold.decompose.segmenter import Segmenter

    model, pack = SegmenterTarget.of(project, lang), project.pack(lang)
    if model.is_usable:
        return Segmenter.load(model.path).predict(words)
    if not pack.paradigms:
        project.require(lang)
    log.warning("%s has no model in use, so rules answer; `morphgold decompose` trains one", lang)
    counts = project.store.corpora.word_counts(lang)
    return Segmenter.train(pack, counts, frames.to_frame([]).with_columns(tier=pl.lit(""))).predict(
        words
    )


@dataclass(frozen=True)
class History:
    """All that a workspace knows of one word."""

    word: str
    count: int
    status: str
    variants: list[str]
    examples: list[str]
    gold: pl.DataFrame
    """No row or one."""
    evidence: pl.DataFrame
    predictions: pl.DataFrame


def _displayed(rows: pl.DataFrame) -> pl.Series:
    shown = map(display, frames.analyses(rows.drop_nulls("depth")))
    return pl.Series("analysis", [d and next(shown) for d in rows["depth"]], dtype=pl.String)


def history(project: Project, lang: str, word: str) -> History:
    word, pack, store = nfc(word.strip()), project.pack(lang), project.store
    forms = [word, lower(word)]
    with store.reading():
        shown = store.evidence.of(lang, forms)
        evidence = store.evidence.of(lang, forms, purpose=Purpose.TRACE, notes=True)
        predictions = store.predictions.of(lang, forms, alternatives=True)
        runs = store.runs.of(lang)
        count = store.corpora.count(lang, word)
        variants = store.corpora.spelled(lang, speller(lang)(word))
        examples = store.corpora.examples(lang, [word])["text"].to_list()

    entries = gold.resolve(shown, predictions, pack)
    entries = entries.sort(pl.col("word") != word).head(1)
    if word in predictions["word"]:
        predictions = predictions.filter(word=word)
    times = pl.DataFrame(
        [(run["id"], run["at"].isoformat(timespec="seconds")) for run in runs],
        schema={"run": pl.Int64, "at": pl.String},
        orient="row",
    )
    evidence = evidence.join(times, on="run", maintain_order="left").with_columns(
        _displayed(evidence),
        standing=pl.col("id").is_in(gold.standing(evidence)["id"].implode()),
        held_out=~pl.col("id").is_in(shown["id"].implode()),
    )
    statuses = dict(gold.statuses(shown).iter_rows())
    return History(
        word,
        count,
        statuses.get(word, Status.VALID.value),
        [variant for variant in variants if variant != word],
        examples,
        entries.with_columns(_displayed(entries)).drop("status"),
        evidence.select(
            *("id", "at", "kind", "target", "standing", "word", "analysis", "depth", "status"),
            *("tier", "source", "held_out", "author", "origin", "seen", "note"),
        ),
        predictions.select(
            "word", "rank", _displayed(predictions), "confidence", tier=pl.lit(Tier.PREDICTED.value)
        ),
    )
