"""The learned segmenter at one depth: the tagger and the rules propose, and LightGBM ranks."""

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold import progress
from morphgold.decompose import calibration
from morphgold.decompose.archive import Parts
from morphgold.decompose.features import Features
from morphgold.decompose.kernels.crf import Doubles
from morphgold.decompose.paths import FEW, TAGS, answer, pooled
from morphgold.decompose.respelling import find_respellings, with_respellings
from morphgold.decompose.softmax import Groups, boost, fit_linear
from morphgold.decompose.tagger import Tagger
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
_BOUNDS = [(0.0, 2.0), (0.0, 2.0), (0.0, 3.0), (-8.0, 0.0), (0.0, 5.0)]
_DOUBTFUL = 500  # With fewer labels, learning has to show that it helps.
_PARTS = 3
_PATH = ["id", "segments", "canonical"]


class Ranker:
    def __init__(self, labels: pl.DataFrame, prior: Unsupervised, depth: Depth) -> None:
        self.labels = labels
        self.depth = depth
        self._prior = prior
        self._tagger = Tagger(labels, prior, depth)
        self._features = Features(labels, prior)
        self._respellings = find_respellings(labels) if depth is Depth.INFLECTION else []
        self._mixture = np.array(_TRUST)
        self._booster: lightgbm.Booster | None = None
        self._calibration = calibration.UNCHANGED

    def train(self) -> pl.DataFrame:
        """Returns each label's candidates as ranked by models that had not seen it."""
        sample = _sample(self.labels, self._prior)
        candidates = self._candidates(sample, self._tagger.train(sample))
        candidates = candidates.with_columns(right=agrees(candidates, sample))
        # Where no candidate has the right forms, those with the right split still teach.
        split = agrees(candidates, sample, forms=False)
        wanted = pl.when(pl.col("right").any().over("id")).then("right").otherwise(split)
        every = Groups(*(c.to_numpy() for c in candidates.select("id", wanted, "weight")))
        # A word teaches the ranker only if it has a right candidate and a wrong one.
        hits = every.total(np.asarray(every.right, float))
        useful = (hits > 0) & (hits < every.total(np.ones(len(hits))))
        stages = self._stages(candidates)
        if useful.any():
            self._mixture = fit_linear(stages[useful], every.where(useful), _TRUST, _BOUNDS)
        scores = stages @ self._mixture
        if len(sample) >= FEW:
            scores = self._boost(candidates, scores, every, useful)
            ranked = self._ranked(candidates, scores)
            self._calibration = calibration.fit(ranked, sample, answer(self.depth))
        if len(sample) < _DOUBTFUL and not self._beats_rules(candidates, scores, stages @ _TRUST):
            self._mixture, self._booster = np.array(_TRUST), None
            self._calibration, scores = calibration.UNCHANGED, stages @ _TRUST
        return self._ranked(candidates, scores)

    def _beats_rules(self, candidates: pl.DataFrame, learned: Doubles, rules: Doubles) -> bool:
        """A sign test on held-out labels, which keeps a few labels from making things worse.

        A few corrections do not count: they are the words where the rules failed, not a sample.
        """
        if not self._prior.given_pack.paradigms and not self._prior.counts:
            return True
        judges = self.labels if len(self.labels) >= FEW else self.labels.filter(~pl.col("reviewed"))
        right = [
            self._ranked(candidates, scores)
            .filter(rank=0)
            .join(judges, on="id", how="semi")
            .sort("id")["right"]
            for scores in (learned, rules)
        ]
        wins, losses = int((right[0] > right[1]).sum()), int((right[0] < right[1]).sum())
        return bool(wins - losses > 2.5 * np.sqrt(wins + losses))

    def _boost(
        self, candidates: pl.DataFrame, start: Doubles, every: Groups, useful: NDArray[np.bool_]
    ) -> Doubles:
        """Cross-validation picks the number of trees, and no word's score has seen its label."""
        matrix = self._features.matrix(candidates)
        part = candidates["id"].to_numpy() % _PARTS
        staged = np.tile(start, (len(_ROUNDS), 1))
        if len(np.unique(part[useful])) < _PARTS or useful.sum() < 2 * FEW:
            return start
        with progress.bar("Training the ranker", _PARTS + 1) as advance:
            for held in range(_PARTS):
                rows, out = useful & (part != held), part == held
                booster = boost(matrix[rows], start[rows], every.where(rows), _ROUNDS[-1])
                for stage in range(1, len(_ROUNDS)):
                    first, count = _ROUNDS[stage - 1], _ROUNDS[stage] - _ROUNDS[stage - 1]
                    staged[stage:, out] += booster.predict(matrix[out], first, count)
                advance(1)
            judged = every.where(useful)
            best = int(np.argmin([judged.loss(scores[useful]) for scores in staged]))
            if best:
                self._booster = boost(matrix[useful], start[useful], judged, _ROUNDS[best])
        scores: Doubles = staged[best]
        return scores

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        """`id, rank, segments, canonical, confidence`, and the rules' roles where they proposed."""
        candidates = self._candidates(queries, self._tagger.propose(queries))
        scores = self._stages(candidates) @ self._mixture
        if self._booster is not None:
            scores += self._booster.predict(self._features.matrix(candidates))
        return self._ranked(candidates, scores)

    def _candidates(self, queries: pl.DataFrame, tagged: pl.DataFrame) -> pl.DataFrame:
        outgrown = self.depth is Depth.FULL and len(self.labels) > _OUTGROWN
        ruled = self._prior.propose(queries.clear() if outgrown else queries, self.depth)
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

    def _ranked(self, candidates: pl.DataFrame, scores: Doubles) -> pl.DataFrame:
        p = Groups(candidates["id"].to_numpy()).softmax(scores)
        kept = [c for c in (*_PATH, *TAGS, "right") if c in candidates.columns]
        paths = candidates.select(*kept, p=p)
        if "right" in kept:
            paths = paths.with_columns(support=(pl.col("p") * pl.col("right")).sum().over("id"))
        return calibration.apply(self._calibration, pooled(paths, answer(self.depth)))

    def parts(self) -> Parts:
        used = np.flatnonzero(self._tagger.weights).astype(np.int32)
        return {
            "labels": self.labels,
            "features": used,
            "weights": self._tagger.weights[used],
            "mixture": self._mixture,
            "calibration": self._calibration,
            "trees": self._booster and self._booster.model_to_string(),
        }

    @classmethod
    def from_parts(cls, parts: Parts, prior: Unsupervised, depth: Depth) -> "Ranker":
        ranker = cls(parts["labels"], prior, depth)
        ranker._tagger.weights[parts["features"]] = parts["weights"]
        ranker._mixture, ranker._calibration = parts["mixture"], parts["calibration"]
        ranker._booster = parts["trees"] and lightgbm.Booster(model_str=parts["trees"])
        return ranker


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
    wanted = labels.select("id", "root", "open", split="segments", forms="canonical")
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
    return both.select(
        pl.when("open").then(segments.str.ends_with(ending)).otherwise(exact)
    ).to_series()
