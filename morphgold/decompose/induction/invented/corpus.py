"""The vocabulary of a corpus in an invented language, with the true split of each word."""

from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np

from morphgold.decompose.induction.invented.chance import Zipf
from morphgold.decompose.induction.invented.grammar import DRAWS, NOUN, Grammar, Inflection
from morphgold.decompose.induction.invented.seams import Pieces
from morphgold.decompose.induction.invented.sounds import VOWELS
from morphgold.morphology.analysis import Role

_UNINFLECTED: list[Inflection] = [((), ())] * DRAWS
_LONGEST = 40


class Lexeme(NamedTuple):
    stem: Pieces
    forms: list[Inflection]
    oblique: Pieces
    """The stem as about half of its suffixes take it."""


class InventedCorpus(NamedTuple):
    counts: dict[str, int]
    splits: dict[str, Pieces]
    """Of the words that were counted, commonest first, and then of some that were too rare."""


class _Coinage:
    """Makes lexemes, the commonest first. The later ones are more often derived, or names."""

    def __init__(self, rng: Random, grammar: Grammar) -> None:
        self._rng, self._grammar = rng, grammar
        self._stems: list[list[Pieces]] = [[], [], []]
        self._class_sizes = [rng.uniform(0.4, 0.7), rng.uniform(0.1, 0.4), rng.uniform(0.05, 0.2)]
        self._derived, self._names = rng.uniform(0.1, 0.65), rng.uniform(0.03, 0.4)
        self._compounds = rng.choice([0, 0.03, rng.uniform(0, 0.5)])
        self._link, self._linked = grammar.sounds.affix(rng.choice("CV")), rng.choice([0, 0.2, 0.8])
        self._inflected_names, self._alternating = rng.uniform(0, 0.6), rng.choice([0, 0, 0.2, 0.5])
        self._unattested_bases, self._loans = rng.uniform(0, 0.3), rng.uniform(0, 0.4)
        # Many roots end alike, though the end is no suffix.
        ends = [grammar.sounds.affix(rng.choice(["VC", "CV", "VCV", "CVC"])) for _ in range(8)]
        self._root_end, self._ending_alike = Zipf(rng, ends, 1), rng.uniform(0, 0.4)

    def _root(self, kind: int, lateness: float) -> Pieces:
        rng, grammar = self._rng, self._grammar
        syllables, closed, _ = grammar.classes[kind]
        length = max(1, round(rng.gauss(syllables + 0.5 * lateness - 0.2, 0.7)))
        sounds = grammar.foreign_sounds if rng.random() < self._loans else grammar.sounds
        if rng.random() < self._ending_alike:
            end = self._root_end()
            return [(Role.ROOT, sounds.root(max(1, length - 1), end[0] in VOWELS) + end)]
        return [(Role.ROOT, sounds.root(length, closed))]

    def _base(self, kind: int) -> Pieces:
        rng, stems = self._rng, self._stems[kind]
        if not stems or rng.random() < self._unattested_bases:
            stems.append(self._root(kind, 1))
            return stems[-1]
        return stems[int(len(stems) * rng.random() ** 2)]

    def _stem(self, lateness: float) -> tuple[Pieces, int]:
        rng = self._rng
        kind, draw = rng.choices(range(3), self._class_sizes)[0], rng.random()
        if draw < lateness * self._derived:
            role, affix, takes, gives = self._grammar.derivation()
            base, added = self._base(takes), (role, affix)
            return [added, *base] if role is Role.PREFIX else [*base, added], gives
        if draw < lateness * (self._derived + self._compounds):
            link = [(Role.SUFFIX, self._link)] if rng.random() < self._linked else []
            return [*self._base(NOUN), *link, *self._base(kind)], kind
        return self._root(kind, lateness), kind

    def _oblique(self, stem: Pieces) -> Pieces:
        *start, (role, last) = stem
        if len(last) < 4 or self._rng.random() >= self._alternating:
            return stem
        sounds = self._grammar.sounds
        vowel, consonant = sounds.vowels[ord(last[-1]) % 3], sounds.consonants[ord(last[-2]) % 5]
        changes = [
            last + vowel,
            last[:-1] + vowel,
            last[:-2] + last[-1],
            last[:-2] + consonant + last[-1],
        ]
        return [*start, (role, changes[ord(last[-2]) % len(changes)])]

    def lexeme(self, rank: int) -> Lexeme:
        rng, grammar, lateness = self._rng, self._grammar, min(1, (rank / 600) ** 0.5)
        if rng.random() < 0.6 / (1 + rank / 160):
            root = grammar.sounds.root(rng.choice([1, 1, 2]), 0 if grammar.ends_in_vowels else 0.5)
            return Lexeme([(Role.ROOT, root)], _UNINFLECTED, [])
        if rng.random() < lateness * self._names:
            sounds = rng.choice([grammar.sounds, grammar.foreign_sounds])
            name = [(Role.ROOT, sounds.root(rng.choice([1, 2, 2, 2, 3, 3, 4]), 0.5))]
            inflects = rng.random() < self._inflected_names
            forms = grammar.classes[NOUN].declensions[0] if inflects else _UNINFLECTED
            return Lexeme(name, forms, name)
        stem, kind = self._stem(lateness)
        if len(stem) < 4:
            self._stems[kind].append(stem)
        return Lexeme(stem, rng.choice(grammar.classes[kind].declensions), self._oblique(stem))


def _tokens(rng: Random, lexemes: list[Lexeme], tokens: int) -> Counter[tuple[int, Inflection]]:
    """How often each lexeme occurs in each form. Each has a few forms that it favours."""
    draws = np.random.default_rng(rng.getrandbits(32))
    weights = (np.arange(len(lexemes)) + 3.0) ** -rng.uniform(0.95, 1.25)
    lexeme = draws.choice(len(lexemes), tokens, p=weights / weights.sum())
    choices = np.where(draws.random(tokens) < rng.uniform(0, 0.5), 3, DRAWS)
    form = (7 * lexeme + draws.integers(choices)) % DRAWS
    pairs, times = np.unique(lexeme * DRAWS + form, return_counts=True)
    counts: Counter[tuple[int, Inflection]] = Counter()
    for pair, count in draws.permutation(np.column_stack([pairs, times])).tolist():
        counts[pair // DRAWS, lexemes[pair // DRAWS].forms[pair % DRAWS]] += count
    return counts


def invent(seed: int, size: int) -> InventedCorpus:
    """A corpus of at most `size` different words, in the language that the seed gives."""
    rng = Random(seed)
    grammar = Grammar(rng)
    coinage = _Coinage(rng, grammar)
    lexemes = [coinage.lexeme(rank) for rank in range(100 + int(size * rng.uniform(0.3, 0.9)))]
    forms = _tokens(rng, lexemes, int(size * 10 ** rng.uniform(0.5, 1.6))).most_common()
    rare = rng.sample(forms[size:], min(400, len(forms[size:])))
    corpus = InventedCorpus({}, {})
    for rank, ((number, (prefixes, suffixes)), count) in enumerate(forms[:size] + rare):
        lexeme = lexemes[number]
        stem = lexeme.oblique if suffixes and ord(suffixes[0][0]) % 2 else lexeme.stem
        before = [(Role.PREFIX, prefix) for prefix in prefixes]
        pieces = grammar.seams.spell([*before, *stem, *((Role.SUFFIX, s) for s in suffixes)])
        if len(word := "".join(form for _, form in pieces)) <= _LONGEST:
            corpus.splits.setdefault(word, pieces)
            if rank < size:
                corpus.counts[word] = corpus.counts.get(word, 0) + count
    return corpus
