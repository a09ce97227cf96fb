"""More analyses of a word than a prediction keeps, for a person to choose from."""

from collections.abc import Sequence

import polars as pl

from morphgold.decompose import paths
from morphgold.decompose.assembly import Assembly
from morphgold.decompose.chains.stems import StemSplitter
from morphgold.decompose.predictions import Guess, recased
from morphgold.decompose.segmenter import Segmenter
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.script import lower

MOST_CHOICES = 8
_UNINFLECTED = (
    0.1  # An ending that the ranker is sure of may yet be derivation, or no morph at all.
)


def choices(
    model: Segmenter, words: Sequence[str], labels: pl.DataFrame
) -> dict[str, list[Analysis]]:
    """The model's answer, and then others, each with other boundaries.

    `labels` of depth `inflection` give readings that outweigh the model's own.
    """
    prior, trained = model.prior, model.trained
    asked = paths.queries(words).select("id", "given", "word")
    shallow = labels.filter(pl.col("roles").str.starts_with("r"), depth=Depth.INFLECTION.value)
    vouched = paths.examples(shallow, Depth.INFLECTION).select(
        "given", "segments", canonical=pl.coalesce("canonical", "segments"), confidence=2.0
    )
    readings = [
        vouched.join(asked, on="given"),
        model.readings(words),
        asked.select("id", segments="word", canonical="word", confidence=_UNINFLECTED),
    ]
    every = pl.concat(readings, how="diagonal").select(readings[1].columns)
    stems = StemSplitter(prior.lessons(model.teaching), loose=True)
    others = Assembly(prior.given_pack, trained.roles, trained.depth).guesses(every, stems)
    chosen = {}
    for number, (word, guesses) in enumerate(model.guess(words)):
        distinct: dict[tuple[str | None, ...], Guess] = {}
        for guess in [guesses[0], *sorted(others[number], key=lambda guess: -guess.confidence)]:
            distinct.setdefault(tuple(m.surface for m in guess.morphs), guess)
        is_name = lower(word) not in prior.uncapitalised
        chosen[word] = [recased(word, guess, is_name=is_name) for guess in distinct.values()]
    return {word: analyses[:MOST_CHOICES] for word, analyses in chosen.items()}
