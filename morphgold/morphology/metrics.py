"""How close one analysis is to another. Scores are sums of these counts over words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein


class Overlap(NamedTuple):
    shared: int
    predicted: int
    gold: int


def boundary_overlap(predicted: Collection[int], gold: Collection[int]) -> Overlap:
    """Exact code-point offsets. The edges of the word are not among them."""
    return Overlap(len(set(predicted) & set(gold)), len(predicted), len(gold))


def morph_overlap(predicted: Sequence[str], gold: Sequence[str]) -> Overlap:
    """As in SIGMORPHON 2022: morphs are matched by their longest common subsequence."""
    return Overlap(LCSseq.similarity(predicted, gold), len(predicted), len(gold))


def morph_distance(predicted: Sequence[str], gold: Sequence[str]) -> int:
    """As in SIGMORPHON 2022: the edit distance in characters, a boundary counting as one."""
    return Levenshtein.distance("|".join(predicted), "|".join(gold))
