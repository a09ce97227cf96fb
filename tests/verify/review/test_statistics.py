import krippendorff
import numpy as np
import polars as pl
import pytest

from morphgold.verify.review.agreement import alpha
from morphgold.verify.review.audit import Stratum, combine, draw, estimate
from morphgold.verify.review.teaching import most_instructive


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_a_peer(seed):
    rng = np.random.default_rng(seed)
    codes = ((rng.random(200) < 0.3) ^ (rng.random((3, 200)) < 0.1)).astype(float)
    codes[rng.random(codes.shape) < 0.3] = np.nan
    units = [[bool(code) for code in unit if not np.isnan(code)] for unit in codes.T]
    assert alpha(units) == pytest.approx(krippendorff.alpha(codes, level_of_measurement="nominal"))


def test_alpha_is_undefined_without_variation():
    assert alpha([[False, False]]) is alpha([]) is None


@pytest.mark.parametrize("size", [20, 100, 400])
@pytest.mark.parametrize(
    "tiers",
    [
        [(500_000, 0.85), (50_000, 0.93), (2_000, 0.99)],
        [(100_000, 0.995), (100_000, 0.98), (450, 1.0)],
        [(600, 0.5), (900, 0.7), (30, 0.9)],
    ],
)
def test_audit_intervals_cover_the_truth(tiers, size):
    rng, runs = np.random.default_rng(size), 1500
    words = [n for n, _ in tiers]
    right = [round(n * accuracy) for n, accuracy in tiers]
    truths = [*(r / n for r, n in zip(right, words, strict=True)), sum(right) / sum(words)]
    covered, widths = np.zeros(len(truths)), []
    for _ in range(runs):
        strata = [
            Stratum(n, min(size, n), rng.hypergeometric(r, n - r, min(size, n)))
            for n, r in zip(words, right, strict=True)
        ]
        estimates = [*map(estimate, strata), combine(strata)]
        covered += [
            low <= truth <= high for (_, low, high), truth in zip(estimates, truths, strict=True)
        ]
        widths.append(estimates[-1][2] - estimates[-1][1])
    assert (covered / runs).min() > 0.94
    assert np.mean(widths) < 2 / np.sqrt(size)


def test_a_tier_that_nobody_judged_leaves_the_whole_set_unknown():
    accuracy, low, high = combine([Stratum(100, 100, 90), Stratum(100, 0, 0)])
    assert (accuracy, low, high) == (None, pytest.approx(0.45), pytest.approx(0.95))


def test_a_draw_mixes_the_tiers():
    entries = pl.DataFrame(
        {"word": list(map(str, range(100))), "tier": ["imported", "predicted"] * 50}
    )
    tiers = [tier for _, tier in draw(entries, 20, seed=0)]
    assert tiers.count("imported") == tiers.count("predicted") == 20
    assert len(set(tiers[:10])) == 2


def test_instructive_words_are_unsure_typical_and_unlike_each_other():
    stems = ("bako", "dimu", "felo", "gani", "hupe", "kiro")
    rows = [(stem + ending, 0.5, 10) for stem in stems for ending in ("xan", "yes")]
    rows += [(f"{stem}zit", 0.99, 1000) for stem in stems] + [("odd", 0.3, 1)]
    pool = pl.DataFrame(rows, ["word", "confidence", "count"], orient="row")
    first, second = most_instructive(pool, [], 2)
    assert {first[-3:], second[-3:]} == {"xan", "yes"}
    assert first[:4] != second[:4]
    assert most_instructive(pool, ["moluxan"], 1)[0].endswith("yes")
