"""What labels of depth `partial` say: which pieces a dictionary has found in its words.

They list only complex words, so they are counted as cues and not learned as examples, which would
teach that everything splits.
"""

from collections import Counter
from functools import cached_property

import polars as pl

from morphgold.decompose.chains.attested import Edges, Piece, Side
from morphgold.morphology import frames
from morphgold.morphology.align import align
from morphgold.morphology.script import lower

SCHEMA = dict.fromkeys(("word", "segments", "canonical"), pl.String)


def placed(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels in lower case, with the likeliest place for a boundary that sandhi hides."""
    rows = {}
    for label in frames.analyses(labels.sort(pl.col("segments").is_null(), *frames.COLUMNS)):
        word, forms = lower(label.word), [lower(m.form) for m in label.morphs if m.form]
        surfaces = list(map(lower, label.segments)) if label.segments else align(word, forms)
        pairs = [pair for pair in zip(surfaces or (), forms, strict=False) if pair[0]]
        if len(pairs) > 1 and word not in rows:
            rows[word] = (word, *map(" ".join, zip(*pairs, strict=True)))
    return pl.DataFrame(sorted(rows.values()), SCHEMA, orient="row")


class Dictionary:
    """`labels` are `placed`."""

    def __init__(self, labels: pl.DataFrame) -> None:
        self.words: dict[str, tuple[list[str], list[str]]] = {}
        """The surfaces and the canonical forms of each."""
        self.cuts = Counter[Piece]()
        """How often all of a word on one side of a boundary is a piece."""
        self.forms = Counter[str]()
        for word, segments, canonical in labels.iter_rows():
            surfaces, forms = self.words[word] = segments.split(" "), canonical.split(" ")
            self.forms.update(forms)
            self.cuts[Side.HEAD, surfaces[0]] += 1
            self.cuts[Side.TAIL, surfaces[-1]] += 1

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.words)
