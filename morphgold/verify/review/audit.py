"""Audits: a random sample of each tier, and the accuracy that its review shows."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from morphgold.db.store import Store
from morphgold.morphology.analysis import Analysis, Status, Tier
from morphgold.morphology.decisions import Decision, same
from morphgold.verify.review.ledger import current_answers, decisions_of
from morphgold.verify.review.tasks import Queue, read_tasks

WHOLE_SET = "all"
SCHEMA = {
    "tier": pl.String,
    **dict.fromkeys(("words", "drawn", "judged", "right"), pl.Int64),
    **dict.fromkeys(("accuracy", "low", "high"), pl.Float64),
}


class Stratum(NamedTuple):
    words: int
    judged: int
    right: int


Estimate = tuple[float | None, float, float]


def draw(entries: pl.DataFrame, size: int, seed: int | None) -> list[tuple[str, str]]:
    """Words and their tiers, shuffled, so that any first part of them is a random sample too."""
    rng = random.Random(seed)
    drawn = []
    for tier in Tier:
        words = sorted(entries.filter(tier=tier.value)["word"])
        drawn += [(word, tier.value) for word in rng.sample(words, min(size, len(words)))]
    return rng.sample(drawn, len(drawn))


def estimate(stratum: Stratum) -> Estimate:
    """The accuracy and its exact 95% interval (Clopper and Pearson's), given the words judged."""
    from scipy.special import betaincinv

    words, judged, right = stratum
    if not judged:
        return None, 0.0, 1.0
    low = betaincinv(right, judged - right + 1, 0.025) if right else 0.0
    high = betaincinv(right + 1, judged - right, 0.975) if right < judged else 1.0
    unseen = words - judged
    return (
        right / judged,
        float(max(low, right / words)),
        float(min(high, (right + unseen) / words)),
    )


def combine(strata: Sequence[Stratum]) -> Estimate:
    """Weighted by size. The margins on each side add as variances do (Zou and Donner's MOVER)."""
    total = sum(stratum.words for stratum in strata)
    centre = below = above = 0.0
    unknown = sum(stratum.words for stratum in strata if not stratum.judged) / total
    for stratum in strata:
        accuracy, low, high = estimate(stratum)
        if accuracy is not None:
            weight = stratum.words / total
            centre += weight * accuracy
            below += (weight * (accuracy - low)) ** 2
            above += (weight * (high - accuracy)) ** 2
    bounds = max(0.0, centre - math.sqrt(below)), min(1.0, centre + math.sqrt(above) + unknown)
    return None if unknown else centre, *bounds


def is_right(drawn: Analysis, truth: Decision) -> bool:
    if truth.status is Status.NAME and not truth.analyses:
        return len(drawn.morphs) == 1
    return any(same(drawn, analysis) for analysis in truth.analyses)


def results(store: Store, lang: str, adjudicated: Mapping[str, Decision]) -> pl.DataFrame:
    """Of the latest audit that has answers, or else of the latest. No rows if there was none.

    What is judged is the entry as it was drawn, although the review has since changed the gold.
    """
    with store.reading():
        audits = [run for run in store.runs.of(lang) if run["kind"] == "audit"]
        tasks = read_tasks(store, lang)
        answers = current_answers(store, lang).filter(queue=Queue.AUDIT.value)
    if not audits:
        return pl.DataFrame(schema=SCHEMA)
    truths = {k: d for k, d in zip(answers["key"], decisions_of(answers), strict=True) if d}
    latest = max((tasks[key].run for key in truths), default=audits[-1]["id"])
    sizes = next(run for run in audits if run["id"] == latest)["details"]["tiers"]
    rows: list[tuple[Any, ...]] = []
    strata = []
    for tier in (tier.value for tier in reversed(Tier) if tier.value in sizes):
        drawn = [task for task in tasks.values() if (task.run, task.drawn_tier) == (latest, tier)]
        marks = [
            # An adjudication that was itself drawn cannot be its own judge.
            is_right(
                task.analyses[0],
                truths[task.key]
                if tier == Tier.ADJUDICATED
                else adjudicated.get(task.word, truths[task.key]),
            )
            for task in drawn
            if task.key in truths
        ]
        strata.append(Stratum(sizes[tier], len(marks), sum(marks)))
        rows.append((tier, sizes[tier], len(drawn), len(marks), sum(marks), *estimate(strata[-1])))
    sums = [sum(row[column] for row in rows) for column in range(1, 5)]
    return pl.DataFrame([*rows, (WHOLE_SET, *sums, *combine(strata))], SCHEMA, orient="row")
