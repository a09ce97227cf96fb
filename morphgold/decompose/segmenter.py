"""The segmenter: ranked analyses for any word, from whatever gold there is."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from morphgold import progress
from morphgold.decompose import learning, paths, predictions
from morphgold.decompose.archive import nested, read_archive, taking_apart, under, write_archive
from morphgold.decompose.assembly import Assembly, likely
from morphgold.decompose.chains.lessons import Stated, Teaching
from morphgold.decompose.chains.paradigms import ParadigmReading
from morphgold.decompose.chains.stems import Splitter, StemSplitter
from morphgold.decompose.learning import Recipe, SavedRanker, Trained
from morphgold.decompose.predictions import Guess
from morphgold.decompose.roles import Roles, count_roles
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.errors import MorphgoldError
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Tier
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

_BATCH = 50_000
_MOST_UNSEEN = 3000
_UNGUIDED = 0.75
_LISTED = 0.99
_SURE = 0.9
_ANSWERS = {
    **dict.fromkeys(("word", "segments", "canonical", "depth"), pl.String),
    **dict.fromkeys(("confidence", "support"), pl.Float64),
    "right": pl.Boolean,
}
_READINGS = {**dict.fromkeys(("word", *frames.MORPH_COLUMNS), pl.String), "confidence": pl.Float64}


class Segmenter:
    """A ranker, or else the rules, gives readings of a word. Their stems are then split."""

    def __init__(
        self, prior: Unsupervised, trained: Trained, teaching: Teaching, checks: pl.DataFrame
    ) -> None:
        self.prior = prior
        self.trained = trained
        self.teaching = teaching
        self.checks = checks
        """Each word that it was told of, with the answer of a ranker that had not seen it if there
        was one, and the `support` that this ranker gave to the label."""
        self._assembly = Assembly(prior.given_pack, trained.roles, trained.depth)
        self._remembered = pl.DataFrame(schema=_READINGS)

    @classmethod
    def train(
        cls,
        pack: Pack,
        counts: pl.DataFrame,
        labels: pl.DataFrame,
        recipe: Recipe | None = None,
        statements: Stated = (),
        sentences: Sequence[str] = (),
    ) -> "Segmenter":
        """`labels` are gold entries, of which those of tier `predicted` are passed over.

        A word may have one of depth `partial` beside another.
        """
        prior = Unsupervised(pack, counts, sentences)
        return _learn(prior, None, labels, recipe or Recipe(), statements)

    def updated(
        self,
        labels: pl.DataFrame,
        recipe: Recipe | None = None,
        statements: Stated = (),
    ) -> "Segmenter":
        """The model of the same corpus for these labels. It keeps its ranker if few are new."""
        model = _learn(self.prior, self.trained, labels, recipe or Recipe(), statements)
        if model.trained is self.trained:
            model._remembered = self._remembered
        return model

    def remember(self, words: Sequence[str]) -> None:
        """Keep the readings of these words, so that an update need not rank them again."""
        given = pl.Series("word", words, pl.String)
        readings = self.readings(words)
        readings = readings.select(given.gather(readings["id"]), pl.exclude("id"))
        # A label may be taken back.
        self._remembered = readings.join(
            self.teaching.endings, on="word", how="anti", maintain_order="left"
        )

    def save(self, path: Path) -> None:
        trained = self.trained
        parts = {
            **nested("prior", self.prior.parts()),
            "depth": trained.depth.value,
            "roles": trained.roles.table,
            "learned": trained.learned,
            "unseen": trained.unseen,
            "checks": self.checks,
            "readings": self._remembered,
            **self.teaching._asdict(),
        }
        if trained.ranker:
            parts |= {"atoms": self.prior.atoms, **nested("ranker", trained.ranker.parts())}
        write_archive(path, parts)

    @classmethod
    def load(cls, path: Path) -> "Segmenter":
        parts = read_archive(path)
        with taking_apart(path):
            if parts["format"] == 1:
                from morphgold.decompose.format1.segmenter import FirstSegmenter

                return FirstSegmenter(parts)
            prior = Unsupervised.from_parts(under("prior", parts))
            depth, ranker = Depth(parts["depth"]), None
            if "atoms" in parts:
                prior.atoms = parts["atoms"]
                ranker = SavedRanker(path, under("ranker", parts), prior, depth)
            roles = Roles(parts["roles"], prior.given_pack)
            trained = Trained(depth, ranker, roles, parts["learned"], parts["unseen"])
            teaching = Teaching(*(parts[name] for name in Teaching._fields))
            model = cls(prior, trained, teaching, parts["checks"])
            model._remembered = parts["readings"]
            return model

    def predict(self, words: Sequence[str]) -> pl.DataFrame:
        """Up to three analyses of each word. A word has no spaces and at most 100 characters."""
        guessed = progress.track(self.guess(words), "Proposing analyses", len(words))
        return predictions.to_frame(guessed, self.prior.uncapitalised)

    def guess(self, words: Sequence[str]) -> Iterator[tuple[str, list[Guess]]]:
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            readings = self.readings(batch)
            guesses = self._assembly.guesses(
                readings, self._splitter(readings), self._grammar(batch)
            )
            yield from ((word, guesses[n]) for n, word in enumerate(batch))

    def readings(self, words: Sequence[str]) -> pl.DataFrame:
        """`id`, which is a word's place among `words`, the packed morphs and `confidence`."""
        asked = (
            pl.Series("word", words, pl.String).to_frame().with_columns(id=pl.int_range(pl.len()))
        )
        settled = self._settled(asked)
        asked = asked.join(settled, on="id", how="anti", maintain_order="left")
        remembered = asked.join(self._remembered, on="word", maintain_order="left_right")
        parts = [settled, remembered.drop("word")]
        new = asked.join(self._remembered, on="word", how="anti", maintain_order="left")
        for batch in new.iter_slices(_BATCH):
            ranked = (self.trained.ranker or self.prior).rank(
                paths.queries(batch["word"].to_list())
            )
            if self.is_unguided:
                ranked = ranked.with_columns(self._humbled(pl.col("confidence")))
            ranked = likely(ranked)
            parts.append(ranked.with_columns(batch["id"].gather(ranked["id"])))
        return pl.concat(parts).sort("id", maintain_order=True)

    def _grammar(self, words: Sequence[str]) -> dict[int, ParadigmReading]:
        """By their places, the endings that the pack is sure of, where labels may see none."""
        taught = self.trained.ranker or len(self.teaching.endings)
        if not taught or self.trained.depth is Depth.FULL or not self.prior.given_pack.paradigms:
            return {}
        decided = set(self.teaching.endings.filter("reviewed")["word"])
        return {
            number: best
            for number, (best, *_) in enumerate(self.prior.readings(list(map(lower, words))))
            if best.probability > _SURE and len(best.segments) > 1 and words[number] not in decided
        }

    def _settled(self, asked: pl.DataFrame) -> pl.DataFrame:
        """The readings that a label or a closed class gives, which no ranker is asked about."""
        closed = self.prior.given_pack.closed_forms
        listed = [
            (number, " ".join(form.segments), " ".join((form.root, *form.endings)), _LISTED)
            for word, number in asked.iter_rows()
            if (form := closed.get(lower(word)))
        ]
        schema = {"id": pl.Int64} | {
            n: _READINGS[n] for n in ("segments", "canonical", "confidence")
        }
        readings = [
            asked.join(self.teaching.endings, on="word").with_columns(confidence=_LISTED),
            pl.DataFrame(listed, schema, orient="row"),
            self._remembered.clear(),
        ]
        settled = pl.concat(readings, how="diagonal").unique("id", keep="first")
        return settled.select("id", *frames.MORPH_COLUMNS, "confidence")

    @property
    def is_unguided(self) -> bool:
        """With only the corpus to go by, no answer is sure enough for `verify` to pass it over."""
        return not self.trained.ranker and not self.prior.given_pack.paradigms

    def _humbled(self, confidence: pl.Expr) -> pl.Expr:
        return confidence.clip(None, _UNGUIDED)

    def _splitter(self, ranked: pl.DataFrame) -> Splitter | None:
        return self._stems

    @cached_property
    def _stems(self) -> StemSplitter | None:
        taught_only = self.trained.depth is Depth.FULL
        if taught_only and not any(map(len, self.teaching)):
            return None
        return StemSplitter(self.prior.lessons(self.teaching), taught_only=taught_only)


def _learn(
    prior: Unsupervised,
    trained: Trained | None,
    labels: pl.DataFrame,
    recipe: Recipe,
    statements: Stated,
) -> Segmenter:
    labels = labels.filter(pl.col("tier") != Tier.PREDICTED.value).sort("word", maintain_order=True)
    depth, examples = learning.curriculum(labels, prior, recipe)
    is_partial = pl.col("depth") == Depth.PARTIAL.value
    partial, labels = labels.filter(is_partial), labels.filter(~is_partial)
    now = learning.as_learned(labels, examples.filter(~pl.col("partial")))
    if not trained or trained.depth is not depth or learning.is_outdated(trained.learned, now):
        trained = _train(prior, depth, examples, labels, recipe)
    learned = trained.learned
    if depth is Depth.FULL:
        labels = labels.filter(depth=Depth.FULL.value)
        if len(labels) >= paths.FEW:  # Its ranker has made the most of the labels that it saw.
            seen = learned.select("word", "label")
            labels = labels.join(
                seen, left_on=["word", frames.IDENTITY], right_on=seen.columns, how="anti"
            )
    teaching = Teaching.of(pl.concat([labels, partial]), statements)
    told = [
        now.select("word", "depth", "label").join(
            learned, on=["word", "depth", "label"], how="left"
        ),
        learned.drop_nulls("example"),
        teaching.named_words.alias("word").to_frame(),
        partial.select("word"),
    ]
    checks = pl.concat(told, how="diagonal").unique("word", keep="first", maintain_order=True)
    return Segmenter(prior, trained, teaching, checks.drop("level", "example").sort("word"))


def _train(
    prior: Unsupervised, depth: Depth, examples: pl.DataFrame, labels: pl.DataFrame, recipe: Recipe
) -> Trained:
    roles = Roles(count_roles(labels.filter(depth=Depth.FULL.value)), prior.given_pack)
    ranker, answers, unseen = None, pl.DataFrame(schema=_ANSWERS), predictions.to_frame([], ())
    if not examples.is_empty():
        ranker, ranked = learning.train_ranker(examples, prior, depth, recipe)
        ranked = ranked.join(examples.select("id", word="given"), on="id")
        answers = ranked.filter(rank=0).with_columns(depth=pl.lit(depth.value)).select(*_ANSWERS)
        unseen = _predict_held_out(ranked.join(labels, on="word", how="semi"), prior, roles, depth)
    elif recipe.model != "default":
        raise MorphgoldError("a seq2seq model needs labels; ingest a lexicon, or use the default")
    learned = learning.as_learned(labels, examples.filter(~pl.col("partial"))).join(
        answers, on=["word", "depth"], how="left"
    )
    return Trained(depth, ranker, roles, learned.sort("word"), unseen)


def _predict_held_out(
    ranked: pl.DataFrame, prior: Unsupervised, roles: Roles, depth: Depth
) -> pl.DataFrame:
    """Corpus words come first: only they can pass for any other word in a prompt."""
    words = ranked.select("id", "word").unique().sort("id").sample(fraction=1, shuffle=True, seed=0)
    absent = ~pl.col("word").is_in(prior.cased["word"].implode())
    words = words.sort(absent, maintain_order=True).head(min(_MOST_UNSEEN, len(words) // 2))
    readings = likely(ranked.join(words, on="id", how="semi").sort("id", "rank"))
    untaught = None if depth is Depth.FULL else prior.splitter
    guesses = Assembly(prior.given_pack, roles, depth).guesses(readings, untaught)
    return predictions.to_frame(
        ((w, guesses[n]) for n, w in words.iter_rows()), prior.uncapitalised
    )
