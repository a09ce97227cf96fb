"""The labelled words that a tokenizer learned from, on which no score of it would be fair.

They are kept as hashes, so that a tokenizer does not carry a lexicon's word list around.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Self

from morphgold.errors import InputError, check_version
from morphgold.files import read_json

FORMAT = 1
FILE = "learned_words.json"


def _hash(word: str) -> str:
    """Whoever has seen `years` has seen `Years`."""
    return blake2b(word.lower().encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class LearnedWords:
    hashes: str
    """Sorted, with spaces between. Only scoring takes them apart, so loading stays quick."""

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        return cls(" ".join(sorted(set(map(_hash, words)))))

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / FILE).exists():
            return None
        stored = read_json(path)
        check_version(path, isinstance(stored, dict) and stored.get("format"), FORMAT)
        if not isinstance(stored.get("hashes"), str):
            raise InputError(path, None, "has no hashes; train the tokenizer again")
        return cls(stored["hashes"])

    def to_json(self) -> dict[str, object]:
        return {"format": FORMAT, "hashes": self.hashes}

    @cached_property
    def _hash_set(self) -> frozenset[str]:
        return frozenset(self.hashes.split())

    def __contains__(self, word: str) -> bool:
        return _hash(word) in self._hash_set

    def __len__(self) -> int:
        return len(self._hash_set)
