"""What its letters alone say of a piece of a word."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import repeat
from operator import add
from typing import NamedTuple, Self

_MANY_FORMS = 3


class Spelling(NamedTuple):
    letters: dict[str, float]
    """The information of each."""
    pairs: dict[str, float]
    """The log odds that two letters in a row are in a stem with few forms."""
    in_short_stems: dict[str, int]
    """How often they have each run of two or three letters."""
    stems: int

    @classmethod
    def of(cls, forms: Mapping[str, float]) -> Self:
        """From how many forms each stem has."""
        letters = Counter("".join(forms))
        texts = (
            f" {' '.join(stem for stem, n in forms.items() if (n >= _MANY_FORMS) == inflects)} "
            for inflects in (True, False)
        )
        usual, others = (Counter(map(add, text, text[1:])) for text in texts)
        scale = (usual.total() + 1) / (others.total() + 1)
        short = sorted(forms, key=len)[: len(forms) // 3]
        return cls(
            {letter: math.log((letters.total() + 1) / n) for letter, n in letters.items()},
            {pair: math.log((n * scale + 3) / (usual[pair] + 3)) for pair, n in others.items()},
            Counter(s[at : at + n] for s in short for n in (2, 3) for at in range(len(s) - n + 1)),
            len(forms),
        )

    def information(self, piece: str) -> float:
        """How unlikely its letters are to meet by chance. Unlike a length, it suits any script."""
        return sum(map(self.letters.get, piece, repeat(3.0)))

    def strangeness(self, piece: str) -> float:
        """How unlike the words that inflect it is spelled, as loans and names are."""
        pairs = map(add, f" {piece}", f"{piece} ")
        return sum(map(self.pairs.get, pairs, repeat(0.5))) / math.sqrt(len(piece) + 1)

    def seam(self, letters: str) -> float:
        """How seldom short stems, which are mostly roots, have these letters in a row."""
        return -math.log((self.in_short_stems.get(letters, 0) + 0.5) / (self.stems + 1)) / 4
