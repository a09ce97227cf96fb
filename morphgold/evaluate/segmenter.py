"""Scoring predicted analyses against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from morphgold.evaluate.bands import BANDS, RUNNING_TEXT, frequencies
from morphgold.evaluate.statistics import BINS, RESAMPLES, calibration_error, ratio_interval
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth, Morph, restored
from morphgold.morphology.metrics import boundary_overlap, morph_distance, morph_overlap
from morphgold.morphology.notation import display, segmented
from morphgold.morphology.script import akshara_edges
from morphgold.version import __version__

_ERRORS_SHOWN = 15
_SCORES = (
    {"metric": pl.String}
    | dict.fromkeys(("value", "low", "high"), pl.Float64)
    | {"words": pl.Int64}
)
_SHARES = {"word": pl.String, "metric": pl.String, "numerator": pl.Int64, "denominator": pl.Int64}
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
    bands: pl.DataFrame = field(default_factory=pl.DataFrame)
    """`band` and the columns of `scores`: by frequency rank, and weighted by `running text`."""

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


def _partial_counts(gold: Analysis, guess: Analysis) -> Iterator[tuple[str, int, int]]:
    if gold.boundaries:
        shared, _, wanted = boundary_overlap(guess.boundaries or (), gold.boundaries)
        yield "boundary_recall", shared, wanted
        yield "word_accuracy", shared == wanted, 1
    if gold.canonical:
        yield "canonical_accuracy", _restores(guess.morphs, gold.canonical), 1


def _restores(morphs: Sequence[Morph], pieces: Sequence[str]) -> bool:
    """Whether each of the pieces is a run of the morphs, in their order."""
    if not morphs or not pieces:
        return not morphs and not pieces
    return any(
        pieces[0] in (restored(morphs[:end]), "".join(morph.form for morph in morphs[:end]))
        and _restores(morphs[end:], pieces[1:])
        for end in range(1, len(morphs) + 1)
    )


def _cut_at(word: str, cuts: Iterable[int]) -> Analysis:
    pieces = [word[start:end] for start, end in pairwise((0, *sorted(cuts), len(word)))]
    return segmented(word, pieces, Depth.FULL)


class _Verdict(NamedTuple):
    truth: Analysis
    counts: list[tuple[str, int, int]]
    answer: _Pair | None


def _judged(
    golds: Sequence[Analysis], guess: Analysis, depth: Depth, optional: Collection[int] | None
) -> _Verdict:
    """A cut at one of the `optional` offsets counts neither for nor against."""
    cuts = set(guess.boundaries or ())
    if depth is Depth.PARTIAL:
        truth = min(golds, key=lambda g: (not g.boundaries, len(set(g.boundaries or ()) - cuts)))
        kept = _cut_at(guess.word, cuts.intersection(truth.boundaries or ()))
        answer = _Pair(truth.segments, kept.segments or ()) if truth.segments else None
        return _Verdict(truth, list(_partial_counts(truth, guess)), answer)
    if optional is not None:
        guess = _cut_at(guess.word, cuts.difference(optional))
    truth = _closest(golds, guess, depth)
    return _Verdict(truth, list(_counts(truth, guess, depth)), _answer(truth, guess, depth))


def score(
    gold: pl.DataFrame, predicted: pl.DataFrame, depth: Depth, corpus: pl.DataFrame
) -> Report:
    """`predicted` has a row a word and a `confidence` or null, and `corpus` is `word, count`.

    Both are at `depth`, but against partial gold the predictions are full. The gold of a sample
    also has the columns `optional` and `frequency_rank`.
    """
    golds: dict[str, list[Analysis]] = defaultdict(list)
    for analysis in frames.analyses(gold):
        golds[analysis.word].append(analysis)
    optional = dict(gold["word", "optional"].iter_rows()) if "optional" in gold else {}
    guesses = {analysis.word: analysis for analysis in frames.analyses(predicted)}
    confidence = dict(predicted.select("word", "confidence").drop_nulls().iter_rows())
    counts: list[tuple[str, str, int, int]] = []
    calibration, errors = [], Counter[tuple[str, str]]()
    examples: dict[tuple[str, str], str] = {}
    for word in sorted(golds):
        guess = guesses.get(word) or Analysis.whole(word, depth)
        truth, its_counts, pair = _judged(golds[word], guess, depth, optional.get(word))
        counts += ((word, metric, int(part), whole) for metric, part, whole in its_counts)
        # A confidence is about the whole split, which partial gold cannot confirm.
        if pair and word in confidence and depth is not Depth.PARTIAL:
            calibration.append((confidence[word], pair.gold == pair.predicted))
        if pair and pair.gold != pair.predicted:
            errors[_difference(pair)] += 1
            examples.setdefault(_difference(pair), f"{display(truth)}, not {display(guess)}")
    shares = pl.DataFrame(counts, _SHARES, orient="row")
    shares = shares.filter(~pl.col("metric").is_in(list(_uninformative(shares, gold))))

    scores = _scores(shares)
    if calibration:
        error = calibration_error(*zip(*calibration, strict=True))
        row = ("calibration_error", error, None, None, len(calibration))
        scores = scores.vstack(pl.DataFrame([row], _SCORES, orient="row"))
    common = [(n, *kind, examples[kind]) for kind, n in errors.most_common(_ERRORS_SHOWN)]
    scored = gold.select("word", "segments", "canonical", "roles", "functions", "depth", "root")
    if optional:
        scored = scored.hstack([gold["optional"].cast(pl.List(pl.String)).list.join(" ")])
    signature = (
        f"depth:{depth}|gold:{frames.frame_digest(scored)[:12]}"
        f"|words:{len(golds)}|resamples:{RESAMPLES}|bins:{BINS}|version:{__version__}"
    )
    return Report(
        scores,
        pl.DataFrame(common, _ERRORS, orient="row"),
        signature,
        len(golds.keys() - guesses),
        bands=_by_band(shares.join(frequencies(gold, corpus), on="word", maintain_order="left")),
    )


def _uninformative(shares: pl.DataFrame, gold: pl.DataFrame) -> Iterator[str]:
    # A gold that names no roots still implies one for each unsplit word. That measures nothing.
    if gold.filter(pl.col("root").is_not_null(), pl.col("roles").str.len_chars() != 1).is_empty():
        yield "root_accuracy"
    outer, every = (shares.filter(metric=name) for name in ("akshara_boundary_f1", "boundary_f1"))
    if outer.drop("metric").equals(every.drop("metric")):
        yield "akshara_boundary_f1"


def _scores(shares: pl.DataFrame) -> pl.DataFrame:
    rows = [
        (metric, *ratio_interval(its["numerator"], its["denominator"]), len(its))
        for (metric,), its in shares.group_by("metric", maintain_order=True)
        if its["denominator"].sum()
    ]
    return pl.DataFrame(rows, _SCORES, orient="row")


def _by_band(shares: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    weighted = shares.filter(weight > 0).with_columns(pl.col("numerator", "denominator") * weight)
    parts = {band: shares.filter(band=band) for band in BANDS} | {RUNNING_TEXT: weighted}
    return pl.concat(
        _scores(part).with_columns(band=pl.lit(band)).select("band", *_SCORES)
        for band, part in parts.items()
    )
