"""The features of a lattice's cuts and edges. `templates` names them."""

import math
from typing import NamedTuple

from morphgold.compiled.caching import leaf
from morphgold.decompose.kernels.hashing import POWERS, Ints, mix, substring
from morphgold.decompose.kernels.knowledge import (
    BEGINNING,
    CUT_AFTER,
    CUT_BEFORE,
    END,
    FIRST,
    MAX_SISTERS,
    MORPH,
    SKELETON,
    SPLIT,
    WORD,
    Knowledge,
    Word,
    count,
    endings_of,
)
from morphgold.decompose.kernels.templates import Cut, Edge

BITS = 21
MAX_EDGES = 4096
MAX_FEATURES = 60 + MAX_SISTERS
# So many letters to the left of a cut, and to its right.
_SKELETON_WINDOWS = (
    (0, 2),
    (0, 3),
    (0, 4),
    (2, 0),
    (3, 0),
    (4, 0),
    (1, 1),
    (1, 2),
    (2, 1),
    (2, 2),
    (1, 3),
)
_PATTERN_WINDOWS = ((1, 1), (2, 2), (3, 1), (1, 3), (3, 3))


class MorphLattice(NamedTuple):
    """Room for one word. Edges are sorted by their end. Cuts are rows after `MAX_EDGES`."""

    start: Ints
    end: Ints
    rewrite: Ints
    form: Ints
    features: Ints
    size: Ints


@leaf
def _bucket(count: float) -> int:
    return 0 if count < 0.05 else min(9, 1 + int(1.2 * math.log(max(count, 1.0) + 0.5)))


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


@leaf
def describe_cut(lattice: MorphLattice, word: Word, cut: int, knowledge: Knowledge) -> None:
    prefixes, capital, fold = word.letters, word.capital, word.fold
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
    as_word = _bucket(count(corpus, WORD, head, 0))
    _add(lattice, row, Cut.HEAD_AS_WORD, as_word, head_length)
    _add(lattice, row, Cut.HEAD_AS_WORD_AND_TAIL, min(as_word, 3), tail)
    _add(lattice, row, Cut.TAIL_AS_WORD, _bucket(count(corpus, WORD, tail, 0)), tail_length)
    beginning = _bucket(count(corpus, BEGINNING, head, 0))
    going_on = _bucket(count(corpus, BEGINNING, prefixes[cut + 1], 0))
    _add(lattice, row, Cut.HEAD_BRANCHING, beginning, going_on)
    ending = _bucket(count(corpus, END, tail, 0))
    going_back = _bucket(count(corpus, END, substring(prefixes, cut - 1, length), 0))
    _add(lattice, row, Cut.TAIL_BRANCHING, ending, going_back)
    cuts = _bucket(count(labels, CUT_AFTER, head, fold))
    chances = _bucket(count(labels, BEGINNING, head, fold))
    _add(lattice, row, Cut.HEAD_CUT_RATE, 16 * cuts + chances, head_length)
    cuts = _bucket(count(labels, CUT_BEFORE, tail, fold))
    chances = _bucket(count(labels, END, tail, fold))
    _add(lattice, row, Cut.TAIL_CUT_RATE, 16 * cuts + chances, tail_length)
    _add_sisters(lattice, row, Cut.TAIL_AND_SISTER, tail, word.sisters[cut])
    if knowledge.deep:
        _describe_deep_cut(lattice, word, cut)


@leaf
def _describe_deep_cut(lattice: MorphLattice, word: Word, cut: int) -> None:
    row = MAX_EDGES + cut
    for left, right in _SKELETON_WINDOWS:
        skeleton = _window(word.skeleton, cut - left, cut + right)
        _add(lattice, row, Cut.SKELETON_AROUND, 8 * left + right, skeleton)
    _add(lattice, row, Cut.TAIL_SKELETON, substring(word.skeleton, cut, len(word.chars)), 0)
    for left, right in _PATTERN_WINDOWS:
        pattern = _window(word.pattern, cut - left, cut + right)
        _add(lattice, row, Cut.PATTERN_AROUND, 8 * left + right, pattern)
    sisters = _how_many(word.sisters[cut])
    _add(lattice, row, Cut.SISTERS_AND_HEAD_LENGTH, sisters, min(cut, 5))
    _add(lattice, row, Cut.SISTERS_HERE_AND_NEXT, sisters, _how_many(word.sisters[cut + 1]))
    _add(lattice, row, Cut.SISTERS_HERE_AND_BEFORE, sisters, _how_many(word.sisters[cut - 1]))


@leaf
def _how_many(sisters: int) -> int:
    total = 0
    while sisters:
        sisters, total = sisters & (sisters - 1), total + 1
    return _bucket(total * total)


@leaf
def describe_edge(lattice: MorphLattice, word: Word, edge: int, knowledge: Knowledge) -> None:
    prefixes, capital, fold = word.letters, word.capital, word.fold
    start, end, form = lattice.start[edge], lattice.end[edge], lattice.form[edge]
    length, corpus, labels = len(prefixes) - 1, knowledge.corpus, knowledge.labels
    rewritten = lattice.rewrite[edge] > 0
    rule = knowledge.rewrites.identity[lattice.rewrite[edge]]
    kept = end - knowledge.rewrites.strip[lattice.rewrite[edge]]
    place = 2 * (start == 0) + (end == length)
    placed_rule, kind = mix(rule, place), 2 * place + rewritten
    shape = 8 * min(end - start, 8) + kind
    as_morph = _bucket(count(labels, MORPH, form, fold))
    as_run = _bucket(count(labels, SPLIT, form, fold))
    as_word = _bucket(count(corpus, WORD, form, 0))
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
        _add(lattice, edge, Edge.AS_ROOT, shape, _bucket(count(labels, FIRST, form, fold)))
        whole_word = _bucket(count(corpus, WORD, prefixes[length], 0))
        _add(lattice, edge, Edge.AS_WORD_BESIDE_WHOLE_WORD, kind, 16 * whole_word + as_word)
        _add_sisters(lattice, edge, Edge.REWRITE_AND_SISTER, placed_rule, word.sisters[kept])
    if not knowledge.deep:
        return
    stem_sisters = _how_many(endings_of(knowledge, substring(prefixes, start, kept)))
    _add(lattice, edge, Edge.SISTERS, shape, stem_sisters)
    _add(lattice, edge, Edge.AS_BEGINNING, shape, _bucket(count(corpus, BEGINNING, form, 0)))
    _add(lattice, edge, Edge.AS_END, shape, _bucket(count(corpus, END, form, 0)))
    size = (end - start > 4) + (end - start > 7)
    standing = 32 * size + 16 * (as_run > 0) + 4 * min(as_word, 3) + min(as_morph, 2)
    after, before = _window(prefixes, end, end + 4), _window(prefixes, start - 4, start)
    _add(lattice, edge, Edge.STANDING_AND_NEXT_4, 2 * standing + (start == 0), after)
    _add(lattice, edge, Edge.STANDING_AND_PREVIOUS_4, 2 * standing + (end == length), before)
    sort = 8 * (end - start > 5) + 4 * (as_morph > 0) + place
    last_3 = _window(prefixes, max(start, end - 3), end)
    _add(lattice, edge, Edge.REWRITE_AND_LAST_3, mix(rule, sort), last_3)
    _add(lattice, edge, Edge.FIRST_4, sort, _window(prefixes, start, min(end, start + 4)))
    if end - start > 6:
        _add(lattice, edge, Edge.REWRITE_AND_LAST_6, rule, _window(prefixes, end - 6, end))
    pattern = _window(word.pattern, max(start, end - 4), end)
    _add(lattice, edge, Edge.PATTERN, 4 * min(end - start, 5) + place, pattern)
    if not rewritten:
        skeleton = substring(word.skeleton, start, end)
        alike = _bucket(count(labels, SKELETON, skeleton, fold))
        _add(lattice, edge, Edge.AS_SKELETON, shape, 2 * alike + (as_morph > 0))
        if alike:
            before, after = (
                _window(word.skeleton, start - 1, start),
                _window(word.skeleton, end, end + 2),
            )
            _add(lattice, edge, Edge.SKELETON_AND_PLACE, skeleton, place)
            _add(lattice, edge, Edge.SKELETON_AND_PREVIOUS_1, skeleton, before)
            _add(lattice, edge, Edge.SKELETON_AND_NEXT_2, skeleton, after)
    if not place:
        _describe_opening(lattice, word, edge, kept, knowledge)


@leaf
def _describe_opening(
    lattice: MorphLattice, word: Word, edge: int, kept: int, knowledge: Knowledge
) -> None:
    start, rule = lattice.start[edge], lattice.rewrite[edge]
    size = kept - start + knowledge.rewrites.added_length[rule]
    opening = word.letters[start] * POWERS[size] + lattice.form[edge]
    as_run = min(3, _bucket(count(knowledge.labels, SPLIT, opening, word.fold)))
    as_morph = min(3, _bucket(count(knowledge.labels, MORPH, opening, word.fold)))
    as_word = min(4, _bucket(count(knowledge.corpus, WORD, opening, 0)))
    _add(lattice, edge, Edge.OPENING, 8 * as_run + 2 * as_morph + (rule > 0), as_word)
