"""Scoring a translation model on a test set."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from morphgold.errors import MorphgoldError
from morphgold.evaluate.mt import metrics
from morphgold.evaluate.mt.translator import Translator
from morphgold.evaluate.statistics import to_frame
from morphgold.files import digest
from morphgold.ingest.parallel import Pair

log = logging.getLogger(__name__)

COPY = "copying the source"


class Translated(NamedTuple):
    sources: list[str]
    outputs: list[str]
    references: list[str]

    def scores(self, subject: str, test: str, beam: int, comet: str | None = None) -> pl.DataFrame:
        """Beside those of copying the source, which related languages make a strong baseline."""
        data = f"data:{digest(self.sources, self.references)[:12]}|sentences:{len(self.sources)}"
        found = [(subject, *own) for own in metrics.surface_scores(self.outputs, self.references)]
        found += [(subject, *metrics.comet(*self, comet))] if comet else []
        found += [(COPY, *own) for own in metrics.surface_scores(self.sources, self.references)]
        return pl.concat(
            to_frame(
                "mt",
                name,
                [score._replace(metric=f"{test}_{score.metric}")],
                f"{data}|beam:{beam}|{how}",
            )
            for name, score, how in found
        )


def translate(model: str | Path, pairs: Sequence[Pair], beam: int) -> Translated:
    """A pair with either side in the training data is left out."""
    translator = Translator(model)
    seen = translator.has_seen([pair[0] for pair in pairs]) | translator.has_seen(
        [pair[1] for pair in pairs]
    )
    if seen.all():
        raise MorphgoldError("every test sentence is in the training data; hold some out")
    if seen.any():
        first = pairs[int(seen.argmax())][0][:60]
        log.warning(
            "%s test pairs are in the training data, and are left out; the first is %r",
            f"{seen.sum():,}",
            first,
        )
    sources, references = (
        [pair[n] for pair, known in zip(pairs, seen, strict=True) if not known] for n in (0, 1)
    )
    return Translated(sources, translator.translate(sources, beam), references)
