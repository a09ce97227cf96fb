"""`morphtok` reads the boundaries of every word, and keeps them in a table."""

from typing import TYPE_CHECKING

from morphgold.tokenizers.kinds.kind import BPE_FILE, Files, Material, TokenizerKind

if TYPE_CHECKING:
    from polars import DataFrame

    from morphgold.morphology.pack import Pack
    from morphgold.tokenizers.base import Tokenizer

CUTS_FILE = "morphtok.json"


def _gold(entries: "DataFrame", pack: "Pack") -> "DataFrame":
    from morphgold.morphology.split_tables import boundaries

    return boundaries(entries, pack)


def _train(material: Material, vocab_size: int) -> "Tokenizer":
    from morphgold.tokenizers.morphtok import train_morphtok

    return train_morphtok(material.pretokens, material.gold, vocab_size)


def _load(files: Files) -> "Tokenizer":
    from morphgold.tokenizers.morphtok import MorphTok

    return MorphTok.from_files(files)


KIND = TokenizerKind(train=_train, gold=_gold, files=(BPE_FILE, CUTS_FILE), load=_load)
