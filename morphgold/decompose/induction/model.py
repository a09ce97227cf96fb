"""A segmenter that is induced from a vocabulary, with no label and no rule of the language."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit

from morphgold.decompose.archive import Parts, nested, under
from morphgold.decompose.induction.cues import GapCues
from morphgold.decompose.induction.gaps import Floats, Gaps
from morphgold.decompose.induction.lattice import CutLattice
from morphgold.decompose.induction.listed import favours, overlooked
from morphgold.decompose.induction.morph_counts import MorphCounts
from morphgold.decompose.induction.network import Weights, shipped_weights, weigh
from morphgold.decompose.induction.splits import as_frame, spelling_odds
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

_MOST_WORDS = 40_000
_BATCH = 1_500
# The network is too sure of itself outside the invented languages.
_NETWORK_WEIGHT = 0.38
_CUT_COST = 0.95
# The commonest words are so short that they look like other words by chance: `was`, `very`.
_COMMON, _COMMON_COST = 5.5, 0.6


def _batches(words: Sequence[str]) -> Iterator[tuple[int, Gaps]]:
    for first in range(0, max(len(words), 1), _BATCH):
        yield first, Gaps([lower(word) for word in words[first : first + _BATCH]])


def _odds(weights: Weights, cues: GapCues, gaps: Gaps) -> Floats:
    """The network's log odds of a cut and of a root, within what the spelling allows."""
    odds = weigh(weights, cues.at(gaps), gaps)
    odds[0] += spelling_odds(gaps)
    return odds


@dataclass(frozen=True)
class Induced:
    weights: Weights
    """Stored with the rest, so that a saved model gives the same splits in every release."""
    cues: GapCues
    morph_counts: MorphCounts
    prefixes: list[str]
    suffixes: list[str]
    """Those of the pack that are favoured."""

    @classmethod
    def learn(cls, counts: Mapping[str, int], pack: Pack | None = None) -> Self:
        """From how often each lower-case word occurs."""
        words = heapq.nsmallest(_MOST_WORDS, counts, key=lambda word: (-counts[word], word))
        weights, cues = shipped_weights(), GapCues.of({word: counts[word] for word in words})
        odds = np.hstack([_odds(weights, cues, gaps)[0] for _, gaps in _batches(words)])
        gaps = Gaps(words)
        morph_counts = MorphCounts.of(gaps, np.where(gaps.inner, expit(odds), 1))
        pack = pack or Pack()
        prefixes = overlooked(pack.prefix_set, morph_counts)
        suffixes = overlooked(pack.suffix_set | pack.clitic_set, morph_counts)
        return cls(weights, cues, morph_counts, prefixes, suffixes)

    def _lattice(self, gaps: Gaps) -> tuple[CutLattice, Floats]:
        """And for each gap, the log odds that the letter after it is in a root."""
        cut, root = _odds(self.weights, self.cues, gaps)
        chance = np.where(gaps.inner, expit(cut), 1)
        commonness = self.cues.commonness(gaps)
        scores = self.morph_counts.scores(gaps, chance, voted=commonness > 0)
        scores += favours(gaps, self.prefixes, self.suffixes)
        cost = _CUT_COST + _COMMON_COST * (commonness - _COMMON).clip(0)[gaps.word]
        return CutLattice(gaps, scores + gaps.inner * (_NETWORK_WEIGHT * cut - cost)), root

    def cut_probabilities(self, words: Sequence[str]) -> Floats:
        """For each letter of the words laid end to end, the probability that it begins a morph."""
        lattices = (self._lattice(gaps)[0] for _, gaps in _batches(words))
        return np.hstack([each.cut_probabilities()[each.gaps.after > 0] for each in lattices])

    def propose(self, words: Sequence[str], most: int = 5) -> pl.DataFrame:
        """`id`, the packed morphs, and `rules`, a log probability. Each word's best comes first."""
        proposals = []
        for first, gaps in _batches(words):
            lattice, root = self._lattice(gaps)
            splits = as_frame(words[first : first + _BATCH], gaps, lattice.best(most), root)
            proposals.append(splits.with_columns(pl.col("id") + first))
        is_best = pl.col("id").is_first_distinct()
        return pl.concat(proposals).filter(is_best | (pl.col("rules") > math.log(1e-4)))

    def parts(self) -> Parts:
        return {
            **nested("weights", self.weights),
            **nested("cues", self.cues.parts()),
            **nested("morph_counts", self.morph_counts.parts()),
            "prefixes": self.prefixes,
            "suffixes": self.suffixes,
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(
            under("weights", parts),
            GapCues.from_parts(under("cues", parts)),
            MorphCounts.from_parts(under("morph_counts", parts)),
            parts["prefixes"],
            parts["suffixes"],
        )
