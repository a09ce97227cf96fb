"""`morphpiece` reads the canonical morphs of every word, and the alternations that spell them."""

from typing import TYPE_CHECKING

from morphgold.tokenizers.defaults import FUSED_EXTRA_TOKENS, MIN_COUNT
from morphgold.tokenizers.kinds.kind import (
    BPE_FILE,
    EXTRA_TOKENS,
    Files,
    Material,
    Option,
    TokenizerKind,
)

if TYPE_CHECKING:
    from polars import DataFrame

    from morphgold.morphology.pack import Pack
    from morphgold.tokenizers.base import Tokenizer

TABLE_FILE = "morphpiece.json"


def _gold(entries: "DataFrame", pack: "Pack") -> "DataFrame":
    from morphgold.morphology.split_tables import morphtable

    return morphtable(entries, pack)


def _train(
    material: Material, vocab_size: int, extra_tokens: float | None, fuse: bool, min_count: int
) -> "Tokenizer":
    from morphgold.morphology.pack import Pack
    from morphgold.tokenizers.morphpiece_training import train_morphpiece

    alternations = tuple(rule for pack in material.packs for rule in pack["alternations"])
    return train_morphpiece(
        material.pretokens,
        material.gold,
        vocab_size,
        Pack(alternations=alternations),
        min_count=min_count,
        extra_tokens=FUSED_EXTRA_TOKENS if fuse and extra_tokens is None else extra_tokens,
    )


def _load(files: Files) -> "Tokenizer":
    from morphgold.tokenizers.morphpiece import MorphPiece

    return MorphPiece.from_files(files)


KIND = TokenizerKind(
    train=_train,
    options={
        "extra_tokens": EXTRA_TOKENS,
        "fuse": Option(bool, False, "make tokens of common morph sequences."),
        "min_count": Option(int, MIN_COUNT, "drop morphs rarer than this.", {"ge": 0}),
    },
    gold=_gold,
    pack_parts=frozenset({"alternations"}),
    files=(BPE_FILE, TABLE_FILE),
    load=_load,
)
