"""The learned segmenter at one depth: the tagger and the rules propose, and LightGBM ranks."""

from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold import progress
from morphgold.decompose import calibration
from morphgold.decompose.archive import Parts
from morphgold.decompose.features import Features
from morphgold.decompose.grounding import Grounding
from morphgold.decompose.kernels.crf import Doubles
from morphgold.decompose.kernels.forest import Forest, predict
from morphgold.decompose.paths import FEW, TAGS, answer, pooled, safest_first
from morphgold.decompose.respelling import find_respellings, with_respellings
from morphgold.decompose.softmax import Groups, boost, fit_linear
from morphgold.decompose.tagger import Tagger
from morphgold.decompose.trees import read_forest
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology.analysis import Depth

# Past the first number, the labels' counts do more of the work, and a smaller sample will do.
_MOST_TRAINED, _SAMPLED = 60_000, 30_000
_OUTGROWN = 10_000  # full-depth labels, after which the rules have nothing to add
_ROUNDS = (0, 10, 20, 40, 70, 100, 150, 200)
_UNPROPOSED = -9.0
# Before any label, the weights of: the tagger, the rules, a labelled root, a respelling, and the
# rules' probability, which unlike its log is not swayed by the few cases where they fail badly.
_TRUST = (0.0, 1.0, 1.0, -2.0, 0.0)
# A tagger that starts from the induced model is as good as that with no label, and needs no test.
_TRUST_INDUCED = (0.85, 0.0, 0.0, 0.0, 0.0)
_BOUNDS = [(0.0, 2.0), (0.0, 2.0), (0.0, 3.0), (-8.0, 0.0), (0.0, 5.0)]
_DOUBTFUL = 500  # With fewer labels, learning has to show that it helps.
_HOPELESS = {Depth.INFLECTION: 0.003, Depth.FULL: 0.002}  # Trees seldom save a less likely path.
_PARTS = 3
_PATH = ["id", "segments", "canonical"]


class Ranker:
    def __init__(
        self,
        labels: pl.DataFrame,
        prior: Unsupervised,
        depth: Depth,
        lang: str | None = None,
        *,
        grounding: Grounding | None = None,
    ) -> None:
        """`lang` names the word list to consult beside the corpus, if wordfreq has one."""
        self.labels = labels
        self.depth = depth
        self._prior = prior
        self._grounding = grounding = grounding or Grounding.of(labels, prior, depth, lang)
        vocabulary = grounding.vocabulary(prior)
        self._tagger = Tagger(labels, prior, depth, grounding, vocabulary)
        self._features = Features(labels, prior, vocabulary, deep=grounding.deep)
        self._respellings = find_respellings(labels) if depth is Depth.INFLECTION else []
        self._mixture = np.array(_TRUST_INDUCED if self._tagger.induced else _TRUST)
        self._trees: str | None = None
        self._calibration = calibration.UNCHANGED

    def train(self) -> pl.DataFrame:
        """Returns each label's candidates as ranked by models that had not seen it."""
        sample = _sample(self.labels, self._prior)
        candidates = self._candidates(sample, self._tagger.train(sample))
        candidates = candidates.with_columns(right=agrees(candidates, sample))
        # Where no candidate has the right forms, those with the right split still teach.
        split = agrees(candidates, sample, forms=False)
        wanted = pl.when(pl.col("right").any().over("id")).then("right").otherwise(split)
        candidates = candidates.with_columns(wanted=wanted)
        on_trial = len(sample) < _DOUBTFUL and not self._tagger.induced
        by_rules = self._ranked(self._shortlist(candidates)) if on_trial else None
        groups, useful = _lessons(candidates)
        if useful.any() and (on_trial or len(sample) >= FEW):
            stages = self._stages(candidates)[useful]
            self._mixture = fit_linear(stages, groups, self._mixture, _BOUNDS)
        candidates = self._shortlist(candidates)
        if len(sample) >= FEW:
            candidates = candidates.with_columns(score=self._boost(candidates))
            self._calibration = calibration.fit(
                self._ranked(candidates), sample, answer(self.depth)
            )
        if self._tagger.induced:
            self._calibration = calibration.tempered(self._calibration, len(sample))
        learned = self._ranked(candidates)
        if by_rules is None or self._beats_rules(learned, by_rules):
            return learned
        self._mixture, self._trees = np.array(_TRUST), None
        self._calibration = calibration.UNCHANGED
        return by_rules

    def _beats_rules(self, learned: pl.DataFrame, by_rules: pl.DataFrame) -> bool:
        """A sign test on held-out labels, which keeps a few labels from making things worse.

        A few corrections do not count: they are the words where the rules failed, not a sample.
        """
        if not self._prior.given_pack.paradigms and not self._prior.counts:
            return True
        judges = self.labels if len(self.labels) >= FEW else self.labels.filter(~pl.col("reviewed"))
        right = [
            ranked.filter(rank=0).join(judges, on="id", how="semi").sort("id")["right"]
            for ranked in (learned, by_rules)
        ]
        wins, losses = int((right[0] > right[1]).sum()), int((right[0] < right[1]).sum())
        return bool(wins - losses > 2.5 * np.sqrt(wins + losses))

    def _boost(self, candidates: pl.DataFrame) -> Doubles:
        """Cross-validation picks the number of trees, and no word's score has seen its label."""
        groups, useful = _lessons(candidates)
        start, part = candidates["score"].to_numpy(), candidates["id"].to_numpy() % _PARTS
        if len(np.unique(part[useful])) < _PARTS or useful.sum() < 2 * FEW:
            return start
        matrix = self._features.matrix(candidates)
        staged = np.tile(start, (len(_ROUNDS), 1))
        with progress.bar("Training the ranker", _PARTS + 1) as advance:
            for held in range(_PARTS):
                rows, out = useful & (part != held), part == held
                trees = boost(matrix[rows], start[rows], groups.where(rows[useful]), _ROUNDS[-1])
                forest, unseen = read_forest(trees), matrix[out]
                for stage, (first, last) in enumerate(pairwise(_ROUNDS), 1):
                    some = forest._replace(roots=forest.roots[first:last])
                    staged[stage:, out] += predict(some, unseen)
                advance(1)
            best = int(np.argmin([groups.loss(scores[useful]) for scores in staged]))
            if best:
                self._trees = boost(matrix[useful], start[useful], groups, _ROUNDS[best])
        scores: Doubles = staged[best]
        return scores

    @cached_property
    def _forest(self) -> Forest | None:
        return read_forest(self._trees) if self._trees else None

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        """`id, rank, segments, canonical, confidence`, and the rules' roles where they proposed."""
        candidates = self._shortlist(self._candidates(queries, self._tagger.propose(queries)))
        scores = candidates["score"].to_numpy().copy()
        contested = candidates["id"].is_duplicated()
        if self._forest and contested.any():
            matrix = self._features.matrix(candidates.filter(contested))
            scores[contested.to_numpy()] += predict(self._forest, matrix)
        return self._ranked(candidates.with_columns(score=scores))

    def _shortlist(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """Those with a chance, their `score` before any trees, and the `mass` that they share."""
        scores = self._stages(candidates) @ self._mixture
        candidates = candidates.with_columns(score=scores, mass=pl.lit(1.0))
        if not self._grounding.hasty:
            return candidates
        groups = Groups(candidates["id"].to_numpy())
        p = groups.softmax(scores)
        kept = p >= _HOPELESS[self.depth]
        return candidates.with_columns(mass=groups.total(p * kept)).filter(kept)

    def _for_rules(self, queries: pl.DataFrame, tagged: pl.DataFrame) -> pl.DataFrame:
        """The rules are slow, and are asked only about the words where they could matter."""
        if self.depth is Depth.FULL:
            # The induced model has had its say in the tagger, and has only roles to add.
            enough = FEW if self._tagger.induced else _OUTGROWN
            return queries.clear() if len(self.labels) > enough else queries
        if not self._tagger.is_terse:
            return queries
        settled = tagged.filter(pl.col("tagger") > np.log(1 - _HOPELESS[self.depth]))
        return queries.join(settled, on="id", how="anti", maintain_order="left")

    def _candidates(self, queries: pl.DataFrame, tagged: pl.DataFrame) -> pl.DataFrame:
        ruled = self._prior.propose(self._for_rules(queries, tagged), self.depth)
        both = tagged.join(ruled, on=_PATH, how="full", coalesce=True).sort(_PATH)

        def by_split(column: str) -> pl.Expr:
            return pl.col(column).exp().sum().over("id", "segments").log().clip(_UNPROPOSED)

        both = both.with_columns(tagger_split=by_split("tagger"), rules_split=by_split("rules"))
        # The tagger may lack the rewrite that gives the rules' root, and still like their split.
        unlisted = pl.col("tagger").min().over("id").clip(None, _UNPROPOSED + 2) - 1
        similar = pl.col("tagger").max().over("id", "segments") - 1
        both = both.with_columns(
            pl.coalesce("tagger", similar, unlisted), pl.col("rules").fill_null(_UNPROPOSED)
        )
        both = with_respellings(both, self._respellings).sort(_PATH)
        about = queries.drop("segments", "canonical", strict=False)
        return both.join(about, on="id", maintain_order="left")

    def _stages(self, candidates: pl.DataFrame) -> Doubles:
        stages = candidates.select(
            "tagger",
            "rules",
            self._features.root_is_labelled(candidates),
            pl.col("respelling") > 0,
            pl.col("rules_split").exp(),
        )
        return stages.cast(pl.Float64).to_numpy()

    def _ranked(self, candidates: pl.DataFrame) -> pl.DataFrame:
        p = Groups(candidates["id"].to_numpy()).softmax(candidates["score"].to_numpy())
        kept = [c for c in (*_PATH, *TAGS, "right") if c in candidates.columns]
        paths = candidates.select(*kept, p=pl.col("mass") * p)
        if "right" in kept:
            paths = paths.with_columns(support=(pl.col("p") * pl.col("right")).sum().over("id"))
        ranked = pooled(paths, answer(self.depth))
        if self._tagger.induced:
            ranked = safest_first(ranked)
        return calibration.apply(self._calibration, ranked)

    def parts(self) -> Parts:
        used = np.flatnonzero(self._tagger.weights).astype(np.int32)
        return {
            "labels": self.labels,
            "features": used,
            "weights": self._tagger.weights[used],
            "mixture": self._mixture,
            "calibration": self._calibration,
            "trees": self._trees,
            **self._grounding._asdict(),
        }

    @classmethod
    def from_parts(cls, parts: Parts, prior: Unsupervised, depth: Depth) -> "Ranker":
        ranker = cls(
            parts["labels"], prior, depth, grounding=Grounding.from_parts(parts, prior, depth)
        )
        ranker._tagger.weights[parts["features"]] = parts["weights"]
        ranker._mixture, ranker._calibration = parts["mixture"], parts["calibration"]
        ranker._trees = parts["trees"]
        return ranker


def _lessons(candidates: pl.DataFrame) -> tuple[Groups, NDArray[np.bool_]]:
    """The candidates that teach, and their rows: a word needs a right one and a wrong one."""
    every = Groups(*(c.to_numpy() for c in candidates.select("id", "wanted", "weight")))
    hits = every.total(np.asarray(every.right, float))
    useful = (hits > 0) & (hits < every.total(np.ones(len(hits))))
    return every.where(useful), useful


def _sample(labels: pl.DataFrame, prior: Unsupervised) -> pl.DataFrame:
    """Weights are learned from a sample that favours reviewed and corpus words. Counts use all."""
    if len(labels) <= _MOST_TRAINED:
        return labels
    in_corpus = np.array([word in prior.counts for word in labels["word"]])
    priority = (1 + 20 * in_corpus) * (1 + 1e6 * labels["reviewed"].to_numpy())
    keys = np.random.default_rng(0).random(len(labels)) / priority
    return labels[np.sort(np.argsort(keys)[:_SAMPLED])]


def agrees(candidates: pl.DataFrame, labels: pl.DataFrame, *, forms: bool = True) -> pl.Series:
    """Whether each candidate fits all that its word's label says, or without `forms` its split."""
    wanted = labels.select("id", "root", "open", "partial", split="segments", forms="canonical")
    both = candidates.select(_PATH).join(wanted, on="id", how="left", maintain_order="left")
    segments, canonical = pl.col("segments"), pl.col("canonical")
    checks = [segments == pl.col("split")]
    if forms:
        checks += [
            canonical == pl.col("forms"),
            canonical.str.extract("^([^ ]+)") == pl.col("root"),
        ]
    exact = pl.all_horizontal(check.fill_null(True) for check in checks)
    ending = pl.col("split").str.extract("( .*)").fill_null("")
    fits = both.select(pl.when("open").then(segments.str.ends_with(ending)).otherwise(exact))
    stated = pl.col("forms") if forms else pl.lit(None)
    partial = both.filter("partial").select(segments, canonical, "split", stated)
    refined = pl.Series([_refines(*row) for row in partial.iter_rows()], dtype=pl.Boolean)
    return fits.to_series().scatter(both["partial"].arg_true(), refined)


def _refines(segments: str, canonical: str, split: str, forms: str | None) -> bool:
    """Whether a path has every cut of a partial label, and its form for each piece left whole."""

    def spans(surfaces: str, forms: str) -> dict[tuple[int, int], str]:
        edges = accumulate(map(len, surfaces.split(" ")), initial=0)
        return dict(zip(pairwise(edges), forms.split(" "), strict=True))

    morphs, pieces = spans(segments, canonical), spans(split, forms or split)
    return {end for _, end in pieces} <= {end for _, end in morphs} and (
        forms is None or all(morphs.get(span, form) == form for span, form in pieces.items())
    )
