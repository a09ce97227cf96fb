"""The morphs that the network sees across a vocabulary, which then steady its view of each word.

A string is the likelier to be a morph the more words have it as one, and the greater the share of
its occurrences that those are. A word's own vote is left out, or it would only confirm itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from morphgold.decompose.archive import Parts
from morphgold.decompose.induction.gaps import Flags, Floats, Gaps, Ints
from morphgold.decompose.induction.sums import Sums

LONGEST = 14
_USE_WEIGHT, _SHARE_WEIGHT = 0.12, 0.36
_NEW_MORPHS = 0.02
"""The share of morphs that are spelled by chance, letter by letter."""
_USUAL_SHARE = 0.05
"""How often a string of which nothing is known is a morph."""


def _spans(gaps: Gaps, cut: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each length: where such strings start, their hashes, and the chance each is a morph."""
    start, uncut = np.arange(len(gaps)), cut
    for length, keys in enumerate(gaps.starting(LONGEST)[1:], 1):
        fits = gaps.after[start] >= length
        start, uncut = start[fits], uncut[fits]
        yield start, keys[start], uncut * cut[start + length]
        uncut = uncut * (1 - cut[start + length])


@dataclass(frozen=True)
class MorphCounts:
    strings: Sums
    """How often each string is a morph, and how often it occurs."""
    letters: Sums
    """The share of each letter in the vocabulary."""
    size: float
    """How many morphs the vocabulary has, repeats included."""

    @classmethod
    def of(cls, gaps: Gaps, cut: Floats) -> Self:
        _, keys, chance = map(np.concatenate, zip(*_spans(gaps, cut), strict=True))
        strings = Sums.of(keys, [chance, np.ones(len(keys))])
        as_morph, times = strings.rows.T
        telling = (as_morph > 0.1) | (times != 1)
        letters = Sums.of(gaps.starting(1)[1], [np.ones(len(gaps)) / max(len(gaps), 1)])
        return cls(Sums(strings.keys[telling], strings.rows[telling]), letters, float(chance.sum()))

    def scores(self, gaps: Gaps, cut: Floats, voted: Flags) -> Floats:
        """For a `CutLattice`. A string that no other word has scores 0."""
        scores = np.zeros((LONGEST + 1, len(gaps)), np.float32)
        spelling = np.log(self.letters[gaps.starting(1)[1]][:, 0] + 1e-4, dtype=np.float64) + 0.1
        spelled = np.cumsum(spelling) - spelling
        for length, (start, keys, chance) in enumerate(_spans(gaps, cut), 1):
            as_morph, times = self.strings[keys].T
            vote = voted[gaps.word[start]]
            as_morph, times = (as_morph - vote * chance).clip(0), (times - vote).clip(0)
            by_chance = (
                _NEW_MORPHS * (self.size + 1) * np.exp(spelled[start + length] - spelled[start])
            )
            use = np.log1p(as_morph**2 / (as_morph + 0.5) / by_chance)
            share = np.log((as_morph / _USUAL_SHARE + 1) / (times + 1))
            scores[length - 1, start] = _USE_WEIGHT * use + _SHARE_WEIGHT * share
        return scores

    def parts(self) -> Parts:
        return {"size": self.size} | self.strings.parts("strings") | self.letters.parts("letters")

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        strings, letters = Sums.from_parts(parts, "strings"), Sums.from_parts(parts, "letters")
        return cls(strings, letters, parts["size"])
