"""The learned segmenter at one depth: the tagger and the rules propose, and LightGBM ranks."""


import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold import progress
from morphgold.decompose import calibration
from morphgold.decompose.archive import Parts
from morphgold.decompose.crf import Doubles
from morphgold.decompose.features import Features
from morphgold.decompose.paths import FEW, answer, pooled
from morphgold.decompose.respelling import find_respellings, with_respellings
from morphgold.decompose.softmax import Groups, boost, fit_linear
from morphgold.decompose.tagger import Tagger
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology.analysis import Depth

_MOST_TRAINED = 55_000
_ROUNDS = (0, 10, 20, 40, 70, 100, 150, 200)
_UNPROPOSED = -9.0
# The weights of the tagger, the rules, a known root and a respelling, before any label.
_TRUST = (0.0, 1.0, 1.0, -2.0)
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
        sample = _sample(self.labels)
        candidates = self._candidates(sample, self._tagger.train(sample))
        candidates = candidates.with_columns(right=agrees(candidates, sample))
        every = Groups(*(candidates[name].to_numpy() for name in ("id", "right", "weight")))
        # A word teaches the ranker only if it has a right candidate and a wrong one.
        hits = every.total(candidates["right"].cast(pl.Float64).to_numpy())
        useful = (hits > 0) & (hits < every.total(np.ones(len(hits))))
        stages, few = self._stages(candidates), len(sample) < FEW
        if useful.any():
            bounds = [(0, len(sample) / FEW), (1, 1), (1, 1)] if few else [(0, 2), (0, 2), (0, 3)]
            self._mixture = fit_linear(
                stages[useful], every.where(useful), _TRUST, [*bounds, (-8, 0)]
            )
        scores = stages @ self._mixture
        if not few:
            scores = self._boost(candidates, scores, every, useful)
            self._calibration = calibration.fit(
                self._ranked(candidates, scores), sample, answer(self.depth)
            )
        return self._ranked(candidates, scores)

    def _boost(
        self, candidates: pl.DataFrame, start: Doubles, every: Groups, useful: NDArray[np.bool_]
    ) -> Doubles:
        """Cross-validation picks the number of trees, and gives scores that saw no own label."""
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
        ruled = self._prior.propose(queries, self.depth)
        both = tagged.join(ruled, on=_PATH, how="full", coalesce=True).sort(_PATH)

        def by_split(column: str) -> pl.Expr:
            return pl.col(column).exp().sum().over("id", "segments").log().clip(_UNPROPOSED)

        both = both.with_columns(tagger_split=by_split("tagger"), rules_split=by_split("rules"))
        floor = pl.col("tagger").min().over("id").clip(None, _UNPROPOSED + 2) - 1
        both = both.with_columns(
            pl.col("tagger").fill_null(floor), pl.col("rules").fill_null(_UNPROPOSED)
        )
        both = with_respellings(both, self._respellings).sort(_PATH)
        about = queries.drop("segments", "canonical", strict=False)
        return both.join(about, on="id", maintain_order="left")

    def _stages(self, candidates: pl.DataFrame) -> Doubles:
        stages = candidates.select(
            "tagger", "rules", self._features.known_root(candidates), pl.col("respelling") > 0
        )
        return stages.cast(pl.Float64).to_numpy()

    def _ranked(self, candidates: pl.DataFrame, scores: Doubles) -> pl.DataFrame:
        p = Groups(candidates["id"].to_numpy()).softmax(scores)
        kept = [c for c in (*_PATH, "roles", "functions", "right") if c in candidates.columns]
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


def _sample(labels: pl.DataFrame) -> pl.DataFrame:
    """Weights are learned from a bounded sample. The counts come from every label."""
    if len(labels) <= _MOST_TRAINED:
        return labels
    keys = np.random.default_rng(0).random(len(labels)) / labels["priority"].to_numpy()
    return labels[np.sort(np.argsort(keys)[:_MOST_TRAINED])]


def agrees(candidates: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """Whether each candidate fits all that its word's label says."""
    wanted = labels.select("id", split="segments", forms="canonical")
    both = candidates.join(wanted, on="id", how="left", maintain_order="left")
    segments, split = pl.col("segments"), pl.col("split")
    ending = split.str.extract("( .*)").fill_null("")
    exact = (
        (split.is_null() | (segments == split))
        & (pl.col("forms").is_null() | (pl.col("canonical") == pl.col("forms")))
        & (
            pl.col("root").is_null()
            | (pl.col("canonical").str.extract("^([^ ]+)") == pl.col("root"))
        )
    )
    return both.select(
        pl.when("open").then(segments.str.ends_with(ending)).otherwise(exact)
    ).to_series()
