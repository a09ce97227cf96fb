"""Bits per byte and perplexity on running text, and LAMBADA's last words."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from morphgold.evaluate.lm import data
from morphgold.evaluate.lm.scoring import LanguageModel
from morphgold.evaluate.statistics import Score, ratio_score
from morphgold.ingest.streams import Stream


class TextSet(NamedTuple):
    pattern: str
    stream: Stream | None
    column: str = "text"
    between: str | None = None
    """What joins the Hub's rows, if they are the lines of one document."""


SETS = {
    "ptb": TextSet(
        "ptb*test*",
        Stream("ptb-text-only/ptb_text_only", "default", "test", "refs/convert/parquet"),
        "sentence",
        "\n",
    ),
    "wikitext": TextSet(
        "wiki*test*", Stream("Salesforce/wikitext", "wikitext-103-raw-v1", "test"), between=""
    ),
    "webtext": TextSet("webtext*test*", None),
    "lambada": TextSet("lambada*test*", Stream("EleutherAI/lambada_openai", "default", "test")),
}


def documents(name: str, folder: Path | None) -> list[str]:
    text_set = SETS[name]
    if folder is None:
        rows = [text for (text,) in data.from_hub(text_set.stream, name, text_set.column)]
        return rows if text_set.between is None else [text_set.between.join(rows)]
    path = data.find(folder, text_set.pattern)
    return (
        [text for (text,) in data.records(path, "text")]
        if ".jsonl" in path.suffixes
        else [data.read_text(path)]
    )


def _exp(score: Score) -> Score:
    return Score(score.metric, *(math.exp(min(700, value or 0)) for value in score[1:]))


def likelihood(
    model: LanguageModel, name: str, texts: Sequence[str], stride: int | None
) -> Iterator[Score]:
    windows = model.windows(texts, stride)
    yield ratio_score(f"{name}_bits_per_byte", [(w.nats / math.log(2), w.size) for w in windows])
    yield _exp(ratio_score(f"{name}_perplexity", [(w.nats, w.tokens) for w in windows]))


def last_words(model: LanguageModel, passages: Sequence[str]) -> Iterator[Score]:
    """A word is right if all its tokens are the likeliest. By last token, the rest is given."""
    parts = (passage.rpartition(" ") for passage in passages)
    judged = model.continuations([(before, f" {word}") for before, _, word in parts])
    groups = {
        "": judged,
        "_intact": [word for word in judged if len(word.greedy) == 1],
        "_fragmented": [word for word in judged if len(word.greedy) > 1],
    }
    for suffix, group in groups.items():
        if group:
            yield ratio_score(
                f"lambada_word_accuracy{suffix}", [(all(word.greedy), 1) for word in group]
            )
        if group and suffix != "_intact":  # There the two are the same.
            yield ratio_score(
                f"lambada_last_token_accuracy{suffix}", [(word.greedy[-1], 1) for word in group]
            )
    yield ratio_score("lambada_share_fragmented", [(len(word.greedy) > 1, 1) for word in judged])
    yield _exp(
        ratio_score(
            "lambada_word_perplexity", [(-sum(word.log_probabilities), 1) for word in judged]
        )
    )
