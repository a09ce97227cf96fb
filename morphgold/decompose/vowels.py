"""Telling a script's vowels from its consonants, by which letters stand side by side."""

import numpy as np
import polars as pl

from morphgold.decompose.kernels.hashing import Strings

_MOST_LETTERS = 150


def find_vowels(words: pl.Series) -> str:
    """Sukhotin's algorithm: a vowel has more consonants than vowels for its neighbours."""
    text = Strings.of(words + " ").chars
    letters, numbers = np.unique(text, return_inverse=True)
    if len(letters) > _MOST_LETTERS:  # Then they are syllables or words.
        return ""
    beside = np.zeros((len(letters), len(letters)))
    np.add.at(beside, (numbers[:-1], numbers[1:]), 1)
    is_letter = letters != ord(" ")
    beside = (beside + beside.T) * np.outer(is_letter, is_letter)
    np.fill_diagonal(beside, 0)
    excess, vowels = beside.sum(axis=1), []
    while excess.max(initial=0) > 0:
        vowel = excess.argmax()
        vowels.append(chr(letters[vowel]))
        excess -= 2 * beside[vowel]
        excess[vowel] = 0
    return "".join(sorted(vowels))
