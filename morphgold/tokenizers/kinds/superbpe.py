"""`superbpe` reads running text, and no gold."""

from typing import TYPE_CHECKING

from morphgold.tokenizers.defaults import TRANSITION
from morphgold.tokenizers.kinds.kind import Material, Option, TokenizerKind

if TYPE_CHECKING:
    from morphgold.tokenizers.base import Tokenizer


def _train(material: Material, vocab_size: int, transition: float) -> "Tokenizer":
    from morphgold.tokenizers.superbpe import train_superbpe

    return train_superbpe(material.pretokens, material.text(), vocab_size, transition=transition)


KIND = TokenizerKind(
    train=_train,
    options={
        "transition": Option(
            float, TRANSITION, "the share learned inside words.", {"gt": 0, "le": 1}
        )
    },
    reads_text=True,
)
