"""Ranking each word's candidates by a softmax, where any of several candidates may be right.

SciPy and LightGBM are imported late: only training needs them, and they take seconds to load.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphgold.decompose.kernels.crf import Doubles

PARAMETERS = {
    "learning_rate": 0.09,
    "num_leaves": 24,
    "min_data_in_leaf": 30,
    "lambda_l2": 10.0,
    "feature_fraction": 0.35,
    "max_bin": 63,
    "metric": "none",
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_PLENTY = 100_000  # candidates
_WITH_PLENTY = {
    "learning_rate": 0.11,
    "num_leaves": 64,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.2,
}


@dataclass(frozen=True)
class Groups:
    """Candidates, with those of one word in a run."""

    word: NDArray[Any]
    right: NDArray[np.bool_] | None = None
    weight: Doubles | None = None

    @cached_property
    def _runs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        begins = np.diff(self.word, prepend=-1) != 0
        return np.flatnonzero(begins), np.cumsum(begins) - 1

    def total(self, values: Doubles) -> Doubles:
        """For each candidate, the sum over its word."""
        starts, run = self._runs
        return np.add.reduceat(values, starts)[run]

    def softmax(self, scores: Doubles) -> Doubles:
        starts, run = self._runs
        raised: Doubles = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[run], -50))
        return raised / self.total(raised)

    def loss(self, scores: Doubles) -> float:
        """The negative log of the probability of the right candidates, summed over words."""
        assert self.right is not None and self.weight is not None
        losses = -self.weight * np.log(self.total(self.softmax(scores) * self.right))
        return float(losses[self._runs[0]].sum())

    def gradients(self, scores: Doubles) -> tuple[Doubles, Doubles]:
        assert self.right is not None and self.weight is not None
        p = self.softmax(scores)
        wanted = p * self.right / self.total(p * self.right)
        return self.weight * (p - wanted), self.weight * np.maximum(p * (1 - p), 1e-4)

    def where(self, kept: NDArray[np.bool_]) -> "Groups":
        assert self.right is not None and self.weight is not None
        return Groups(self.word[kept], self.right[kept], self.weight[kept])


def fit_linear(
    columns: Doubles, groups: Groups, prior: Doubles, bounds: Sequence[tuple[float, float]]
) -> Doubles:
    """Weights for a few columns of scores, which stay near `prior` while the words are few."""
    from scipy.optimize import minimize

    def objective(weights: Doubles) -> tuple[float, Doubles]:
        scores, away = columns @ weights, weights - prior
        loss = groups.loss(scores) + 2 * float(away @ away)
        return loss, groups.gradients(scores)[0] @ columns + 4 * away

    fitted: Doubles = minimize(objective, prior, jac=True, bounds=bounds).x
    return fitted


def boost(features: NDArray[np.float32], start: Doubles, groups: Groups, rounds: int) -> str:
    """Trees whose sum corrects the scores in `start`, in LightGBM's text format."""
    import lightgbm

    def objective(scores: Doubles, _data: object) -> tuple[Doubles, Doubles]:
        return groups.gradients(start + scores)

    data = lightgbm.Dataset(features, np.zeros(len(features)))
    parameters = PARAMETERS | (_WITH_PLENTY if len(features) > _PLENTY else {})
    return lightgbm.train({**parameters, "objective": objective}, data, rounds).model_to_string()
