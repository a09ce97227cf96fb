"""`morph` reads the boundaries of corpus words and of labelled ones, and how sure each is."""

from typing import TYPE_CHECKING

from morphgold.morphology.analysis import Tier
from morphgold.tokenizers.kinds.kind import EXTRA_TOKENS, Material, TokenizerKind

if TYPE_CHECKING:
    from polars import DataFrame

    from morphgold.morphology.pack import Pack
    from morphgold.tokenizers.base import Tokenizer


def _gold(entries: "DataFrame", pack: "Pack") -> "DataFrame":
    import polars as pl

    from morphgold.morphology.split_tables import boundaries

    vouched = pl.col("tier") != Tier.PREDICTED.value
    entries = entries.filter((pl.col("count") > 0) | vouched)
    confidence = pl.when(vouched).then(1.0).otherwise(pl.col("confidence").round(1))
    words = entries.drop_nulls("segments").select("word", confidence=confidence, vouched=vouched)
    splits = boundaries(entries, pack)
    return words.join(splits, on="word", how="left", maintain_order="left").fill_null("")


def _train(material: Material, vocab_size: int, extra_tokens: float | None) -> "Tokenizer":
    from morphgold.tokenizers.morph import train_morph

    return train_morph(material.pretokens, material.gold, vocab_size, extra_tokens=extra_tokens)


KIND = TokenizerKind(train=_train, options={"extra_tokens": EXTRA_TOKENS}, gold=_gold)
