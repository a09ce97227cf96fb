"""Scoring predicted analyses against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from morphgold.evaluate.statistics import BINS, RESAMPLES, calibration_error, ratio_interval
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.metrics import boundary_overlap, morph_distance, morph_overlap
from morphgold.morphology.notation import display
from morphgold.morphology.script import akshara_edges
from morphgold.version import __version__

_ERRORS_SHOWN = 15
_SCORES = {"metric": pl.String} | dict.fromkeys(("value", "low", "high"), pl.Float64)
_ERRORS = {"count": pl.Int64} | dict.fromkeys(("gold", "predicted", "example"), pl.String)


@dataclass(frozen=True)
class Report:
    scores: pl.DataFrame
    """`metric, value, low, high, words`, with 95% intervals."""
    errors: pl.DataFrame
    """The commonest differences, each with an example."""
    signature: str
    missing: int
    """Gold words without a prediction. They count as left whole."""
    learned: int = 0
    """Gold words that were not scored, because the model had learned from them."""

    def __getitem__(self, metric: str) -> float:
        return float(self.scores.filter(metric=metric)["value"].item())


class _Pair(NamedTuple):
    """Gold and predicted morphs in the same terms."""

    gold: Sequence[str]
    predicted: Sequence[str]


def _morphs(gold: Analysis, guess: Analysis) -> _Pair | None:
    """Canonical forms, unless the gold has only surfaces."""
    if gold.canonical:
        return _Pair(gold.canonical, guess.canonical or guess.segments or (guess.word,))
    return _Pair(gold.segments, guess.segments or (guess.word,)) if gold.segments else None


def _answer(gold: Analysis, guess: Analysis, depth: Depth) -> _Pair | None:
    """What has to be right for the word to count, and what a confidence is about."""
    if depth is Depth.INFLECTION and gold.segments:
        return _Pair(gold.segments, guess.segments or (guess.word,))
    return _morphs(gold, guess)


def _closest(golds: Sequence[Analysis], guess: Analysis, depth: Depth) -> Analysis:
    """A word may have several right analyses."""

    def distance(gold: Analysis) -> tuple[bool, int, bool]:
        pair = _answer(gold, guess, depth)
        return pair is None, morph_distance(*pair) if pair else 0, gold.roots != guess.roots

    return min(golds, key=distance)


def _counts(gold: Analysis, guess: Analysis, depth: Depth) -> Iterator[tuple[str, int, int]]:
    """One word's share of the numerator and of the denominator of each metric."""
    if gold.boundaries is not None:
        cuts, edges = guess.boundaries or (), akshara_edges(gold.word)
        shared, predicted, wanted = boundary_overlap(cuts, gold.boundaries)
        yield "boundary_f1", 2 * shared, predicted + wanted
        yield "boundary_precision", shared, predicted
        yield "boundary_recall", shared, wanted
        outer = boundary_overlap(edges.intersection(cuts), edges.intersection(gold.boundaries))
        yield "akshara_boundary_f1", 2 * outer.shared, outer.predicted + outer.gold
    if pair := _morphs(gold, guess):
        shared, predicted, wanted = morph_overlap(pair.predicted, pair.gold)
        yield "morph_f1", 2 * shared, predicted + wanted
        yield "edit_distance", morph_distance(*pair), 1
    if answer := _answer(gold, guess, depth):
        yield "word_accuracy", answer.gold == answer.predicted, 1
    if gold.roots:
        yield "root_accuracy", gold.roots == guess.roots, 1


def _difference(pair: _Pair) -> tuple[str, str]:
    """The morphs in which they differ. A stem is an ellipsis, so that like errors add up."""

    def shape(morphs: Sequence[str], other: Sequence[str]) -> str:
        rest = [morph for morph in morphs[1:] if morph not in other[1:]]
        return "|".join(["…", *rest]) if rest or len(morphs) > 1 else "whole"

    return shape(pair.gold, pair.predicted), shape(pair.predicted, pair.gold)


def score(gold: pl.DataFrame, predicted: pl.DataFrame, depth: Depth) -> Report:
    """Both frames are at `depth`. `predicted` has a row a word, and a `confidence` or null."""
    golds: dict[str, list[Analysis]] = defaultdict(list)
    for analysis in frames.analyses(gold):
        golds[analysis.word].append(analysis)
    guesses = {analysis.word: analysis for analysis in frames.analyses(predicted)}
    confidence = dict(predicted.select("word", "confidence").drop_nulls().iter_rows())
    counts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    calibration, errors = [], Counter[tuple[str, str]]()
    examples: dict[tuple[str, str], str] = {}
    for word in sorted(golds):
        guess = guesses.get(word) or Analysis.whole(word, depth)
        truth = _closest(golds[word], guess, depth)
        for metric, numerator, denominator in _counts(truth, guess, depth):
            counts[metric].append((numerator, denominator))
        if pair := _answer(truth, guess, depth):
            if word in confidence:
                calibration.append((confidence[word], pair.gold == pair.predicted))
            if pair.gold != pair.predicted:
                errors[_difference(pair)] += 1
                examples.setdefault(_difference(pair), f"{display(truth)}, not {display(guess)}")
    # A gold that names no roots still implies one for each unsplit word. That measures nothing.
    if not any(a.roots and len(a.morphs) != 1 for analyses in golds.values() for a in analyses):
        counts.pop("root_accuracy", None)
    if counts["akshara_boundary_f1"] == counts["boundary_f1"]:
        counts.pop("akshara_boundary_f1")

    common = [(n, *kind, examples[kind]) for kind, n in errors.most_common(_ERRORS_SHOWN)]
    scored = gold.select("word", "segments", "canonical", "roles", "functions", "depth", "root")
    signature = (
        f"depth:{depth}|gold:{frames.frame_digest(scored)[:12]}"
        f"|words:{len(golds)}|resamples:{RESAMPLES}|bins:{BINS}|version:{__version__}"
    )
    scores = _scores(counts, calibration)
    return Report(
        scores, pl.DataFrame(common, _ERRORS, orient="row"), signature, len(golds.keys() - guesses)
    )


def _scores(
    counts: Mapping[str, list[tuple[int, int]]], calibration: list[tuple[float, bool]]
) -> pl.DataFrame:
    rows: list[tuple[object, ...]] = [
        (metric, *ratio_interval(*zip(*shares, strict=True)), len(shares))
        for metric, shares in counts.items()
        if any(denominator for _, denominator in shares)
    ]
    if calibration:
        error = calibration_error(*zip(*calibration, strict=True))
        rows.append(("calibration_error", error, None, None, len(calibration)))
    return pl.DataFrame(rows, _SCORES | {"words": pl.Int64}, orient="row")
