"""SuTRA (Rathore et al. 2026): BPE over aksharas that avoids merging across morph boundaries."""

from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold import progress
from morphgold.morphology.script import AKSHARA, nukta_spellings
from morphgold.tokenizers.base import RESERVED, check_vocab_size
from morphgold.tokenizers.boundaries import boundary_offsets
from morphgold.tokenizers.defaults import GAMMA, SCHEDULE, Schedule
from morphgold.tokenizers.merges import MergeLearner
from morphgold.tokenizers.plain import PlainTokenizer, bpe_model, specification
from morphgold.tokenizers.units import Merge, Units

_MOST_PRETOKENS = 1_000_000
_RAREST_UNIT = 1e-6  # of all occurrences
_MOST_SPELLINGS = 8
_BATCHES = 24


def annealed(
    start: float, schedule: Schedule, progress: NDArray[np.float64]
) -> NDArray[np.float64]:
    """γ as progress goes from 0 to 1. The exponential schedule ends at a hundredth of `start`."""
    return start * (1 - progress if schedule == "linear" else 0.01**progress)


def train_sutra(
    pretokens: pl.DataFrame,
    boundaries: pl.DataFrame | None,
    vocab_size: int,
    *,
    gamma: float = GAMMA,
    schedule: Schedule = SCHEDULE,
) -> PlainTokenizer:
    """Train on `pretoken, count` and `word, boundaries`, all in NFC.

    The vocabulary is smaller than `vocab_size` only if the text runs out of pairs to merge.
    """
    check_vocab_size(vocab_size)
    pretokens = pretokens.sort("count", "pretoken", descending=[True, False]).head(_MOST_PRETOKENS)
    pretokens = pretokens.with_row_index("row")
    occurrences = pretokens.select(
        "row", "count", akshara=pl.col("pretoken").str.extract_all(AKSHARA)
    )
    occurrences = occurrences.explode("akshara")
    totals = occurrences.group_by("akshara").agg(pl.col("count").sum())
    totals = totals.sort("count", "akshara", descending=[True, False])
    common = totals.filter(
        pl.col("count") >= _RAREST_UNIT * pl.col("count").sum(),
        pl.col("akshara").str.len_chars() <= 12,
    )
    # Digits and punctuation come even if the corpus is a word list, which has none.
    wanted = [*common["akshara"], *map(chr, range(0x20, 0x7F)), "\n"]
    units = Units(wanted, room=(vocab_size - len(RESERVED)) // 2)

    forbidden = boundary_offsets(pretokens, boundaries).select("row", "offset", forbidden=True)
    learner = _learner(occurrences, totals["akshara"], units, forbidden)
    vocabulary = dict.fromkeys((*RESERVED, *units.tokens))
    merges = list(units.merges)
    spelled = list(units.tokens)
    first, room = len(vocabulary), vocab_size - len(vocabulary)
    with progress.bar("Learning merges", room) as advance:
        while (done := len(vocabulary) - first) < room:
            steps = np.arange(done, min(room, done + max(64, room // _BATCHES)))
            learned = learner.learn(annealed(gamma, schedule, steps / max(room - 1, 1)))
            if not learned:
                break
            for left, right in learned:
                spelled.append(spelled[left] + spelled[right])
                merges += _admit((spelled[left], spelled[right]), vocabulary, vocab_size)
            advance(len(vocabulary) - first - done)
    return PlainTokenizer("sutra", specification(bpe_model(list(vocabulary), merges)))


def _admit(merge: Merge, vocabulary: dict[str, None], vocab_size: int) -> list[Merge]:
    """Add a merge in every spelling of nukta, or not at all, so that all are cut alike.

    A tokenizer that gives back its input cannot normalise it, so each spelling needs its own token.
    """
    if merge[0] not in vocabulary or merge[1] not in vocabulary:
        return []
    spellings = product(nukta_spellings(merge[0]), nukta_spellings(merge[1]))
    merges = [(a, b) for a, b in spellings if a in vocabulary and b in vocabulary]
    if len(merges) > min(_MOST_SPELLINGS, vocab_size - len(vocabulary)):
        return []
    vocabulary.update(dict.fromkeys(a + b for a, b in merges))
    return merges


def _learner(
    occurrences: pl.DataFrame, aksharas: pl.Series, units: Units, forbidden: pl.DataFrame
) -> MergeLearner:
    number = {unit: n for n, unit in enumerate(units.tokens)}
    parts = pl.DataFrame(
        [(a, number.get(part), len(part)) for a in aksharas for part in units.cut(a)],
        schema={"akshara": pl.String, "token": pl.Int32, "length": pl.Int64},
        orient="row",
    )
    text = occurrences.join(parts, on="akshara", maintain_order="left_right").drop("akshara")
    begins = pl.col("row").ne_missing(pl.col("row").shift())
    before = pl.col("length").cum_sum() - pl.col("length")
    text = text.with_columns(
        offset=before - pl.when(begins).then(before).forward_fill(),
        # A character that is left to bytes merges with nothing, so it parts the word.
        start=begins | pl.col("token").shift().is_null(),
    ).drop_nulls("token")
    text = text.join(forbidden, on=["row", "offset"], how="left", maintain_order="left")
    columns = (text["token"], text["start"], text["count"], text["forbidden"].fill_null(False))
    tokens, starts, weights, across = (column.to_numpy() for column in columns)
    return MergeLearner(tokens, starts, weights, across, max(len(number), 1))
