"""Choosing the words whose review teaches the segmenter most.

The least sure words alone are a poor lesson: they are odd, and alike. So a word is worth the doubt
that the model has about all the words that end as it does, shared among the labels that the ending
has already. Each choice counts as such a label for the next.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable

import polars as pl

from morphgold.morphology.script import lower

_LONGEST_ENDING = 5
_STEM = 4


def _endings(word: str) -> list[str]:
    return [word[-n:] for n in range(1, min(_LONGEST_ENDING + 1, len(word)))]


def most_instructive(pool: pl.DataFrame, labelled: Iterable[str], count: int) -> list[str]:
    """`count` words from `word, confidence, count`, best first."""
    doubt: dict[str, float] = {}
    weight: dict[str, float] = {}
    mass: Counter[str] = Counter()
    for word, confidence, uses in pool.select("word", "confidence", "count").iter_rows():
        doubt[word] = max(1 - confidence, 1e-3)
        weight[word] = doubt[word] * math.log(uses + 2) ** 0.25
        for ending in _endings(lower(word)):
            mass[ending] += doubt[word]  # type: ignore[assignment]
    endings: Counter[str] = Counter()
    stems: Counter[str] = Counter()

    def note(word: str) -> None:
        endings.update(_endings(lower(word)))
        stems[lower(word)[:_STEM]] += 1

    def gain(word: str) -> float:
        shared = sum(mass[ending] / (1 + endings[ending]) for ending in _endings(lower(word)))
        return weight[word] * shared / math.sqrt(1 + stems[lower(word)[:_STEM]])

    for word in labelled:
        note(word)
    # Gains only fall, so a word whose fresh gain beats the stale gains of all others is the best.
    heap = sorted((-gain(word), word) for word in doubt)
    chosen: list[str] = []
    while heap and len(chosen) < count:
        _, word = heapq.heappop(heap)
        if heap and (fresh := (-gain(word), word)) > heap[0]:
            heapq.heappush(heap, fresh)
        else:
            chosen.append(word)
            note(word)
    return chosen
