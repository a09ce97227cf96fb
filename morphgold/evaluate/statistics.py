"""Intervals and calibration."""

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000
BINS = 10


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike) -> tuple[float, float, float]:
    """A ratio of sums over items, and its 95% percentile bootstrap interval."""
    pairs = np.column_stack((numerators, denominators)).astype(float)
    # Items with the same counts are interchangeable, so a resample only needs how many of each.
    kinds, sizes = np.unique(pairs, axis=0, return_counts=True)
    sums = np.random.default_rng(0).multinomial(len(pairs), sizes / len(pairs), RESAMPLES) @ kinds
    sums = sums[sums[:, 1] > 0]
    low, high = np.quantile(sums[:, 0] / sums[:, 1], (0.025, 0.975))
    return float(pairs[:, 0].sum() / pairs[:, 1].sum()), float(low), float(high)


def calibration_error(confidences: ArrayLike, right: ArrayLike) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    stated = np.asarray(confidences, float)
    bins = np.minimum((stated * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, stated - np.asarray(right, float))).sum() / len(stated))
