"""A word's lattice of possible morphs, and their features. Compiled.

An edge is a span of the word and a rewrite of its end, which together give a canonical form.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.compiled.caching import kernel, leaf
from morphgold.decompose.kernels.hashing import (
    POWERS,
    HashTable,
    Ints,
    Strings,
    mix,
    prefix_hashes,
    slot,
    substring,
)
from morphgold.decompose.kernels.templates import Cut, Edge

BITS = 21
MAX_EDGES = 4096
MAX_SISTERS = 62
MAX_REWRITTEN = 12
_MAX_FEATURES = 40 + MAX_SISTERS
_LONGEST_INNER = 20
_LONGEST_NEW_ENDING = 2

# The kinds of string that the tables count.
WORD, BEGINNING, END = 1, 2, 3
MORPH, FIRST = 4, 5  # A canonical form anywhere in a label, and at its start
SPLIT = 6  # What a run of two or more morphs spells
CUT_AFTER, CUT_BEFORE = 7, 8  # All of a word on one side of a boundary
CONTEXT, REWRITE = 9, 10  # A rewrite with the letter after it, and with the letters that it ends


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


class MorphLattice(NamedTuple):
    """Room for one word. Edges are sorted by their end. Cuts are rows after `MAX_EDGES`."""

    start: Ints
    end: Ints
    rewrite: Ints
    form: Ints
    features: Ints
    size: Ints


@kernel
def new_lattice() -> MorphLattice:
    rows = MAX_EDGES + 1024
    edges = np.zeros((4, MAX_EDGES), np.int64)
    features = np.zeros((rows, _MAX_FEATURES), np.int64)
    return MorphLattice(edges[0], edges[1], edges[2], edges[3], features, np.zeros(rows, np.int64))


@leaf
def _bucket(count: float) -> int:
    return 0 if count < 0.05 else min(9, 1 + int(1.2 * math.log(max(count, 1.0) + 0.5)))


@leaf
def _count(table: HashTable, kind: int, text: int, fold: int) -> float:
    """A word in training must not see what its own fold says, or no morph would ever be new."""
    place = slot(table.keys, mix(kind, text))
    return float(table.values[place, 0] - (table.values[place, fold] if fold else 0.0))


@leaf
def _add(lattice: MorphLattice, row: int, template: Cut | Edge, a: int, b: int) -> None:
    """Give a row the feature that a template has for two values."""
    feature = mix(mix(template.value, a), b)
    lattice.features[row, lattice.size[row]] = (feature >> 30) & ((1 << BITS) - 1)
    lattice.size[row] += 1


@leaf
def _add_sisters(
    lattice: MorphLattice, row: int, template: Cut | Edge, context: int, sisters: int
) -> None:
    for k in range(MAX_SISTERS if sisters else 0):
        if sisters >> k & 1:
            _add(lattice, row, template, context, k)


@leaf
def _window(prefixes: Ints, start: int, end: int) -> int:
    """The hash of a stretch, which is marked where it runs over the edge of the word."""
    length = len(prefixes) - 1
    inside = substring(prefixes, max(start, 0), min(end, length))
    return inside + 7919 * (start < 0) + 104729 * (end > length)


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


@kernel
def _possible_cuts(prefixes: Ints, fold: int, knowledge: Knowledge) -> NDArray[np.bool_]:
    length = len(prefixes) - 1
    possible = np.ones(length + 1, np.bool_)
    for cut in range(length - _LONGEST_NEW_ENDING - 1 if knowledge.terse else 0, 0, -1):
        possible[cut] = False
        for end in range(cut + 1, length + 1):
            morph = substring(prefixes, cut, end)
            if possible[end] and _count(knowledge.labels, MORPH, morph, fold):
                possible[cut] = True
    return possible


@kernel
def build(lattice: MorphLattice, chars: Ints, capital: int, fold: int, knowledge: Knowledge) -> int:
    """Fill the lattice for a word. Returns the number of edges."""
    length, prefixes, rules = len(chars), prefix_hashes(chars), knowledge.rewrites
    sisters = np.zeros(length + 1, np.int64)
    possible = _possible_cuts(prefixes, fold, knowledge)
    for cut in range(1, length + 1):
        sisters[cut] = knowledge.sisters[slot(knowledge.corpus.keys, mix(BEGINNING, prefixes[cut]))]
        sisters[cut] &= ~_ending_bit(knowledge.endings, substring(prefixes, cut, length))
        lattice.size[MAX_EDGES + cut] = 0
        if cut < length and possible[cut]:
            _describe_cut(lattice, prefixes, cut, capital, fold, sisters[cut], knowledge)

    edges = 0
    usable, usual = np.zeros(len(rules.key) + 1, np.int64), np.zeros(len(rules.key) + 1)
    for end in range(1, length + 1):
        if not possible[end]:
            continue
        count = 1
        for tail in range(min(end, MAX_REWRITTEN + 1) + 1):
            key = substring(prefixes, end - tail, end)
            rule = 1 + np.searchsorted(rules.key[1:], key)
            while rule < len(rules.key) and rules.key[rule] == key:
                usable[count] = rule
                count += _count(knowledge.labels, REWRITE, key + rules.identity[rule], fold) > 0.5
                rule += 1
        following = chars[end] if end < length else 0
        for k in range(count):
            usual[k] = _count(
                knowledge.labels, CONTEXT, rules.identity[usable[k]] + following, fold
            )
        for start in range(end):
            if not possible[start] or (start and end - start > _LONGEST_INNER):
                continue
            for k in range(1 if knowledge.stem_only and start else count):
                rule = usable[k]
                kept = end - rules.strip[rule]
                if kept < start or (kept == start) != rules.replaces[rule]:
                    continue
                form = substring(prefixes, start, kept) * POWERS[rules.added_length[rule]]
                form += rules.added[rule]
                spare = MAX_EDGES - edges - (length - end + 1) * (_LONGEST_INNER + 1)
                if rule and (
                    spare <= 0 or not _plausible(form, start, kept, usual[k], fold, knowledge)
                ):
                    continue
                lattice.start[edges], lattice.end[edges] = start, end
                lattice.rewrite[edges], lattice.form[edges] = rule, form
                _describe_edge(lattice, edges, prefixes, capital, fold, sisters[kept], knowledge)
                edges += 1
    return edges


@leaf
def _plausible(
    form: int, start: int, kept: int, usual: float, fold: int, knowledge: Knowledge
) -> bool:
    """Whether a rewritten edge is worth having. `usual` counts the rewrite in this context."""
    if start == 0 and usual > (30 if knowledge.crowded else 1.5):
        return True
    if knowledge.crowded and usual < 0.5 and start:
        return False
    if _count(knowledge.labels, MORPH, form, fold) > 0.5:
        return True
    long = kept - start > 2 or knowledge.stem_only
    return long and _count(knowledge.corpus, WORD, form, 0) > 0


@leaf
def _describe_cut(
    lattice: MorphLattice,
    prefixes: Ints,
    cut: int,
    capital: int,
    fold: int,
    sisters: int,
    knowledge: Knowledge,
) -> None:
    row, length = MAX_EDGES + cut, len(prefixes) - 1
    for left in range(6):
        for right in range(6):
            if left + right > 0 and (min(left, right) == 0 or max(left, right) <= 3):
                letters = _window(prefixes, cut - left, cut + right)
                _add(lattice, row, Cut.LETTERS_AROUND, 8 * left + right, letters)
    head, tail = prefixes[cut], substring(prefixes, cut, length)
    head_length, tail_length = min(cut, 7), min(length - cut, 7)
    _add(lattice, row, Cut.LENGTHS, head_length, tail_length)
    _add(lattice, row, Cut.TAIL_AND_CASE, tail, capital)
    _add(lattice, row, Cut.TAIL_AND_HEAD_LENGTH, tail, head_length)
    _add(lattice, row, Cut.HEAD, head, 0)
    corpus, labels = knowledge.corpus, knowledge.labels
    as_word = _bucket(_count(corpus, WORD, head, 0))
    _add(lattice, row, Cut.HEAD_AS_WORD, as_word, head_length)
    _add(lattice, row, Cut.HEAD_AS_WORD_AND_TAIL, min(as_word, 3), tail)
    _add(lattice, row, Cut.TAIL_AS_WORD, _bucket(_count(corpus, WORD, tail, 0)), tail_length)
    beginning = _bucket(_count(corpus, BEGINNING, head, 0))
    going_on = _bucket(_count(corpus, BEGINNING, prefixes[cut + 1], 0))
    _add(lattice, row, Cut.HEAD_BRANCHING, beginning, going_on)
    ending = _bucket(_count(corpus, END, tail, 0))
    going_back = _bucket(_count(corpus, END, substring(prefixes, cut - 1, length), 0))
    _add(lattice, row, Cut.TAIL_BRANCHING, ending, going_back)
    cuts = _bucket(_count(labels, CUT_AFTER, head, fold))
    chances = _bucket(_count(labels, BEGINNING, head, fold))
    _add(lattice, row, Cut.HEAD_CUT_RATE, 16 * cuts + chances, head_length)
    cuts = _bucket(_count(labels, CUT_BEFORE, tail, fold))
    chances = _bucket(_count(labels, END, tail, fold))
    _add(lattice, row, Cut.TAIL_CUT_RATE, 16 * cuts + chances, tail_length)
    _add_sisters(lattice, row, Cut.TAIL_AND_SISTER, tail, sisters)


@leaf
def _describe_edge(
    lattice: MorphLattice,
    edge: int,
    prefixes: Ints,
    capital: int,
    fold: int,
    sisters: int,
    knowledge: Knowledge,
) -> None:
    start, end, form = lattice.start[edge], lattice.end[edge], lattice.form[edge]
    length, corpus, labels = len(prefixes) - 1, knowledge.corpus, knowledge.labels
    rewritten = lattice.rewrite[edge] > 0
    rule = knowledge.rewrites.identity[lattice.rewrite[edge]]
    place = 2 * (start == 0) + (end == length)
    placed_rule, kind = mix(rule, place), 2 * place + rewritten
    shape = 8 * min(end - start, 8) + kind
    as_morph = _bucket(_count(labels, MORPH, form, fold))
    as_run = _bucket(_count(labels, SPLIT, form, fold))
    as_word = _bucket(_count(corpus, WORD, form, 0))
    last_2 = _window(prefixes, max(start, end - 2), end)
    last_4 = _window(prefixes, max(start - 1, end - 4), end)
    lattice.size[edge] = 0
    _add(lattice, edge, Edge.LENGTH_AND_CASE, 8 * min(end - start, 16) + kind, capital)
    _add(lattice, edge, Edge.AS_MORPH, shape, as_morph)
    _add(lattice, edge, Edge.AS_WORD, shape, as_word)
    _add(lattice, edge, Edge.AS_MORPH_AND_AS_WORD, kind, 16 * as_morph + as_word)
    _add(lattice, edge, Edge.AS_MORPH_AND_AS_RUN, place, 16 * as_morph + as_run)
    _add(lattice, edge, Edge.REWRITE_AND_LAST_2, placed_rule, last_2)
    _add(lattice, edge, Edge.REWRITE_AND_LAST_4, placed_rule, last_4)
    _add(lattice, edge, Edge.FIRST_2, shape, _window(prefixes, start, min(end, start + 2)))
    if as_morph:
        _add(lattice, edge, Edge.FORM, form, 0)
        _add(lattice, edge, Edge.FORM_AND_PLACE, form, kind)
        _add(lattice, edge, Edge.FORM_AND_NEXT_1, form, _window(prefixes, end, end + 1))
        _add(lattice, edge, Edge.FORM_AND_NEXT_3, form, _window(prefixes, end, end + 3))
        _add(lattice, edge, Edge.FORM_AND_PREVIOUS_1, form, _window(prefixes, start - 1, start))
        _add(lattice, edge, Edge.FORM_AND_PREVIOUS_3, form, _window(prefixes, start - 3, start))
    if rewritten or start == 0:
        attestation = min(as_word, 4) + 8 * min(as_morph, 2)
        _add(lattice, edge, Edge.REWRITE_AND_ATTESTATION, placed_rule, attestation)
        _add(lattice, edge, Edge.REWRITE_AND_SEAM, rule, _window(prefixes, end - 1, end + 1))
        _add(lattice, edge, Edge.REWRITE_AND_NEXT_2, rule, _window(prefixes, end, end + 2))
        _add(lattice, edge, Edge.REWRITE_AND_NEXT_5, rule, _window(prefixes, end, end + 5))
        for back in range(2, 5):  # Vowel harmony reaches this far.
            letter = _window(prefixes, end - back, max(0, end - back + 1))
            _add(lattice, edge, Edge.REWRITE_AND_EARLIER_LETTER, rule, letter)
    if start == 0:
        _add(lattice, edge, Edge.AS_ROOT, shape, _bucket(_count(labels, FIRST, form, fold)))
        whole_word = _bucket(_count(corpus, WORD, prefixes[length], 0))
        _add(lattice, edge, Edge.AS_WORD_BESIDE_WHOLE_WORD, kind, 16 * whole_word + as_word)
        _add_sisters(lattice, edge, Edge.REWRITE_AND_SISTER, placed_rule, sisters)
