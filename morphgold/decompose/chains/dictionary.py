"""What labels of depth `partial` say: which pieces a dictionary has found in its words.

They list only complex words, so they are counted as cues and not learned as examples, which would
teach that everything splits.
"""

from collections import Counter
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from morphgold.decompose.chains.attested import Edges, Piece, Side
from morphgold.morphology import frames
from morphgold.morphology.align import align
from morphgold.morphology.script import lower, lower_pieces

SCHEMA = dict.fromkeys(("word", "segments", "canonical"), pl.String) | {"is_guessed": pl.Boolean}


def placed(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels in lower case, with the likeliest place for a boundary that sandhi hides."""
    rows = {}
    for label in frames.analyses(labels.sort(pl.col("segments").is_null(), *frames.COLUMNS)):
        word, forms = lower(label.word), [lower(m.form) for m in label.morphs if m.form]
        surfaces = lower_pieces(label.segments) if label.segments else align(word, forms)
        pairs = [pair for pair in zip(surfaces or (), forms, strict=False) if pair[0]]
        if len(pairs) > 1 and word not in rows:
            rows[word] = (word, *map(" ".join, zip(*pairs, strict=True)), not label.segments)
    return pl.DataFrame(sorted(rows.values()), SCHEMA, orient="row")


class Pieces(NamedTuple):
    surfaces: list[str]
    forms: list[str]
    is_guessed: bool
    """The label has only forms, and may be an etymology that no speaker feels."""


class Dictionary:
    """`labels` are `placed`."""

    def __init__(self, labels: pl.DataFrame) -> None:
        self.words: dict[str, Pieces] = {}
        self.cuts = Counter[Piece]()
        """How often all of a word on one side of a boundary is a piece."""
        self.forms = Counter[str]()
        for word, segments, canonical, is_guessed in labels.iter_rows():
            surfaces, forms = segments.split(" "), canonical.split(" ")
            self.words[word] = Pieces(surfaces, forms, is_guessed)
            self.forms.update(forms)
            self.cuts[Side.HEAD, surfaces[0]] += 1
            self.cuts[Side.TAIL, surfaces[-1]] += 1

    def boundaries(self, word: str) -> list[int]:
        pieces = self.words.get(word)
        return list(accumulate(map(len, pieces.surfaces[:-1]))) if pieces else []

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.words)
