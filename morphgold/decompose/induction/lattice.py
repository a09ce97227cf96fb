"""All the ways to cut words, where a way scores the sum of the scores of its morphs."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.decompose.induction.gaps import Floats, Gaps, Ints


class Cuttings(NamedTuple):
    """Ways to cut words, each word's best first, and the morphs of them all in order."""

    word: Ints
    log_probability: NDArray[np.float64]
    way: Ints
    """For each morph, the way that it is in."""
    start: Ints
    """For each morph, the gap before it."""
    end: Ints


def _log_sum(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    most = scores.max(axis=0)
    return np.asarray(most + np.log(np.exp(scores - most).sum(axis=0)))


class CutLattice:
    def __init__(self, gaps: Gaps, scores: Floats) -> None:
        """`scores[n - 1, gap]` is for the n letters after a gap. Longer morphs get the last row."""
        self.gaps, self.scores = gaps, scores

    def _score(self, start: Ints, length: Ints) -> Floats:
        return np.asarray(self.scores[np.minimum(length, len(self.scores)) - 1, start])

    def _steps(self, distance: Ints) -> Iterator[tuple[Ints, Ints]]:
        """The gaps at each distance from an edge, and a column of the lengths that fit in it."""
        for n in range(1, distance.max(initial=0) + 1):
            yield np.flatnonzero(distance == n), np.arange(1, n + 1)[:, None]

    @cached_property
    def _forward(self) -> NDArray[np.float64]:
        sums = np.zeros(len(self.gaps))
        for end, length in self._steps(self.gaps.before):
            sums[end] = _log_sum(sums[end - length] + self._score(end - length, length))
        return sums

    def cut_probabilities(self) -> Floats:
        backward = np.zeros(len(self.gaps))
        for start, length in self._steps(self.gaps.after):
            backward[start] = _log_sum(backward[start + length] + self._score(start, length))
        whole = self._forward[self.gaps.lasts][self.gaps.word]
        return np.asarray(np.exp(np.minimum(self._forward + backward - whole, 0)), np.float32)

    def best(self, most: int) -> Cuttings:
        gaps = self.gaps
        best = np.full((len(gaps), most), -np.inf)
        best[gaps.firsts, 0] = 0
        came_by = np.zeros((len(gaps), most), np.int64)
        for end, length in self._steps(gaps.before):
            start = end[:, None] - length.T
            offers = (best[start] + self._score(start, length.T)[..., None]).reshape(len(end), -1)
            came_by[end] = np.argsort(-offers, axis=1)[:, :most]
            best[end] = np.take_along_axis(offers, came_by[end], axis=1)

        word, rank = np.nonzero(best[gaps.lasts] > -np.inf)
        way, end = np.arange(len(word)), gaps.lasts[word]
        log_probability = np.minimum(best[end, rank] - self._forward[end], 0)
        morphs = [np.zeros((3, 0), np.int64)]
        while len(way):
            skipped, rank = np.divmod(came_by[end, rank], most)
            start = end - skipped - 1
            morphs.append(np.stack([way, start, end]))
            more = gaps.before[start] > 0
            way, end, rank = way[more], start[more], rank[more]
        backwards = np.hstack(morphs[::-1])
        return Cuttings(word, log_probability, *backwards[:, backwards[0].argsort(kind="stable")])
