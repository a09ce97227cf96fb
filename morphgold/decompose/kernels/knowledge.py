"""What the tagger knows of the language, and of the word in hand."""

from typing import NamedTuple

import numpy as np

from morphgold.compiled.caching import kernel, leaf
from morphgold.decompose.kernels.hashing import (
    Floats,
    HashTable,
    Ints,
    Strings,
    mix,
    prefix_hashes,
    slot,
    substring,
)

MAX_SISTERS = 62

# The kinds of string that the tables count.
WORD, BEGINNING, END = 1, 2, 3
MORPH, FIRST = 4, 5  # A canonical form anywhere in a label, and at its start
SPLIT = 6  # What a run of two or more morphs spells
CUT_AFTER, CUT_BEFORE = 7, 8  # All of a word on one side of a boundary
CONTEXT, REWRITE = 9, 10  # A rewrite with the letter after it, and with the letters that it ends
SKELETON = 11  # A morph's surface, with all its vowels alike


class Rewrites(NamedTuple):
    """Rewrite `r` drops `strip[r]` characters and adds a string. Number 0 changes nothing.

    It applies where the surface ends in the string whose hash is `key[r]`, and either `replaces`
    the whole morph or leaves some of it. Keys are sorted.
    """

    key: Ints
    strip: Ints
    replaces: Ints
    added: Ints
    added_length: Ints
    identity: Ints


class Knowledge(NamedTuple):
    corpus: HashTable
    labels: HashTable
    """Totals in column 0, and each fold's share in its own."""
    rewrites: Rewrites
    endings: Ints
    """Hashes of the endings whose presence after a stem is a feature."""
    sisters: Ints
    """At the corpus' slot for a beginning, a bit for each of those endings that it takes."""
    stem_only: bool
    """Whether only the first morph may be rewritten."""
    crowded: bool
    """Whether rewrites are so many that each needs more evidence, or lattices would be slow."""
    terse: bool
    """Whether the labels are so many that a long ending has to consist of their morphs."""
    deep: bool
    """Whether the templates for full depth are in use."""


class Words(NamedTuple):
    chars: Ints
    offsets: Ints
    capital: Ints
    fold: Ints
    """0 for a word that is not in training."""
    skeleton: Ints
    """The characters, with all vowels alike."""
    pattern: Ints
    """Whether each is a vowel or a consonant."""
    bias: Floats
    """The score of a cut before each, which the weights have only to correct."""


class Word(NamedTuple):
    """One of them. Its spellings are the hashes of their beginnings."""

    chars: Ints
    letters: Ints
    skeleton: Ints
    pattern: Ints
    bias: Floats
    capital: int
    fold: int
    sisters: Ints
    """For each beginning, a bit for each other ending that it takes."""


@kernel
def word_of(words: Words, number: int, knowledge: Knowledge) -> Word:
    span = slice(words.offsets[number], words.offsets[number + 1])
    letters = prefix_hashes(words.chars[span])
    sisters, length = np.zeros_like(letters), len(letters) - 1
    for cut in range(1, length + 1):
        this = _ending_bit(knowledge.endings, substring(letters, cut, length))
        sisters[cut] = endings_of(knowledge, letters[cut]) & ~this
    skeleton, pattern = prefix_hashes(words.skeleton[span]), prefix_hashes(words.pattern[span])
    capital, fold = words.capital[number], words.fold[number]
    return Word(
        words.chars[span], letters, skeleton, pattern, words.bias[span], capital, fold, sisters
    )


@leaf
def endings_of(knowledge: Knowledge, stem: int) -> int:
    return int(knowledge.sisters[slot(knowledge.corpus.keys, mix(BEGINNING, stem))])


@leaf
def count(table: HashTable, kind: int, text: int, fold: int) -> float:
    """A word in training must not see what its own fold says, or no morph would ever be new."""
    place = slot(table.keys, mix(kind, text))
    return float(table.values[place, 0] - (table.values[place, fold] if fold else 0.0))


@kernel
def find_sisters(corpus: HashTable, words: Strings, endings: Ints, longest: int) -> Ints:
    """`Knowledge.sisters`. No ending is longer than `longest`."""
    sisters = np.zeros_like(corpus.keys)
    for word in range(len(words.offsets) - 1):
        prefixes = prefix_hashes(words.chars[words.offsets[word] : words.offsets[word + 1]])
        length = len(prefixes) - 1
        for cut in range(max(1, length - longest), length + 1):
            bit = _ending_bit(endings, substring(prefixes, cut, length))
            if bit:
                place = slot(corpus.keys, mix(BEGINNING, prefixes[cut]))
                sisters[place] |= bit
    return sisters


@leaf
def _ending_bit(endings: Ints, tail: int) -> int:
    bit = 0
    for k in range(len(endings)):
        bit |= (endings[k] == tail) << k
    return bit
