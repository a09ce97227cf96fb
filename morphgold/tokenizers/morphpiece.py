"""MorphPiece (Jabbar 2023): a table of morphs for the words that it lists, and BPE for the rest.

Unlike the paper's, this one is exact. Morphs have ids of their own, their classes show where a
word ends, and a word that would not come back as it was goes to BPE.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import regex

from morphgold.errors import InputError
from morphgold.files import read_json
from morphgold.morphology.analysis import Role
from morphgold.morphology.notation import from_piece
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import PRETOKEN, lower, nfc, respell_nukta
from morphgold.tokenizers.plain import (
    PlainTokenizer,
    check_ids,
    check_text,
    save_files,
    transformers_config,
)

TABLE_FILE = "morphpiece.json"
BPE_FILE = "bpe.json"
# `AutoTokenizer` finds a class only through a module in the tokenizer's own folder.
_LOADER = '''"""Lets AutoTokenizer find MorphPiece, which the morphgold package implements."""

from morphgold.tokenizers.pretrained import MorphPieceTokenizer  # noqa: F401
'''

_pretoken = regex.compile(PRETOKEN)


class Shape(NamedTuple):
    """How a word in the text differs from its table entry after a space."""

    glued: bool = False
    case: str = ""
    nukta: bool = False

    @property
    def marker(self) -> str:
        names = ("glued" * self.glued, self.case, "nukta" * self.nukta)
        return f"<|{','.join(filter(None, names))}|>"

    def apply(self, word: str) -> str:
        if self.case:
            word = word.upper() if self.case == "upper" else word[:1].upper() + word[1:]
        return " " * (not self.glued) + (respell_nukta(word) if self.nukta else word)


# The first is the usual one, and needs no marker.
SHAPES = [Shape(*s) for s in product((False, True), ("", "title", "upper"), (False, True))]
MARKERS = [shape.marker for shape in SHAPES[1:]]


def continues(before: Role, role: Role) -> bool:
    """The automaton that finds word ends: whether a morph belongs to the word before it."""
    return before in (Role.PREFIX, Role.JOINT) or role in (Role.SUFFIX, Role.JOINT)


def is_one_word(pieces: Sequence[str]) -> bool:
    """Whether the automaton reads the pieces as one word, whatever words stand around them."""
    roles = [from_piece(piece).role for piece in pieces]
    return (
        all(map(continues, roles, roles[1:]))
        and not continues(Role.ROOT, roles[0])
        and not continues(roles[-1], Role.ROOT)
    )


def find_entry(pretoken: str, table: Mapping[str, object]) -> tuple[str, Shape] | None:
    """The table word that a pretoken is a shape of."""
    text = pretoken.removeprefix(" ")
    word = nfc(text)
    for entry, case in ((word, ""), (lower(word), "title"), (lower(word), "upper")):
        if entry in table:
            shape = Shape(text == pretoken, case, word != text)
            if shape.apply(entry) == pretoken:
                return entry, shape
    return None


class MorphPiece:
    """Ids are those of the BPE, then the markers, then the morphs."""

    kind = "morphpiece"

    def __init__(self, bpe: PlainTokenizer, table: Mapping[str, str], pack: Pack) -> None:
        self.bpe = bpe
        self.table = dict(table)
        self._pack = Pack(alternations=pack.alternations)
        morphs = sorted({piece for pieces in table.values() for piece in pieces.split(" ")})
        self._first_marker = bpe.vocab_size
        self._first_morph = self._first_marker + len(MARKERS)
        self.tokens = [*bpe.tokens, *MARKERS, *morphs]
        self._morph_ids = {piece: n for n, piece in enumerate(morphs, self._first_morph)}
        self._morphs = {n: from_piece(piece) for piece, n in self._morph_ids.items()}
        self._words = {pieces: word for word, pieces in table.items()}
        self._encode_pretoken = lru_cache(maxsize=1 << 18)(self._encode_once)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.bpe, self.table, self._pack)

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def is_morph(self, number: int) -> bool:
        return number >= self._first_morph

    def _encode_once(self, pretoken: str) -> tuple[int, ...]:
        found = find_entry(pretoken, self.table)
        if found is None:
            return tuple(token.id for token in self.bpe.backend.model.tokenize(pretoken))
        word, shape = found
        marker = [self._first_marker + n - 1] if (n := SHAPES.index(shape)) else []
        return (*marker, *map(self._morph_ids.__getitem__, self.table[word].split(" ")))

    def encode(self, text: str) -> list[int]:
        ids: list[int] = []
        for encoded in map(self._encode_pretoken, _pretoken.findall(check_text(text))):
            ids += encoded
        return ids

    def encode_batch(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.encode(text) for text in texts]

    def pieces(self, text: str) -> list[str]:
        return [self.tokens[number] for number in self.encode(text)]

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(map(self._spell, self._groups(check_ids(ids, self.vocab_size))))

    def _groups(self, ids: list[int]) -> Iterator[list[int]]:
        """Runs of BPE tokens, and table words with their markers."""
        start = 0
        for end in range(1, len(ids) + 1):
            if end == len(ids) or not self._belongs(ids[end - 1], ids[end]):
                yield ids[start:end]
                start = end

    def _belongs(self, before: int, number: int) -> bool:
        if before < self._first_marker:
            return number < self._first_marker
        if not self.is_morph(number):
            return False
        morphs = self._morphs
        return before not in morphs or continues(morphs[before].role, morphs[number].role)

    def _spell(self, group: list[int]) -> str:
        if group[0] < self._first_marker:
            return self.bpe.decode(group)
        shape = SHAPES[0]
        if not self.is_morph(group[0]):
            shape, group = SHAPES[group[0] - self._first_marker + 1], group[1:]
        if word := self._words.get(" ".join(self.tokens[number] for number in group)):
            return shape.apply(word)
        # A model may write what no table word is made of. That is spelled by the pack's rules.
        word = ""
        for morph in map(self._morphs.__getitem__, group):
            is_suffix = word and morph.role is Role.SUFFIX
            word = self._pack.join(word, morph.form) if is_suffix else word + morph.form
        dangling = not group or self._morphs[group[0]].role is Role.SUFFIX
        return shape._replace(glued=shape.glued or dangling).apply(word)

    def files(self) -> dict[str, object]:
        alternations = self._pack.model_dump()["alternations"]
        return {
            BPE_FILE: self.bpe.specification,
            TABLE_FILE: {"alternations": alternations, "table": dict(sorted(self.table.items()))},
            "tokenization_morphpiece.py": _LOADER,
        }

    def save(self, folder: Path) -> list[str]:
        config = transformers_config("MorphPieceTokenizer") | {
            "auto_map": {"AutoTokenizer": ["tokenization_morphpiece.MorphPieceTokenizer", None]}
        }
        return save_files(folder, self.kind, self.files() | {"tokenizer_config.json": config})

    @classmethod
    def load(cls, folder: Path) -> "MorphPiece":
        bpe = PlainTokenizer.load(folder, "bpe", BPE_FILE)
        stored = read_json(folder / TABLE_FILE)
        try:
            return cls(bpe, stored["table"], Pack(alternations=stored["alternations"]))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(folder / TABLE_FILE, None, "is not a MorphPiece table") from error
