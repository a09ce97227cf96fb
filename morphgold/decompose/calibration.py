"""Making a confidence mean what it says."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Line = NDArray[np.float64]
"""The slope and intercept of Platt scaling, in log odds."""

UNCHANGED = np.array([1.0, 0.0])
_EDGE = 1e-4
_USUAL, _USUAL_WORTH = np.array([1.0, -0.2]), 200


def _logit(p: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(p / (1 - p))


def fit(ranked: pl.DataFrame, labels: pl.DataFrame, answer: str) -> Line:
    """From held-out first answers. It also allows for a truth that was never proposed."""
    from scipy.optimize import minimize

    truth = labels.filter(~pl.col("open")).drop_nulls("segments")
    wanted = truth.select("id", wanted=pl.coalesce(answer, "segments"))
    first = ranked.filter(rank=0).join(wanted, on="id", maintain_order="left")
    odds = _logit(first["confidence"].to_numpy().clip(_EDGE, 1 - _EDGE))
    sign = np.where((first[answer] == first["wanted"]).to_numpy(), 1, -1)

    def loss(line: Line) -> float:
        misfit = np.logaddexp(0, -sign * (line[0] * odds + line[1])).sum()
        return float(misfit + 2 * ((line - UNCHANGED) ** 2).sum())

    line: Line = minimize(loss, UNCHANGED, bounds=[(0.1, 3), (-3, 3)]).x
    return line


def tempered(line: Line, labels: int) -> Line:
    """A line from few labels is mostly chance, so it is drawn to that of other cold starts."""
    drawn: Line = (labels * line + _USUAL_WORTH * _USUAL) / (labels + _USUAL_WORTH)
    return drawn


def apply(line: Line, ranked: pl.DataFrame) -> pl.DataFrame:
    """Scale each first answer. The others share what is left, and never pass it."""
    first = pl.col("confidence").first().over("id").clip(_EDGE, 1 - _EDGE)
    top = ranked.select(first).to_series().to_numpy()
    scaled = 1 / (1 + np.exp(-line[0] * _logit(top) - line[1]))
    others = ranked["confidence"].to_numpy() * np.minimum(1, (1 - scaled) / (1 - top))
    is_first = ranked["rank"].to_numpy() == 0
    return ranked.with_columns(confidence=np.where(is_first, scaled, np.minimum(others, scaled)))
