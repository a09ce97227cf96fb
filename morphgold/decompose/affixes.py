"""Mining affixes from a vocabulary, for what no language pack lists."""

import polars as pl

from morphgold.morphology.pack import Pack, Paradigm

_LONGEST = 6
_SHORTEST_STEM = 4
_MOST = 40


def mine_suffixes(words: pl.Series, most: int = _MOST) -> list[str]:
    """The endings that most often alternate with another ending, or with none, on one stem.

    A true ending has its stems to itself: `ng` follows `i` nearly always, `ing` follows anything.
    """
    word = pl.col("word")
    vocabulary = pl.DataFrame({"word": words})
    cuts = pl.concat(
        vocabulary.filter(word.str.len_chars() >= _SHORTEST_STEM + n).select(
            stem=word.str.head(word.str.len_chars() - n), suffix=word.str.tail(n)
        )
        for n in range(_LONGEST + 1)
    )
    branches = pl.col("suffix").str.head(1).n_unique().over("stem")
    cuts = cuts.with_columns(shared=branches > 1).filter(pl.col("suffix") != "")
    before = pl.col("stem").str.tail(1)
    suffixes = cuts.group_by("suffix").agg(
        stems=pl.col("shared").sum(),
        reliability=pl.col("shared").mean(),
        sameness=before.unique_counts().max() / pl.len(),
    )
    suffixes = suffixes.filter(
        pl.col("stems") >= 3, pl.col("reliability") > 0.5, pl.col("sameness") < 0.6
    )
    worth = pl.col("stems") * pl.col("reliability") ** 2
    return suffixes.sort(worth, "suffix", descending=[True, False])["suffix"].head(most).to_list()


def mine_prefixes(words: pl.Series, most: int = _MOST // 2) -> list[str]:
    """The beginnings that most often leave a word of the vocabulary when they are taken off."""
    word = pl.col("word")
    vocabulary = pl.DataFrame({"word": words})
    cuts = pl.concat(
        vocabulary.filter(word.str.len_chars() > _SHORTEST_STEM + n).select(
            prefix=word.str.head(n), free=word.str.slice(n).is_in(words.implode())
        )
        for n in range(2, _LONGEST + 1)
    )
    prefixes = cuts.group_by("prefix").agg(stems=pl.col("free").sum(), share=pl.col("free").mean())
    prefixes = prefixes.filter(pl.col("stems") >= max(3, len(words) / 2000), pl.col("share") > 0.3)
    return prefixes.sort("stems", "prefix", descending=[True, False])["prefix"].head(most).to_list()


def completed(pack: Pack, words: pl.Series) -> Pack:
    """The pack, with mined affixes in the place of each inventory that it lacks."""
    fields = pack.model_dump()
    if not pack.paradigms:
        forms = " ".join(["-", *(f"|{suffix}" for suffix in mine_suffixes(words))])
        fields["paradigms"] = [Paradigm(name="mined", stem="...", forms=forms)]
    if not pack.prefixes:
        fields["prefixes"] = " ".join(mine_prefixes(words))
    return Pack.model_validate(fields)
