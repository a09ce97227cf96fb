"""Drawing things as languages do: a few often, and most of them seldom."""

from collections.abc import Iterable
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")


class Zipf(Generic[T]):
    """Call it to draw an item. The earlier ones are the likelier."""

    def __init__(self, rng: Random, items: Iterable[T], skew: float, shift: int = 1) -> None:
        self._rng, self._items = rng, list(items)
        self._sums = list(accumulate((rank + shift) ** -skew for rank in range(len(self._items))))

    def __call__(self) -> T:
        return self._rng.choices(self._items, cum_weights=self._sums)[0]


def jostled(rng: Random, items: Iterable[T], spread: float) -> list[T]:
    """The items in roughly their order."""
    places = {item: (rank + 2) * rng.lognormvariate(0, spread) for rank, item in enumerate(items)}
    return sorted(places, key=places.__getitem__)
