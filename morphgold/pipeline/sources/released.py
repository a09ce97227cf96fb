"""One language of a release, as the rows of a store."""

from typing import Self

import polars as pl

from morphgold.export.release.folder import Contents
from morphgold.export.release.splits import TRAIN
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Reached, Status, Tier

CREDITED = "; by "
"""In the origin of a pulled row, between its source and its reviewer's pseudonym."""

THROUGH = "; through its "
"""After those, for a row that was composed: before how it was reached."""

COMPOSED = (Reached.STEM.value, Reached.MORPHEME.value)

SEGMENTER = "segmenter"
"""The source of a row that a model proposed."""

_FROM_MODEL = (pl.col("source") == SEGMENTER) & (pl.col("tier") == Tier.PREDICTED.value)
_CLAIM = pl.lit(gold.Kind.CLAIM.value)


class ReleasedRows:
    def __init__(self, contents: Contents) -> None:
        self._entries, self._alternatives, self._flagged = contents

    def __len__(self) -> int:
        return len(self._entries)

    def of_splits(self, *splits: str) -> Self:
        """Flagged words have no split, and go with the train split."""
        entries = self._entries.filter(pl.col("split").is_in(splits))
        alternatives = self._alternatives.join(
            entries, on="word", how="semi", maintain_order="left"
        )
        flagged = self._flagged if TRAIN in splits else self._flagged.clear()
        return type(self)(Contents(entries, alternatives, flagged))

    @property
    def claims(self) -> pl.DataFrame:
        parts = [
            self._entries.filter(~_FROM_MODEL).with_columns(rank=0),
            self._alternatives,
            self._flagged.with_columns(rank=0),
        ]
        credit = pl.concat_str("source", "reviewer", separator=CREDITED, ignore_nulls=True)
        composed = pl.when(pl.col("reached").is_in([*COMPOSED, Reached.CASE.value])).then("reached")
        return pl.concat(parts, how="diagonal_relaxed").select(
            *frames.COLUMNS,
            "tier",
            pl.col("rank").cast(pl.Int64),
            "confidence",
            pl.col("status").replace(Status.VALID.value, None),
            kind=_CLAIM,
            origin=pl.concat_str(credit, composed, separator=THROUGH, ignore_nulls=True),
        )

    @property
    def names(self) -> pl.DataFrame:
        """A name that only a model has split is a prediction, and a claim about its status."""
        names = self._entries.filter(_FROM_MODEL, status=Status.NAME.value)
        return names.select("word", "status", "tier", rank=0, kind=_CLAIM)

    @property
    def predictions(self) -> pl.DataFrame:
        confidence = pl.col("confidence").fill_null(0).fill_nan(0).clip(0, 1)
        return self._entries.filter(_FROM_MODEL).select(
            *frames.COLUMNS, confidence, ending_confidence=confidence, rank=pl.lit(0, pl.Int64)
        )

    @property
    def counts(self) -> pl.DataFrame:
        counted = self._entries.filter(pl.col("frequency") > 0).select("word", count="frequency")
        return counted.sort("count", "word", descending=[True, False])
