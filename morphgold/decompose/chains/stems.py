"""Splitting a stem: it is a root, or a link joins two parts that are split in turn."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from morphgold.decompose.chains.lessons import Lessons
from morphgold.decompose.chains.links import StemLink
from morphgold.morphology.analysis import Morph, Role, restored

_LEAST, _LEAST_LOOSE = 0.02, 1e-4  # The probability of a link that is worth following
_MOST_WAYS = 5
_MOST_KEPT = 300_000
_DECIDED = 0.99
_WORTH_A_CUT = 0.38  # A little under a half: it is worse to miss a boundary than to risk one.


class Way(NamedTuple):
    morphs: Sequence[Morph]
    probability: float


class Splitter(Protocol):
    def prepare(self, roots: Iterable[str]) -> None:
        """Be ready for these roots. Many at once cost less than each alone."""

    def ways(self, surface: str, root: str) -> Sequence[Way]:
        """The morphs of a stem that is spelled `surface` in its word. The best way is first."""


class StemSplitter:
    """With `loose`, unlikely links are followed too.

    With `taught_only`, a ranker has had its say, and only morphemes that are new to it count.
    """

    def __init__(self, lessons: Lessons, *, loose: bool = False, taught_only: bool = False) -> None:
        self._lessons, self._taught_only = lessons, taught_only
        self._linker = lessons.loose_linker() if loose else lessons.linker
        self._least = _LEAST_LOOSE if loose else _LEAST
        self._links: dict[str, list[tuple[float, StemLink]]] = {}
        self._splits: dict[str, list[Way]] = {}

    def prepare(self, roots: Iterable[str]) -> None:
        if len(self._links) > _MOST_KEPT:
            self._links, self._splits = {}, {}
        self._link(roots)

    def _link(self, stems: Iterable[str]) -> None:
        while stems := sorted({stem for stem in stems if stem not in self._links}):
            pairs = [(stem, link) for stem in stems for link in self._linker.links(stem)]
            if self._taught_only:
                pairs = [pair for pair in pairs if self._lessons.is_taught(pair[1])]
            odds: dict[str, list[tuple[float, StemLink]]] = {stem: [] for stem in stems}
            for (stem, link), score in zip(pairs, self._lessons.scores(pairs), strict=True):
                odds[stem].append((math.exp(min(score, 30)), link))
            parts = []
            for stem, links in odds.items():
                total = 1 + sum(odd for odd, _ in links)
                self._links[stem] = [(o / total, k) for o, k in links if o > self._least * total]
                roots = [m for _, k in self._links[stem] for m in k[:2] if m.role is Role.ROOT]
                roots += self._lessons.partly_known(stem)
                parts += [root.form for root in roots if len(root.form) < len(stem)]
            stems = parts

    def ways(self, surface: str, root: str) -> list[Way]:
        whole = [Morph(surface, root, Role.ROOT)]
        if (splits := self._splits.get(root)) is None:
            splits = self._splits[root] = self._find_splits(root)
        if not splits:
            return [Way(whole, 1.0)]
        if surface != root:
            spelled = (Way(_as_spelled(inner, surface), p) for inner, p in splits)
            splits = [way for way in spelled if len(way.morphs) > 1]
        return _safest_first([*splits, Way(whole, max(0.0, 1 - sum(p for _, p in splits)))])

    def _find_splits(self, stem: str) -> list[Way]:
        """The ways with more than one morph, likeliest first."""
        if decided := self._lessons.stems.get(stem):
            return [Way(decided, _DECIDED)] if len(decided) > 1 else []
        if stem not in self._links:
            self._link([stem])
        chains: list[tuple[float, Sequence[Morph]]] = [(p, k[:2]) for p, k in self._links[stem]]
        if given := self._lessons.partly_known(stem):
            # The links that agree with a label know its parts' roles.
            fitting = [(p, parts) for p, parts in chains if _surfaces(parts) == _surfaces(given)]
            best = max(fitting, key=lambda chain: chain[0], default=(0, None))[1]
            chains = [(_DECIDED, _with_forms(best, given) if best else given)]
        pooled: dict[tuple[str | None, ...], Way] = {}
        for chance, parts in sorted(chains, key=lambda chain: -chain[0]):
            ways = [Way((), chance)]
            for part in parts:
                inside = self._inside(part, stem)
                ways = [Way((*a, *b), p * q) for a, p in ways for b, q in inside if p * q > 1e-5]
            for morphs, p in ways:  # बे|रोज़गारी and बेरोज़गार|ी lead to the same morphs.
                first, before = pooled.get(key := _surfaces(morphs), (morphs, 0.0))
                pooled[key] = Way(first, before + p)
        return sorted(pooled.values(), key=lambda way: -way.probability)[:_MOST_WAYS]

    def _inside(self, part: Morph, stem: str) -> list[Way]:
        surface, form = part.surface or "", part.form
        if part.role is not Role.ROOT:
            return [Way([part], 1.0)]
        if form == surface and (inflected := self._lessons.inflected(form)):
            (surface, form), endings = inflected
            return [
                Way((*morphs, *endings), p) for morphs, p in self._not_back(surface, form, stem)
            ]
        return self._not_back(surface, form, stem)

    def _not_back(self, surface: str, root: str, stem: str) -> list[Way]:
        """A restored part may be as long as the stem, and then could lead back to it."""
        if len(root) >= len(stem):
            return [Way([Morph(surface, root, Role.ROOT)], 1.0)]
        return self.ways(surface, root)


def _surfaces(morphs: Sequence[Morph]) -> tuple[str | None, ...]:
    return tuple(m.surface for m in morphs)


def _with_forms(parts: Sequence[Morph], given: Sequence[Morph]) -> list[Morph]:
    return [
        part._replace(canonical=label.form) if label.form != label.surface else part
        for part, label in zip(parts, given, strict=True)
    ]


def _safest_first(ways: list[Way]) -> list[Way]:
    """First is the way whose boundaries are likeliest one by one, and then the others by chance."""
    cuts = [list(accumulate(len(m.surface or "") for m in way.morphs[:-1])) for way in ways]
    chances: dict[int, float] = defaultdict(float)
    for way, places in zip(ways, cuts, strict=True):
        for place in places:
            chances[place] += way.probability
    gains = [sum(chances[place] - _WORTH_A_CUT for place in places) for places in cuts]
    best = ways.pop(gains.index(max(gains)))
    return [best, *sorted(ways, key=lambda way: -way.probability)]


def _as_spelled(morphs: Sequence[Morph], surface: str) -> Sequence[Morph]:
    """The morphs of a stem that is spelled otherwise at its start or its end."""
    *inner, last = morphs
    head = "".join(m.surface or "" for m in inner)
    # Sandhi or gradation may change the first morph, even in length.
    first = inner[0].surface or ""
    middle = head[len(first) :]
    for size in (len(first), len(first) + 1, len(first) - 1):
        if (
            size > 0
            and surface.startswith(middle, size)
            and _is_alike(start := surface[:size], first)
        ):
            break
    else:
        return []
    inner[0], rest = inner[0]._replace(surface=start), surface[size + len(middle) :]
    if not rest:  # The ending has taken the last morph's place: दुकान|दार|ियों.
        return [*inner[:-1], inner[-1]._replace(canonical=restored(morphs[-2:]))]
    return [*inner, last._replace(surface=rest)] if rest[0] == (last.surface or "")[:1] else []


def _is_alike(spelled: str, usual: str) -> bool:
    return spelled == usual or (len(usual) > 1 and spelled[-1:] == usual[-1])
