"""Turning people's decisions into evidence, and taking them back."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from morphgold.db.labels import BY_HAND
from morphgold.db.store import Store
from morphgold.errors import MorphgoldError, unknown
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Tier
from morphgold.morphology.decisions import Decision, to_claims

_NOTES = dict.fromkeys(("word", "tier", "origin", "seen", "note"), pl.String)


class Ruling(NamedTuple):
    """A decision, and the circumstances that its evidence records."""

    decision: Decision
    tier: Tier
    origin: str | None = None
    seen: str | None = None
    note: str | None = None


def replaced_by(authors_claims: pl.DataFrame, rulings: Sequence[Ruling]) -> pl.DataFrame:
    """Which of an author's claims give way to their new rulings.

    An adjudication leaves its author's review in place: were it retracted, the other reviewer
    would otherwise win without a word.
    """
    tiers = {ruling.decision.word: ruling.tier.value for ruling in rulings}
    new = pl.col("word").replace_strict(tiers, default=None, return_dtype=pl.String)
    return authors_claims.filter((new == Tier.REVIEWED.value) | (new == pl.col("tier")))


def claims_of(rulings: Sequence[Ruling]) -> pl.DataFrame:
    """Rows of evidence, for at most one ruling a word."""
    about = [(r.decision.word, r.tier.value, r.origin, r.seen, r.note) for r in rulings]
    claims = to_claims(ruling.decision for ruling in rulings)
    claims = claims.join(
        pl.DataFrame(about, _NOTES, orient="row"), on="word", maintain_order="left"
    )
    return claims.with_columns(kind=pl.lit(gold.Kind.CLAIM.value))


def retract_reviewer(store: Store, lang: str, reviewer: str) -> int:
    """Withdraw all that a person has decided. Returns the number of words."""
    with store.writing():
        runs = [run for run in store.runs.of(lang) if run["kind"] in BY_HAND]
        reviewers_runs = [run["id"] for run in runs if run["author"] == reviewer]
        if not reviewers_runs:
            raise unknown("reviewer", reviewer, sorted({run["author"] for run in runs}))
        return _retract(store, lang, reviewers_runs, store.evidence.of(lang))


def retract_run(store: Store, lang: str, number: int) -> int:
    """Undo one run of a person or an LLM, and bring back the decisions that it replaced."""
    with store.writing():
        run = next((run for run in store.runs.of(lang) if run["id"] == number), None)
        if run is None or run["kind"] not in (*BY_HAND, "llm"):
            raise MorphgoldError(
                f"{lang} has no run {number} of a reviewer or an LLM; "
                f"`morphgold review runs` lists them"
            )
        evidence = store.evidence.of(lang, notes=True)
        words = _retract(store, lang, [number], evidence)
        undone = gold.standing(evidence).filter(run=number)
        replaced = evidence.join(evidence.filter(run=number).select(id="target"), on="id")
        if len(replaced := replaced.join(undone, on="word", how="semi").sort("id")):
            again = store.runs.add(lang, run["kind"], author=run["author"], details=run["details"])
            kept = (*frames.COLUMNS, "kind", "tier", "rank", "status", "origin", "seen", "note")
            store.evidence.append(lang, again, replaced.select(kept))
        return words


def _retract(store: Store, lang: str, runs: list[int], evidence: pl.DataFrame) -> int:
    claims = gold.standing(evidence).filter(pl.col("run").is_in(runs))
    store.reviews.retract_answers(runs)
    if not claims.is_empty():
        store.evidence.retract(lang, store.runs.add(lang, "retraction"), claims)
    return claims["word"].n_unique()
