"""What the language pack and the corpus say of a word, before any label is seen."""

from collections import Counter
from functools import cached_property

import polars as pl

from morphgold.decompose.affixes import completed
from morphgold.decompose.imdp import StemSplitter, find_atoms
from morphgold.decompose.paradigms import Paradigms
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

_MOST_STEMS = 150_000


class Unsupervised:
    """Endings by paradigms, and stems by IMDP. Each part is built when it is first needed."""

    def __init__(self, pack: Pack, counts: pl.DataFrame) -> None:
        self.given_pack = pack
        self.cased = counts
        word = pl.Series("word", map(lower, counts["word"]), dtype=pl.String)
        folded = counts.with_columns(word).group_by("word").agg(pl.col("count").sum())
        self.table = folded.sort("count", "word", descending=[True, False])
        self.counts: dict[str, int] = dict(self.table.iter_rows())

    @cached_property
    def pack(self) -> Pack:
        return completed(self.given_pack, self.table["word"])

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms(self.pack, self.counts)

    @cached_property
    def stems(self) -> dict[str, int]:
        """How often each restored stem occurs, in any of its forms."""
        common = self.table.head(_MOST_STEMS)
        if len(common) > 10_000:  # Most words that a large corpus has once are typos and names.
            common = common.filter(pl.col("count") > 1)
        stems: Counter[str] = Counter()
        for word, count in common.iter_rows():
            stems[self.paradigms.readings(word)[0].root] += count
        return stems

    @cached_property
    def splitter(self) -> StemSplitter:
        return StemSplitter(self.pack, self.stems, find_atoms(self.stems, self.pack))
