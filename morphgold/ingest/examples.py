"""Choosing example sentences for the words of a corpus."""

from collections.abc import Iterable, Iterator

import polars as pl

from morphgold.ingest.indic import split_sentences
from morphgold.morphology.script import WORD

PER_WORD = 2
_LONGEST = 240


def choose_examples(
    blocks: Iterable[str], words: pl.Series, lang: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`sentence, text` and `word, sentence`: the first sentences that hold each word."""
    wanted = pl.DataFrame({"word": words}).with_columns(missing=PER_WORD)
    found = [pl.DataFrame(schema={"word": pl.String, "text": pl.String})]
    for block in blocks:
        if wanted.is_empty():
            break
        # Cutting sentences is slow, so only the lines that have something to give are cut.
        lines = _first_holders(block.replace("\0", " ").split("\n"), wanted)["text"]
        cut = [s for line in lines.unique(maintain_order=True) for s in _sentences(line, lang)]
        found.append(_first_holders(cut, wanted))
        gained = found[-1].group_by("word").len()
        wanted = (
            wanted.join(gained, on="word", how="left")
            .select("word", pl.col("missing") - pl.col("len").fill_null(0))
            .filter(pl.col("missing") > 0)
        )
    pairs = pl.concat(found).unique(maintain_order=True)
    sentences = pairs.select("text").unique(maintain_order=True).with_row_index("sentence")
    return sentences, pairs.join(sentences, on="text").drop("text")


def _first_holders(texts: list[str], wanted: pl.DataFrame) -> pl.DataFrame:
    frame = pl.DataFrame({"text": texts}, schema={"text": pl.String}).unique(maintain_order=True)
    frame = frame.with_columns(pl.col("text").str.normalize("NFC")).with_row_index("n")
    held = frame.select("n", word=pl.col("text").str.extract_all(WORD)).explode("word")
    held = held.join(wanted, on="word", maintain_order="left").unique(maintain_order=True)
    held = held.filter(pl.int_range(pl.len()).over("word") < pl.col("missing"))
    return held.join(frame, on="n", maintain_order="left").select("word", "text")


def _sentences(line: str, lang: str) -> Iterator[str]:
    """Sentences of at least two words. Text without punctuation is cut at spaces."""
    for sentence in split_sentences(" ".join(line.split()), lang):
        start = 0
        while start < len(sentence):
            end = start + _LONGEST
            if end < len(sentence) and (space := sentence.rfind(" ", start, end)) > start:
                end = space + 1
            if " " in (piece := sentence[start:end].strip()):
                yield piece
            start = end
