"""How far reviewers agree, and how quickly and how well each of them works."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import polars as pl

from morphgold.morphology.decisions import Decision
from morphgold.verify.review.ledger import INDEPENDENT, decisions_of
from morphgold.verify.review.replies import Verdict
from morphgold.verify.review.tasks import Queue


@dataclass(frozen=True)
class Agreement:
    """On the words that were given to two reviewers, and that both have decided."""

    words: int
    exact_match: float | None
    """The share with the same status, split and roots."""
    alpha: float | None
    """Krippendorff's α, where each gap between two code points is a unit: a boundary or none."""


def alpha(units: Iterable[Sequence[bool]]) -> float | None:
    """Krippendorff's α for yes-or-no judgements. It is undefined if they are all alike."""
    counts = [(sum(unit), len(unit)) for unit in units if len(unit) > 1]
    yes, total = sum(y for y, _ in counts), sum(n for _, n in counts)
    if yes in (0, total):
        return None
    observed = sum(y * (n - y) / (n - 1) for y, n in counts)
    return 1 - (total - 1) * observed / (yes * (total - yes))


def _compared(answers: pl.DataFrame) -> list[dict[str, Decision]]:
    """Each reviewer's decision, for each word task that several have decided.

    Families are left out: there, to disagree is mostly to untick, which decides no analysis.
    """
    answers = answers.filter(pl.col("morpheme").is_null())
    answers = answers.filter(INDEPENDENT, pl.col("queue") != Queue.ADJUDICATION.value)
    by_task: dict[str, dict[str, Decision]] = defaultdict(dict)
    for key, reviewer, decision in zip(
        answers["key"], answers["reviewer"], decisions_of(answers), strict=True
    ):
        if decision:
            by_task[key][reviewer] = decision
    return [said for said in by_task.values() if len(said) > 1]


def unanimous(said: Iterable[Decision]) -> bool:
    return all(a.agrees(b) for a, b in combinations(said, 2))


def agreement(answers: pl.DataFrame) -> Agreement:
    compared, units = _compared(answers), []
    for said in compared:
        firsts = [decision.analyses[0] for decision in said.values() if decision.analyses]
        splits = [a.boundaries for a in firsts if a.boundaries is not None]
        gaps = range(1, len(firsts[0].word)) if firsts else ()
        units += [[gap in split for split in splits] for gap in gaps]
    exact = fmean(unanimous(said.values()) for said in compared) if compared else None
    return Agreement(len(compared), exact, alpha(units))


def reviewers(answers: pl.DataFrame, adjudicated: Mapping[str, Decision]) -> pl.DataFrame:
    """`accuracy` is on the words that two people decided, against their agreement or adjudication.

    A disagreement that still waits counts as `disputed`, and not as right or wrong.
    """
    rows = []
    for said in _compared(answers):
        agreed = unanimous(said.values()) or None
        for reviewer, decision in said.items():
            truth = adjudicated.get(decision.word)
            rows.append((reviewer, decision.agrees(truth) if truth else agreed))
    judged = pl.DataFrame(rows, {"reviewer": pl.String, "right": pl.Boolean}, orient="row")
    right, verdict = pl.col("right"), pl.col("verdict")
    scores = judged.group_by("reviewer").agg(
        checked=right.count(), accuracy=right.mean(), disputed=right.null_count()
    )
    decided = pl.col("status").is_not_null()
    work = answers.group_by("reviewer").agg(
        decided=decided.sum(),
        accepted=(verdict == Verdict.ACCEPTED.value).sum(),
        unticked=(verdict == Verdict.UNTICKED.value).sum(),
        unsure=(verdict == Verdict.UNSURE.value).sum(),
        unreadable=(verdict == Verdict.UNREADABLE.value).sum(),
        skipped=(verdict == Verdict.SKIPPED.value).sum(),
        median_seconds=pl.col("seconds").filter(decided).median(),
    )
    both = work.join(scores, on="reviewer", how="left").sort("reviewer")
    return both.with_columns(pl.col("checked", "disputed").fill_null(0))
