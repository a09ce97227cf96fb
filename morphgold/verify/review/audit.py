"""Audits: a random sample of each tier, and the accuracy that its review shows."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from morphgold.db.store import Store
from morphgold.morphology import gold
from morphgold.morphology.analysis import Status, Tier
from morphgold.morphology.decisions import Decision, same
from morphgold.verify.review.agreement import unanimous
from morphgold.verify.review.ledger import current_answers, decisions_of
from morphgold.verify.review.tasks import Queue, Task, read_tasks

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


def _is_right(
    task: Task, said: Sequence[Decision], final: Decision | None, disputed: bool
) -> bool | None:
    """None while the word waits for an adjudicator, or if nobody said how it is split."""
    # To differ from the person whose entry was drawn is the finding, and waits for nobody.
    by_a_person = task.drawn_tier in (Tier.REVIEWED, Tier.ADJUDICATED)
    if not said or (disputed and not (by_a_person and unanimous(said))):
        return None
    # An adjudication that was itself drawn cannot be its own judge.
    if final and not (task.drawn_tier == Tier.ADJUDICATED and unanimous(said)):
        said = [final]
    elif not unanimous(said):
        return None
    analyses = [analysis for decision in said for analysis in decision.analyses]
    if not analyses and said[0].status is Status.NAME:
        return None
    return any(same(task.analyses[0], analysis) for analysis in analyses)


def results(store: Store, lang: str, adjudicated: Mapping[str, Decision]) -> pl.DataFrame:
    """Of the latest audit that has answers, or else of the latest. No rows if there was none.

    What is judged is the entry as it was drawn, although the review has since changed the gold.
    """
    with store.reading():
        audits = [run for run in store.runs.of(lang) if run["kind"] == "audit"]
        tasks = read_tasks(store, lang)
        answers = current_answers(store, lang).filter(queue=Queue.AUDIT.value)
        disputed = set(gold.disagreements(store.evidence.by_people(lang))["word"])
    if not audits:
        return pl.DataFrame(schema=SCHEMA)
    said: dict[str, list[Decision]] = defaultdict(list)
    for key, decision in zip(answers["key"], decisions_of(answers), strict=True):
        if decision:
            said[key].append(decision)
    latest = max((tasks[key].run for key in said), default=audits[-1]["id"])
    sizes = next(run for run in audits if run["id"] == latest)["details"]["tiers"]
    rows: list[tuple[Any, ...]] = []
    strata = []
    for tier in (tier.value for tier in reversed(Tier) if tier.value in sizes):
        drawn = [task for task in tasks.values() if (task.run, task.drawn_tier) == (latest, tier)]
        judged = (
            _is_right(task, said[task.key], adjudicated.get(task.word), task.word in disputed)
            for task in drawn
        )
        marks = [mark for mark in judged if mark is not None]
        strata.append(Stratum(sizes[tier], len(marks), sum(marks)))
        rows.append((tier, sizes[tier], len(drawn), len(marks), sum(marks), *estimate(strata[-1])))
    sums = [sum(row[column] for row in rows) for column in range(1, 5)]
    return pl.DataFrame([*rows, (WHOLE_SET, *sums, *combine(strata))], SCHEMA, orient="row")
