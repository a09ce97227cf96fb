"""What a ranker is given beside its labels and the corpus. It is saved, and so never changes."""

import re
from typing import NamedTuple

import polars as pl

from morphgold.decompose.archive import Parts
from morphgold.decompose.paths import pieces
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.decompose.vowels import find_vowels
from morphgold.morphology.analysis import Depth

_CHANGE = ("surface", "form", "dropped", "added", "fold")
_CHANGES = pl.col("surface") != pl.col("form")
_MOST_ASKED = 3000
_MOST_LISTED = 300_000
_LIST_SIZE = 2e7  # A word list counts as a text of so many words.
_NO_LIST = pl.DataFrame(schema={"word": pl.String, "count": pl.Float32})


class Grounding(NamedTuple):
    """The defaults are those of a ranker of format 1."""

    alternations: pl.DataFrame
    """Morphs that change their spelling, as the rules and the partial labels show them."""
    hasty: bool = False
    """Whether hopeless candidates are dropped early."""
    deep: bool = False
    """Whether the features for full depth are in use."""
    vowels: str = ""
    listed: pl.DataFrame = _NO_LIST
    """Words from outside the corpus, among which a rare word may find its base."""

    @classmethod
    def of(
        cls, labels: pl.DataFrame, prior: Unsupervised, depth: Depth, lang: str | None
    ) -> "Grounding":
        partial = pieces(labels.filter("partial")).select(_CHANGE)
        alternations = pl.concat([_by_rules(labels, prior, depth), partial]).filter(_CHANGES)
        if depth is Depth.INFLECTION:
            return cls(alternations, hasty=True)
        vowels = find_vowels(pl.concat([labels["word"], prior.table["word"].head(_MOST_ASKED)]))
        listed = _word_list(lang) if lang else _NO_LIST
        return cls(alternations, hasty=True, deep=True, vowels=vowels, listed=listed)

    @classmethod
    def from_parts(cls, parts: Parts, prior: Unsupervised, depth: Depth) -> "Grounding":
        if "alternations" in parts:
            return cls(*(parts[name] for name in cls._fields))
        return cls(_by_rules(parts["labels"], prior, depth))

    def vocabulary(self, prior: Unsupervised) -> pl.DataFrame:
        """`word` and `count` in the corpus and the list together, commonest first."""
        if self.listed.is_empty():
            return prior.table
        both = pl.concat([prior.table.select("word", "count"), self.listed], how="vertical_relaxed")
        summed = both.group_by("word", maintain_order=True).sum()
        return summed.sort("count", descending=True, maintain_order=True)


def _word_list(lang: str) -> pl.DataFrame:
    import wordfreq

    # Asked for Marathi, wordfreq would answer with its nearest language, Hindi.
    code = re.split("[-_]", lang)[0]
    shares = wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}
    listed = pl.DataFrame([list(shares), list(shares.values())], _NO_LIST.schema, orient="col")
    listed = listed.filter(pl.col("word").str.contains(r"^[\p{L}\p{M}]+$")).head(_MOST_LISTED)
    return listed.with_columns(pl.col("count") * _LIST_SIZE)


def _by_rules(labels: pl.DataFrame, prior: Unsupervised, depth: Depth) -> pl.DataFrame:
    """The pack's alternations are known from the start, and belong to no fold."""
    some = labels.gather_every(len(labels) // _MOST_ASKED + 1)
    ruled = prior.propose(some, depth).join(
        some.select("id", "word"), on="id", maintain_order="left"
    )
    ruled = ruled.filter(pl.col("rules") > -1).with_columns(fold=pl.lit(0, pl.Int64))
    return pieces(ruled).select(_CHANGE)
