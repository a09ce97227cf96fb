"""What the language pack and the corpus say of a word, before any label is seen."""

import math
from collections import Counter
from functools import cached_property

import polars as pl

from morphgold.decompose.affixes import completed
from morphgold.decompose.attested import Attested
from morphgold.decompose.imdp import find_atoms
from morphgold.decompose.lessons import Lessons, Teaching
from morphgold.decompose.paradigms import Paradigms
from morphgold.decompose.paths import TAGS, pooled
from morphgold.decompose.stems import Splitter, StemSplitter
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Function, Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

_MOST_STEMS = 150_000
_MOST_READINGS = 4
_LEAST_LIKELY = 0.01
_PROPOSAL = {"id": pl.Int64, **dict.fromkeys(frames.MORPH_COLUMNS, pl.String), "rules": pl.Float64}
_UNTAGGED = (None,) * len(TAGS)


class Unsupervised:
    """Endings by paradigms, and stems by links. Each part is built when it is first needed."""

    def __init__(self, pack: Pack, counts: pl.DataFrame) -> None:
        self.given_pack = pack
        self.cased = counts
        word = pl.Series("word", map(lower, counts["word"]), dtype=pl.String)
        folded = counts.with_columns(word).group_by("word").agg(pl.col("count").sum())
        self.table = folded.sort("count", "word", descending=[True, False])
        self.counts: dict[str, int] = dict(self.table.iter_rows())

    @cached_property
    def uncapitalised(self) -> set[str]:
        """The words that the corpus mostly writes in lower case."""
        total = self.counts
        return {w for w, count in self.cased.iter_rows() if 2 * count > total.get(w, 2 * count)}

    @cached_property
    def pack(self) -> Pack:
        return completed(self.given_pack, self.table["word"])

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms(self.pack, self.counts)

    @property
    def _common(self) -> pl.DataFrame:
        """Most words that a large corpus has once are typos and names."""
        common = self.table.head(_MOST_STEMS)
        return common.filter(pl.col("count") > 1) if len(common) > 10_000 else common

    @cached_property
    def stems(self) -> dict[str, int]:
        """How often each restored stem occurs, in any of its forms."""
        stems: Counter[str] = Counter()
        for word, count in self._common.iter_rows():
            stems[self.paradigms.readings(word)[0].root] += count
        return stems

    @cached_property
    def atoms(self) -> list[str]:
        """The stems that IMDP cannot make of others."""
        return sorted(form for role, form in find_atoms(self.stems, self.pack) if role is Role.ROOT)

    @cached_property
    def attested(self) -> Attested:
        """Mined paradigms leave most endings on, so without a pack each word counts as a stem."""
        words = {} if self.given_pack.paradigms else dict(self._common.iter_rows())
        return Attested(words | self.stems, self.counts)

    @cached_property
    def splitter(self) -> Splitter:
        return StemSplitter(Lessons(self.given_pack, self.attested, Teaching.nothing()))

    def ending(self, form: str) -> Morph:
        role = Role.CLITIC if form in self.given_pack.clitic_set else Role.SUFFIX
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
                for morphs, sure in self.splitter.ways(stem, root):
                    morphs = [*morphs, *map(self.ending, endings)]
                    rows.append((number, *frames.pack_morphs(morphs), math.log(p * sure + 1e-9)))
        paths = pl.DataFrame(rows, _PROPOSAL, orient="row")
        return paths.unique(["id", "segments", "canonical"], keep="first", maintain_order=True)

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        """The rules alone at depth `inflection`, in the shape of `Ranker.rank`."""
        paths = self.propose(queries, Depth.INFLECTION)
        return pooled(paths.with_columns(p=pl.col("rules").exp()), "segments")
