"""The kinds that their own libraries train, on the corpus alone."""

from typing import TYPE_CHECKING

from morphgold.tokenizers.kinds.kind import Material, TokenizerKind

if TYPE_CHECKING:
    from morphgold.tokenizers.base import Tokenizer


def _trained_by(trainer: str) -> TokenizerKind:
    def train(material: Material, vocab_size: int) -> "Tokenizer":
        from morphgold.tokenizers import baselines

        tokenizer: Tokenizer = getattr(baselines, trainer)(material.pretokens, vocab_size)
        return tokenizer

    return TokenizerKind(train=train)


BPE = _trained_by("train_bpe")
WORDPIECE = _trained_by("train_wordpiece")
UNIGRAM = _trained_by("train_unigram")
SENTENCEPIECE = _trained_by("train_sentencepiece")
