"""The units that SuTRA starts from, and the merges that build them out of characters.

A `tokenizer.json` knows only characters and ranked merges. So that it keeps aksharas whole, the
merges that build them are ranked before all learned ones, in an order in which none can fire
across two aksharas or strand the parts of one.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

from morphgold.morphology.script import HALF_FORM, nukta_spellings

Merge = tuple[str, str]

_conjunct = regex.compile(rf"({HALF_FORM})(\p{{L}}.*)")
_dead_end = regex.compile(rf"(?:{HALF_FORM})+")


def _last_merge(unit: str) -> Merge:
    """A conjunct is a half form and the rest (स् + त्री). A letter takes its marks one by one."""
    match = _conjunct.fullmatch(unit)
    return (match[1], match[2]) if match else (unit[:-1], unit[-1])


def _stage(merge: Merge) -> tuple[int, int]:
    """Letters take their marks first, then conjuncts grow leftwards.

    A conjunct that ends in a virama comes last, or स् + त् would fire inside स्त्री.
    """
    left, right = merge
    if not right[0].isalpha():
        return 0, len(left)
    return (2 if _dead_end.fullmatch(right) else 1), len(right)


def _parts(unit: str) -> Iterator[str]:
    """A unit and all that it is built from, smallest first."""
    if len(unit) > 1:
        for half in _last_merge(unit):
            yield from _parts(half)
    yield unit


class Units:
    """As many of the commonest aksharas as fit in `room` tokens, in every spelling of nukta."""

    def __init__(self, commonest_first: Iterable[str], room: int) -> None:
        kept: dict[str, None] = {}
        for akshara in commonest_first:
            parts = (part for spelling in nukta_spellings(akshara) for part in _parts(spelling))
            missing = dict.fromkeys(part for part in parts if part not in kept)
            if len(kept) + len(missing) <= room:
                kept |= missing
        self.tokens = list(kept)
        self.merges = sorted((_last_merge(u) for u in kept if len(u) > 1), key=_stage)
        self._rank = {merge: rank for rank, merge in enumerate(self.merges)}

    def cut(self, akshara: str) -> list[str]:
        """What the merges make of an akshara: itself if it was kept, else its parts."""
        parts = list(akshara)
        while ranked := [
            (self._rank[p], i) for i, p in enumerate(pairwise(parts)) if p in self._rank
        ]:
            _, i = min(ranked)
            parts[i : i + 2] = [parts[i] + parts[i + 1]]
        return parts
