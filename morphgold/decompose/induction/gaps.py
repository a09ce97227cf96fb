"""Words laid end to end as the gaps around their letters, so that NumPy takes all at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

_BASE = 0x5851F42D4C957F2D


def extended(keys: Ints, letters: Ints) -> Ints:
    """The hashes of strings that have each grown by a letter. That of the empty string is 0."""
    mixed: Ints = (keys + letters + 1) * _BASE
    return mixed ^ (mixed >> 29)


class Gaps:
    """A word of n letters has n + 1 gaps. Each array has a cell for each gap."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.sizes = np.fromiter(map(len, words), np.int64, len(words)) + 1
        self.firsts = np.cumsum(self.sizes) - self.sizes
        self.lasts = self.firsts + self.sizes - 1
        text = "\0".join([*words, ""]).encode("utf-32-le")
        self.letters = np.frombuffer(text, np.uint32).astype(np.int64)
        """The letter after the gap, and 0 at the end of a word."""
        self.word = np.repeat(np.arange(len(words)), self.sizes)
        self.before = np.arange(len(self.letters)) - self.firsts[self.word]
        self.after = self.sizes[self.word] - 1 - self.before
        self.inner = (self.before > 0) & (self.after > 0)
        self._starting = [np.zeros(len(self.letters), np.int64)]

    def __len__(self) -> int:
        return len(self.letters)

    @cached_property
    def backwards(self) -> "Gaps":
        return Gaps([word[::-1] for word in self.words])

    @cached_property
    def mirror(self) -> Ints:
        """Where each gap is in `backwards`, and so the other way round too."""
        return np.asarray(self.firsts[self.word] + self.after)

    @cached_property
    def heads(self) -> Ints:
        """The hash of all the letters before the gap."""
        keys = np.zeros(len(self), np.int64)
        at = self.firsts
        while len(at := at[self.after[at] > 0] + 1):
            keys[at] = extended(keys[at - 1], self.letters[at - 1])
        return keys

    @property
    def hashes(self) -> Ints:
        """Of the whole words."""
        return self.heads.take(self.lasts)

    def starting(self, most: int) -> list[Ints]:
        """The hashes of the next 0, 1, … `most` letters. The end of the word is one more letter."""
        keys = self._starting
        for n in range(len(keys) - 1, most):
            keys.append(extended(keys[-1], np.roll(self.letters, -n) * (self.after > n)))
        return keys[: most + 1]

    def ending(self, most: int) -> list[Ints]:
        return [keys[self.mirror] for keys in self.backwards.starting(most)]
