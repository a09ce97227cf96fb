"""The command line, with one more kind: a token for each long word of the gold, and bytes."""

from morphgold.tokenizers.base import RESERVED
from morphgold.tokenizers.kinds import KINDS
from morphgold.tokenizers.kinds.kind import Option, TokenizerKind
from morphgold.tokenizers.plain import PlainTokenizer, specification, unigram_model

FILE = "toy.json"


class Toy(PlainTokenizer):
    is_plain = False

    def __init__(self, words):
        self.words = words
        super().__init__("toy", specification(unigram_model([(f" {w}", -1.0) for w in words])))

    def files(self):
        return {FILE: self.words}


def train(material, vocab_size, shortest):
    words = [word for word in material.gold["word"] if len(word) >= shortest]
    return Toy(words[: vocab_size - len(RESERVED) - 1])


KIND = TokenizerKind(
    train=train,
    options={"shortest": Option(int, 3, "the fewest letters of a token.", {"gt": 0})},
    gold=lambda entries, pack: entries.select("word"),
    files=(FILE,),
    load=lambda files: Toy(files(FILE)),
)

if __name__ == "__main__":
    KINDS["toy"] = KIND

    from morphgold.cli import main

    main()
