"""Iterative morphological decomposition (IMDP; Chelombitko et al. 2025), adapted to Indic scripts.

IMDP scores each candidate root and affix by how badly the others explain it, and keeps the
unexplained ones as atoms. Here lengths are in aksharas, a suffix may begin with a vowel sign, and
a root may change before a suffix.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morphgold import progress
from morphgold.morphology.analysis import Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import aksharas

MIN_SUPPORT = 3
_LONGEST_PART = 16

Candidate = tuple[Role, str]

# A cover is one or more runs of: prefixes, a root, suffixes. None is its start.
_MAY_FOLLOW = {
    Role.PREFIX: (None, Role.PREFIX, Role.ROOT),
    Role.ROOT: (None, Role.PREFIX, Role.ROOT),
    Role.SUFFIX: (Role.ROOT, Role.SUFFIX),
}


class Span(NamedTuple):
    start: int
    end: int
    role: Role
    form: str


class Matcher:
    """Roots and affixes, and where they occur in a string."""

    def __init__(self, pack: Pack, roots: Collection[str], affixes: Collection[Candidate]) -> None:
        self._pack = pack
        self._roots = roots
        self._prefixes = {form for role, form in affixes if role is Role.PREFIX}
        self._suffixes = {form for role, form in affixes if role is Role.SUFFIX}

    def parts(self, text: str) -> Iterator[Span]:
        """The parts shorter than `text` that can be reached from its start, left to right."""
        reached = {0}
        for start in range(len(text)):
            if start not in reached:
                continue
            for end in range(start + 1, min(len(text) - (start == 0), start + _LONGEST_PART) + 1):
                piece = text[start:end]
                candidates = [(Role.ROOT, piece)] if piece in self._roots else []
                if piece in self._prefixes and end < len(text):
                    candidates.append((Role.PREFIX, piece))
                if piece in self._suffixes and start:
                    candidates.append((Role.SUFFIX, piece))
                if text[end:] in self._suffixes:
                    restored = self._pack.restore(piece, text[end:])
                    candidates += ((Role.ROOT, root) for root in restored if root in self._roots)
                for role, form in candidates:
                    reached.add(end)
                    yield Span(start, end, role, form)


def best_cover(
    length: int, scored: Sequence[tuple[Span, float]]
) -> tuple[float, tuple[Span, ...]] | None:
    """The cover with the highest sum of scores, from parts sorted by their start."""
    best: dict[tuple[int, Role | None], tuple[float, tuple[Span, ...]]] = {(0, None): (0.0, ())}
    for part, score in scored:
        for before in _MAY_FOLLOW[part.role]:
            if (prior := best.get((part.start, before))) is not None:
                total = prior[0] + score
                if total > best.get((part.end, part.role), (-math.inf,))[0]:
                    best[part.end, part.role] = (total, (*prior[1], part))
    ends = [best[length, role] for role in (Role.ROOT, Role.SUFFIX) if (length, role) in best]
    return max(ends, default=None)


def otsu(scores: Sequence[float]) -> float:
    """The lowest value of the upper class, in the split with the most variance between classes."""
    values, counts = np.unique(scores, return_counts=True)
    if len(values) < 2:
        return float(values[0]) if len(values) else 0.0
    below, mass = np.cumsum(counts)[:-1], np.cumsum(values * counts)[:-1]
    above = counts.sum() - below
    between = below * above * (mass / below - (values @ counts - mass) / above) ** 2
    return float(values[between.argmax() + 1])


def _may_be_root(form: str) -> bool:
    """One-akshara parts would explain anything. Only the pack's affixes may be so short."""
    return len(form) >= 3 and form[0].isalpha() and len(aksharas(form)) > 1


def find_atoms(stems: Mapping[str, int], pack: Pack) -> dict[Candidate, float]:
    """The roots and affixes that others do not explain, with their scores."""
    affixes = [(Role.PREFIX, form) for form in sorted(pack.prefix_set)]
    affixes += [(Role.SUFFIX, form) for form in sorted(pack.suffix_set)]
    roots = {stem for stem in stems if _may_be_root(stem)}
    matcher = Matcher(pack, roots, affixes)
    support = Counter(
        piece
        for root in roots
        for piece in {root[i:j] for j in range(len(root) + 1) for i in range(j - 2)} & roots
    )
    scores: dict[Candidate, float] = {}
    explained: set[Candidate] = set()
    # Parts are shorter than what they cover, so in order of length one round is enough to reach
    # the scores that the paper's rounds settle on.
    candidates = sorted([*affixes, *((Role.ROOT, r) for r in roots)], key=lambda c: (len(c[1]), c))
    for role, form in progress.track(candidates, "Finding atoms"):
        initial = 1 / len(aksharas(form))
        if role is Role.ROOT:
            # A word is not made of rarer words.
            usable = [
                (part, scores[part.role, part.form])
                for part in matcher.parts(form)
                if (part.role, part.form) in scores
                and (
                    part.role is not Role.ROOT
                    or (support[part.form] >= MIN_SUPPORT and 2 * stems[part.form] >= stems[form])
                )
            ]
            explanation = (best_cover(len(form), usable) or (0.0,))[0]
        else:  # An affix is covered only by two of its kind, one at each edge.
            halves = (((role, form[:i]), (role, form[i:])) for i in range(2, len(form) - 1))
            sums = (scores[a] + scores[b] for a, b in halves if a in scores and b in scores)
            explanation = max(sums, default=0.0)
        scores[role, form] = initial / (1 + explanation) if explanation > initial else initial
        if explanation > initial:
            explained.add((role, form))
    threshold = otsu(list(scores.values()))
    return {c: s for c, s in scores.items() if c not in explained or s >= threshold}
