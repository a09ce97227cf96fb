"""What the language pack and the corpus say of a word, before any label is seen."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from morphgold.decompose.affixes import completed
from morphgold.decompose.imdp import StemSplitter, find_atoms
from morphgold.decompose.paradigms import Paradigms
from morphgold.decompose.paths import TAGS, pooled
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Function, Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

_MOST_STEMS = 150_000
_MOST_READINGS = 4
_LEAST_LIKELY = 0.01
_UNSPLIT = 0.9  # How likely a stem is to be simple when no atoms cover it
_PROPOSAL = {"id": pl.Int64, **dict.fromkeys(frames.MORPH_COLUMNS, pl.String), "rules": pl.Float64}
_UNTAGGED = (None,) * len(TAGS)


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

    def ending(self, form: str) -> Morph:
        role = Role.CLITIC if form in self.pack.clitic_set else Role.SUFFIX
        return Morph(form, form, role, Function.INFLECTIONAL)

    def propose(self, queries: pl.DataFrame, depth: Depth) -> pl.DataFrame:
        """`id`, the packed morphs, and `rules`, which is a log probability."""
        rows: list[tuple[object, ...]] = []
        for number, word in queries.select("id", "word").iter_rows():
            for (stem, *endings), root, p in self.paradigms.readings(word)[:_MOST_READINGS]:
                if p < _LEAST_LIKELY and rows and rows[-1][0] == number:
                    break
                tail = "".join(f" {ending}" for ending in endings)
                if depth is Depth.INFLECTION:
                    rows.append((number, stem + tail, root + tail, *_UNTAGGED, math.log(p)))
                    continue
                for morphs, sure in grafted(stem, root, *self.splitter.split(root)):
                    morphs = [*morphs, *map(self.ending, endings)]
                    rows.append((number, *frames.pack_morphs(morphs), math.log(p * sure + 1e-9)))
        paths = pl.DataFrame(rows, _PROPOSAL, orient="row")
        return paths.unique(["id", "segments", "canonical"], keep="first", maintain_order=True)

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        """The rules alone at depth `inflection`, in the shape of `Ranker.rank`."""
        paths = self.propose(queries, Depth.INFLECTION)
        return pooled(paths.with_columns(p=pl.col("rules").exp()), "segments")


def grafted(
    surface: str, root: str, inner: Sequence[Morph], sure: float
) -> list[tuple[list[Morph], float]]:
    """A stem whole, and split as its root is by `inner`. The likelier comes first."""
    whole = [Morph(surface, root, Role.ROOT)]
    head = "".join(m.surface or "" for m in inner[:-1])
    if not inner or surface == head or not surface.startswith(head):
        return [(whole, _UNSPLIT)]
    split = [*inner[:-1], inner[-1]._replace(surface=surface[len(head) :])]
    ways = [(split, sure), (whole, _UNSPLIT * (1 - sure))]
    return ways if sure > 0.5 else ways[::-1]
