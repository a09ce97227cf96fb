"""Splitting a stem: it is a root, or its likeliest link joins parts that are split in turn."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from morphgold.decompose.lessons import Lessons
from morphgold.decompose.links import StemLink
from morphgold.morphology.analysis import Morph, Role, restored

UNSPLIT = 0.9
"""How likely a stem is to be simple when nothing splits it."""

_LEAST, _LEAST_LOOSE = -3.0, -7.0  # The log odds of a link that is worth following
_MOST_WAYS = 4
_DECIDED = 0.99
_NEVER_SURE = 1e-6


class Way(NamedTuple):
    morphs: Sequence[Morph]
    probability: float


class Splitter(Protocol):
    def ways(self, surface: str, root: str) -> Sequence[Way]:
        """The morphs of a stem that is spelled `surface` in its word. The best way is first."""


class StemSplitter:
    """With `loose`, unlikely links are followed too.

    With `taught_only`, a ranker has had its say, and only morphemes that are new to it count.
    """

    def __init__(self, lessons: Lessons, *, loose: bool = False, taught_only: bool = False) -> None:
        self._lessons, self._taught_only = lessons, taught_only
        self._linker = lessons.linker(loose=loose)
        self._least = _LEAST_LOOSE if loose else _LEAST
        self._splits = lru_cache(maxsize=1 << 18)(self._find_splits)

    def ways(self, surface: str, root: str) -> list[Way]:
        splits = [
            Way(morphs, p)
            for inner, p in self._splits(root)
            if len(morphs := _as_spelled(inner, surface)) > 1
        ]
        split = sum(way.probability for way in splits)
        whole = Way([Morph(surface, root, Role.ROOT)], UNSPLIT * (1 - split))
        return [*splits, whole] if split > 0.5 else [whole, *splits]

    def _find_splits(self, stem: str) -> list[Way]:
        """Likeliest first. Together they are as likely as the best link is."""
        if morphs := self._lessons.stems.get(stem):
            return [Way(morphs, _DECIDED)]
        by_cut: dict[str | None, tuple[float, StemLink]] = {}
        for link in self._linker.links(stem):
            if self._taught_only and self._lessons.taught.morphs.keys().isdisjoint(link.pieces):
                continue
            score = self._lessons.score(link)
            if score > by_cut.get(link.head.surface, (self._least,))[0]:
                by_cut[link.head.surface] = score, link
        odds: dict[tuple[str | None, ...], Way] = {}
        for score, link in sorted(by_cut.values(), key=lambda scored: -scored[0]):
            for head, p in self._inside(link.head, stem):
                for tail, q in self._inside(link.tail, stem):
                    # बे|रोज़गारी and बेरोज़गार|ी lead to the same morphs.
                    surfaces = tuple(m.surface for m in (*head, *tail))
                    first, before = odds.get(surfaces, ((*head, *tail), 0.0))
                    odds[surfaces] = Way(first, before + math.exp(score) * p * q)
        if not odds:
            return []
        best = math.exp(max(score for score, _ in by_cut.values()))
        ways = sorted(odds.values(), key=lambda way: -way.probability)[:_MOST_WAYS]
        scale = best / (1 + best) / sum(way.probability for way in ways)
        return [Way(morphs, odds * scale) for morphs, odds in ways]

    def _inside(self, part: Morph, stem: str) -> list[Way]:
        """The odds of each way against the part staying whole, so that sure links add up."""
        # A restored part may be as long as the stem, and then could lead back to it.
        if part.role is not Role.ROOT or len(part.form) >= len(stem):
            return [Way([part], 1.0)]
        ways = self.ways(part.surface or "", part.form)
        whole = next(p for morphs, p in ways if len(morphs) == 1) + _NEVER_SURE
        return [Way(morphs, p / whole) for morphs, p in ways]


def _as_spelled(morphs: Sequence[Morph], surface: str) -> Sequence[Morph]:
    """The morphs of a stem whose end, or in sandhi whose first letter, is spelled otherwise."""
    head = "".join(m.surface or "" for m in morphs[:-1])
    if not head or surface[1 : len(head)] != head[1:]:
        return []
    *inner, last = morphs
    inner[0] = inner[0]._replace(surface=surface[: len(inner[0].surface or "")])
    if len(surface) == len(head):  # The ending has taken the last morph's place: दुकान|दार|ियों.
        return [*inner[:-1], inner[-1]._replace(canonical=restored(morphs[-2:]))]
    return [*inner, last._replace(surface=surface[len(head) :])]
