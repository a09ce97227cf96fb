"""What the language pack and the corpus say of a word, before any label is seen."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import polars as pl

from morphgold import progress
from morphgold.decompose.affixes import completed
from morphgold.decompose.archive import Parts, nested, under
from morphgold.decompose.chains.attested import Attested, Side, Uses
from morphgold.decompose.chains.contexts import Contexts
from morphgold.decompose.chains.endings import Endings, ParadigmReading
from morphgold.decompose.chains.families import Families
from morphgold.decompose.chains.lessons import Lessons, Teaching
from morphgold.decompose.chains.network import CueNetwork, shipped_weights
from morphgold.decompose.chains.spelling import Spelling
from morphgold.decompose.chains.stems import Splitter, StemSplitter
from morphgold.decompose.chains.vocabulary import Vocabulary
from morphgold.decompose.imdp import find_atoms
from morphgold.decompose.paths import TAGS, pooled
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

if TYPE_CHECKING:
    from morphgold.decompose.induction.model import Induced

_MOST_READINGS = 4
_LEAST_LIKELY = 0.01
_PROPOSAL = {"id": pl.Int64, **dict.fromkeys(frames.MORPH_COLUMNS, pl.String), "rules": pl.Float64}
_UNTAGGED = (None,) * len(TAGS)


class Unsupervised:
    """Endings by paradigms, and stems by links. Each part is built when it is first needed."""

    def __init__(self, pack: Pack, counts: pl.DataFrame, sentences: Sequence[str] = ()) -> None:
        self.given_pack = pack
        self.cased = counts
        self.weights = shipped_weights()
        self._sentences = sentences
        self._saved: Parts = {}
        self._families: Families | None = None
        self._surveyed: tuple[pl.DataFrame, dict[Side, Uses], Spelling] | None = None

    def parts(self) -> Parts:
        """All that takes long to build, and the weights, which a later release may change."""
        if self._saved:
            return self._saved
        parts = {
            "pack": self.given_pack.model_dump(),
            "mined": None if self.pack == self.given_pack else self.pack.model_dump(),
            "counts": self.cased,
            "weights": self.weights,
            "read": self.attested.read,
            "spelling": self.attested.spelling._asdict(),
            **nested("contexts", self._contexts._asdict()),
            **nested("families", self.endings.families._asdict()),
        }
        if self.induced:
            parts |= nested("induced", self.induced.parts())
        for side, uses in self.attested.uses.items():
            parts |= nested(side, {"table": uses.table, "directions": uses.directions})
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        prior = cls(Pack.model_validate(parts["pack"]), parts["counts"])
        prior.pack = Pack.model_validate(parts["mined"]) if parts["mined"] else prior.given_pack
        prior.weights, prior._saved = parts["weights"], parts
        prior._contexts = Contexts(**under("contexts", parts))
        prior._families = Families(**under("families", parts))
        uses = {side: Uses(**under(side, parts)) for side in Side}
        prior._surveyed = parts["read"], uses, Spelling(**parts["spelling"])
        return prior

    @cached_property
    def table(self) -> pl.DataFrame:
        """`word` in lower case, `count` and the share of it that is `capitalised`."""
        word, count = pl.Series("word", map(lower, self.cased["word"]), pl.String), pl.col("count")
        cased = self.cased.with_columns(word, capitals=count * (word != self.cased["word"]))
        folded = cased.group_by("word").agg(pl.col("count", "capitals").sum())
        folded = folded.select("word", "count", capitalised=pl.col("capitals") / count.clip(1))
        return folded.sort("count", "word", descending=[True, False])

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.table["word"].to_list(), self.table["count"].to_list(), strict=True))

    @cached_property
    def uncapitalised(self) -> set[str]:
        """The words that the corpus mostly writes in lower case."""
        return set(self.table.filter(pl.col("capitalised") < 0.5)["word"].to_list())

    @cached_property
    def pack(self) -> Pack:
        return completed(self.given_pack, self.table["word"])

    @cached_property
    def _contexts(self) -> Contexts:
        return Contexts.learn(self._sentences, self.table["word"].to_list(), self.given_pack.names)

    @property
    def has_contexts(self) -> bool:
        return len(self._contexts.name) > 0

    @cached_property
    def _corpus(self) -> Vocabulary:
        return Vocabulary(self.table, self._contexts)

    @cached_property
    def endings(self) -> Endings:
        return Endings(self.pack, self._corpus, self._families)

    def readings(self, words: Sequence[str]) -> Iterator[list[ParadigmReading]]:
        """The endings that each word, in lower case, may have."""
        return self.endings.readings(words, CueNetwork.of(self.weights["endings"]))

    @cached_property
    def attested(self) -> Attested:
        if self._surveyed:
            return Attested(self._corpus, *self._surveyed)
        words = self._corpus.words
        if self.given_pack.paradigms:
            readings = progress.track(self.readings(words), "Finding stems", len(words))
            read = [(" ".join(best.segments), best.root) for best, *_ in readings]
        else:  # Mined paradigms leave most endings on, so each word counts as a stem.
            read = [(word, word) for word in words]
        schema = dict.fromkeys(("segments", "root"), pl.String)
        return Attested(self._corpus, pl.DataFrame(read, schema, orient="row"))

    @cached_property
    def stems(self) -> dict[str, int]:
        """How often each restored stem occurs, in any of its forms."""
        attested = self.attested
        return {stem: int(attested.family_counts[attested.rows[stem]]) for stem in attested.stems}

    @cached_property
    def atoms(self) -> list[str]:
        """The stems that IMDP cannot make of others."""
        return sorted(form for role, form in find_atoms(self.stems, self.pack) if role is Role.ROOT)

    @cached_property
    def induced(self) -> "Induced | None":
        """What stands in for paradigms where the pack has none."""
        if self.given_pack.paradigms or self.table.is_empty():
            return None
        from morphgold.decompose.induction.model import Induced

        saved = under("induced", self._saved)
        return Induced.from_parts(saved) if saved else Induced.learn(self.counts, self.given_pack)

    @property
    def depth(self) -> Depth:
        """Of the readings that `rank` gives."""
        return Depth.FULL if self.induced else Depth.INFLECTION

    def lessons(self, teaching: Teaching) -> Lessons:
        return Lessons(
            self.given_pack, self.attested, CueNetwork.of(self.weights["links"]), teaching
        )

    @cached_property
    def splitter(self) -> Splitter:
        return StemSplitter(self.lessons(Teaching.nothing()))

    def with_roots(self, labels: pl.DataFrame) -> pl.DataFrame:
        """Where a label has `segments` and no `canonical`, the likeliest root that fits them."""
        rootless = labels.select(pl.arg_where(pl.col("canonical").is_null())).to_series()
        splits = [segments.split(" ") for segments in labels["segments"].gather(rootless)]
        filled = []
        for split, readings in zip(splits, self.readings(list(map("".join, splits))), strict=True):
            fitting = (reading.root for reading in readings if list(reading.segments) == split)
            filled.append(" ".join((next(fitting, split[0]), *split[1:])))
        return labels.with_columns(
            labels["canonical"].scatter(rootless, pl.Series(filled, dtype=pl.String))
        )

    def propose(self, queries: pl.DataFrame, depth: Depth) -> pl.DataFrame:
        """`id`, the packed morphs, and `rules`, which is a log probability."""
        if depth is Depth.FULL and self.induced:
            paths = self.induced.propose(queries["word"].to_list())
            return paths.with_columns(queries["id"].gather(paths["id"])).cast(pl.Schema(_PROPOSAL))
        readings = [
            (number, *reading)
            for number, read in zip(
                queries["id"], self.readings(queries["word"].to_list()), strict=True
            )
            for place, reading in enumerate(read[:_MOST_READINGS])
            if not place or reading.probability >= _LEAST_LIKELY
        ]
        rows: list[tuple[object, ...]] = []
        if depth is Depth.FULL:
            self.splitter.prepare(root for _, _, root, _ in readings)
        for number, segments, root, p in readings:
            if depth is Depth.INFLECTION:
                spelled = " ".join(segments), " ".join((root, *segments[1:]))
                rows.append((number, *spelled, *_UNTAGGED, math.log(p)))
                continue
            for morphs, sure in self.splitter.ways(segments[0], root):
                morphs = [*morphs, *map(self.given_pack.ending, segments[1:])]
                rows.append((number, *frames.pack_morphs(morphs), math.log(p * sure + 1e-9)))
        paths = pl.DataFrame(rows, _PROPOSAL, orient="row")
        return paths.unique(["id", "segments", "canonical"], keep="first", maintain_order=True)

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        """The rules alone, in the shape of `Ranker.rank`."""
        paths = self.propose(queries, self.depth).with_columns(p=pl.col("rules").exp())
        if self.induced:  # Its first answer need not be the likeliest whole.
            return paths.with_columns(confidence="p", rank=pl.int_range(pl.len()).over("id"))
        return pooled(paths, "segments")
