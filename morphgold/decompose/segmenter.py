"""The segmenter: ranked analyses for any word, from whatever gold there is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from morphgold import progress
from morphgold.decompose import paths, predictions
from morphgold.decompose.archive import nested, read_archive, under, write_archive
from morphgold.decompose.learning import Ranks, Recipe, curriculum, load_ranker, train_ranker
from morphgold.decompose.predictions import LEAST_ALTERNATIVE, MOST_ANALYSES, Guess
from morphgold.decompose.roles import Roles, count_roles
from morphgold.decompose.unsupervised import Unsupervised, grafted
from morphgold.errors import InputError, MorphgoldError
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Function, Morph, Role, Tier
from morphgold.morphology.depth import stem_span
from morphgold.morphology.pack import Pack

_BATCH = 50_000
_MOST_UNSEEN = 3000
_UNGUIDED = 0.5
_CHECKS = {
    **dict.fromkeys(("word", "segments", "canonical", "depth"), pl.String),
    **dict.fromkeys(("confidence", "support"), pl.Float64),
    "right": pl.Boolean,
}


class Segmenter:
    def __init__(
        self,
        prior: Unsupervised,
        rankers: dict[Depth, Ranks],
        roles: Roles,
        checks: pl.DataFrame,
        unseen: pl.DataFrame,
    ) -> None:
        self.prior = prior
        self.rankers = rankers
        self.roles = roles
        self.checks = checks
        """Each labelled word, with the answer of a model that had not seen it if there was one, and
        the `support` that this model gave to the label."""
        self.unseen = unseen
        """Whole predictions for a sample of the labelled words, from such models."""

    @classmethod
    def train(
        cls, pack: Pack, counts: pl.DataFrame, labels: pl.DataFrame, recipe: Recipe | None = None
    ) -> "Segmenter":
        """`labels` are gold entries, of which those of tier `predicted` are passed over."""
        prior, recipe = Unsupervised(pack, counts), recipe or Recipe()
        labels = labels.filter(pl.col("tier") != Tier.PREDICTED.value)
        rankers: dict[Depth, Ranks] = {}
        checks, held_out = [pl.DataFrame(schema=_CHECKS)], []
        for depth, entries in curriculum(labels, prior).items():
            examples = paths.examples(entries, depth)
            if not examples.is_empty():
                rankers[depth], ranked = train_ranker(examples, prior, depth, recipe)
                held_out.append(ranked.join(examples.select("id", word="given"), on="id"))
                first = held_out[-1].filter(rank=0)
                checks.append(first.with_columns(depth=pl.lit(depth.value)).select(list(_CHECKS)))
        if not rankers and recipe.model != "default":
            raise MorphgoldError(
                "a seq2seq model needs labels; ingest a lexicon, or use the default"
            )
        checked = labels.select("word", "depth", label=frames.IDENTITY).join(
            pl.concat(checks), on=["word", "depth"], how="left"
        )
        roles = Roles(count_roles(labels.filter(depth=Depth.FULL.value)), pack)
        model = cls(prior, rankers, roles, checked.sort("word"), predictions.to_frame([], ()))
        if held_out:
            model.unseen = model._predict_held_out(held_out[0].join(labels, on="word", how="semi"))
        return model

    def _predict_held_out(self, ranked: pl.DataFrame) -> pl.DataFrame:
        """Corpus words come first: only they can pass for any other word in a prompt."""
        words = (
            ranked.select("id", "word").unique().sort("id").sample(fraction=1, shuffle=True, seed=0)
        )
        absent = ~pl.col("word").is_in(self.prior.cased["word"].implode())
        words = words.sort(absent, maintain_order=True).head(min(_MOST_UNSEEN, len(words) // 2))
        guesses = self._guesses(ranked.join(words, on="id", how="semi").sort("id", "rank"))
        return predictions.to_frame(((w, guesses[n]) for n, w in words.iter_rows()), self.common)

    def save(self, path: Path) -> None:
        parts = {
            "pack": self.prior.given_pack.model_dump(),
            "counts": self.prior.cased,
            "roles": self.roles.table,
            "checks": self.checks,
            "unseen": self.unseen,
        }
        for depth, ranker in self.rankers.items():
            parts |= nested(depth.value, ranker.parts())
        write_archive(path, parts)

    @classmethod
    def load(cls, path: Path) -> "Segmenter":
        parts = read_archive(path)
        try:
            prior = Unsupervised(Pack.model_validate(parts["pack"]), parts["counts"])
            stored = {depth: under(depth.value, parts) for depth in Depth}
            rankers = {d: load_ranker(saved, prior, d) for d, saved in stored.items() if saved}
            roles = Roles(parts["roles"], prior.given_pack)
            return cls(prior, rankers, roles, parts["checks"], parts["unseen"])
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(path, None, f"is not a whole morphgold model ({error!r})") from error

    @cached_property
    def common(self) -> set[str]:
        """The words that the corpus mostly writes in lower case."""
        total = self.prior.counts
        return {
            w for w, count in self.prior.cased.iter_rows() if 2 * count > total.get(w, 2 * count)
        }

    def predict(self, words: Sequence[str]) -> pl.DataFrame:
        """Up to three analyses of each word. A word has no spaces and at most 100 characters."""
        guessed = progress.track(self.guess(words), "Proposing analyses", len(words))
        return predictions.to_frame(guessed, self.common)

    def guess(self, words: Sequence[str]) -> Iterator[tuple[str, list[Guess]]]:
        main = self.rankers.get(self._depth, self.prior)
        for start in range(0, len(words), _BATCH):
            queries = paths.queries(words[start : start + _BATCH])
            ranked = main.rank(queries)
            if self.is_unguided:
                ranked = ranked.with_columns(pl.col("confidence") * _UNGUIDED)
            guesses = self._guesses(ranked)
            yield from ((word, guesses[n]) for n, word in enumerate(queries["given"]))

    @property
    def is_unguided(self) -> bool:
        """With only the corpus to go by, no answer is sure enough for `verify` to pass it over."""
        return not self.rankers and not self.prior.given_pack.paradigms

    @property
    def _depth(self) -> Depth:
        """That at which whole words are ranked."""
        return Depth.FULL if self.rankers.keys() == {Depth.FULL} else Depth.INFLECTION

    def _guesses(self, ranked: pl.DataFrame) -> dict[int, list[Guess]]:
        assemble = self._at_once if self._depth is Depth.FULL else self._ending_first
        return assemble(_likely(ranked))

    def _morphs(self, segments: str, canonical: str, *tags: str | None) -> Sequence[Morph]:
        if any(tags) and len(self.roles.table) < paths.FEW:  # The rules know better.
            return frames.unpack_morphs((segments, canonical, *tags))
        return self.roles.assign(*paths.unfuse(segments, canonical))

    def _at_once(self, ranked: pl.DataFrame) -> dict[int, list[Guess]]:
        by_word: dict[int, list[tuple[Sequence[Morph], float]]] = defaultdict(list)
        for number, *path, confidence in ranked.iter_rows():
            by_word[number].append((self._morphs(*path), confidence))
        return {
            n: with_ending_confidence(ways, self.prior.given_pack) for n, ways in by_word.items()
        }

    def _ending_first(self, ranked: pl.DataFrame) -> dict[int, list[Guess]]:
        roots = ranked["canonical"].str.extract("^([^ ]+)")
        inside = self._split_stems(roots.unique(maintain_order=True).to_list())
        guesses: dict[int, list[Guess]] = defaultdict(list)
        for (number, segments, canonical, *_, p), root in zip(
            ranked.iter_rows(), roots, strict=True
        ):
            (stem, *surfaces), (_, *forms) = paths.unfuse(segments, canonical)
            endings = [
                self.prior.ending(form)._replace(surface=s)
                for s, form in zip(surfaces, forms, strict=True)
            ]
            root = root.partition(paths.FUSED)[0]
            for morphs, sure in grafted(stem, root, *inside.get(root, ((), 0.0))):
                guesses[number].append(Guess([*morphs, *endings], p * sure, p, root))
        # The first keeps its place, so that the best ending is also the best at depth `inflection`.
        return {
            n: [g[0], *sorted(g[1:], key=lambda guess: -guess.confidence)]
            for n, g in guesses.items()
        }

    def _split_stems(self, roots: list[str]) -> dict[str, tuple[Sequence[Morph], float]]:
        """Each stem's likeliest split into two or more morphs, and its probability."""
        if Depth.FULL not in self.rankers:
            return {root: self.prior.splitter.split(root) for root in roots}
        splits = _likely(self.rankers[Depth.FULL].rank(paths.queries(roots))).filter(
            pl.col("segments").str.contains(" ")
        )
        return {
            roots[number]: ([_derived(m) for m in self._morphs(*path)], confidence)
            for number, *path, confidence in splits.unique("id", keep="first").iter_rows()
        }


def _likely(ranked: pl.DataFrame) -> pl.DataFrame:
    likely = (pl.col("rank") < MOST_ANALYSES) & (pl.col("confidence") >= LEAST_ALTERNATIVE)
    ranked = ranked.filter(likely | (pl.col("rank") == 0))
    return ranked.select("id", *frames.MORPH_COLUMNS, "confidence")


def _derived(morph: Morph) -> Morph:
    role = Role.SUFFIX if morph.role is Role.CLITIC else morph.role
    return morph if role is Role.ROOT else morph._replace(role=role, function=Function.DERIVATIONAL)


def with_ending_confidence(
    ways: Sequence[tuple[Sequence[Morph], float]], pack: Pack
) -> list[Guess]:
    """At depth `inflection`, the ways that differ only inside the stem pool their probability."""
    if len(ways) == 1:
        return [Guess(*ways[0], ways[0][1])]
    endings = [
        [m.surface for m in morphs[stem_span(tuple(morphs), pack)[1] :]] for morphs, _ in ways
    ]
    return [
        Guess(
            morphs,
            p,
            sum(q for (_, q), other in zip(ways, endings, strict=True) if other == ending),
        )
        for (morphs, p), ending in zip(ways, endings, strict=True)
    ]
