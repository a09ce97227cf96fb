"""A word's lattice of possible morphs, and their features. Compiled.

An edge is a span of the word and a rewrite of its end, which together give a canonical form.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from morphgold.decompose.hashing import (
    POWERS,
    Ints,
    Table,
    leaf,
    mix,
    prefix_hashes,
    slot,
    substring,
)

# Numba's cache notices changes to this file alone, so a test keeps this hash of what it calls.
_COMPILED_WITH = "2f6d19e1"

BITS = 21
MAX_EDGES = 4096
MAX_SISTERS = 62
MAX_REWRITTEN = 12
_MAX_FEATURES = 40 + MAX_SISTERS
_LONGEST_INNER = 20

# The kinds of string that the tables count.
WORD, BEGINNING, END = 1, 2, 3
MORPH, FIRST, SPLIT, CUT_AFTER, CUT_BEFORE, CONTEXT, REWRITE = 4, 5, 6, 7, 8, 9, 10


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
    corpus: Table
    labels: Table
    """Totals in column 0, and each fold's share in its own."""
    rewrites: Rewrites
    sisters: Ints
    """Hashes of the endings whose presence after a stem is a feature."""
    sister_lengths: Ints
    stem_only: bool
    """Whether only the first morph may be rewritten."""
    crowded: bool
    """Whether rewrites are so many that each needs more evidence, or lattices would be slow."""


class Lattice(NamedTuple):
    """Room for one word. Edges are sorted by their end. Cuts are rows after `MAX_EDGES`."""

    start: Ints
    end: Ints
    rewrite: Ints
    form: Ints
    features: Ints
    size: Ints


@njit(cache=True)
def new_lattice() -> Lattice:
    rows = MAX_EDGES + 1024
    edges = np.zeros((4, MAX_EDGES), np.int64)
    features = np.zeros((rows, _MAX_FEATURES), np.int64)
    return Lattice(edges[0], edges[1], edges[2], edges[3], features, np.zeros(rows, np.int64))


@leaf
def _bucket(count: float) -> int:
    return 0 if count < 0.05 else min(9, 1 + int(1.2 * math.log(max(count, 1.0) + 0.5)))


@leaf
def _count(table: Table, kind: int, text: int, fold: int) -> float:
    """A word in training must not see what its own fold says, or no morph would ever be new."""
    place = slot(table.keys, mix(kind, text))
    return float(table.values[place, 0] - (table.values[place, fold] if fold else 0.0))


@leaf
def _add(lattice: Lattice, row: int, template: int, a: int, b: int) -> None:
    lattice.features[row, lattice.size[row]] = (mix(mix(template, a), b) >> 30) & ((1 << BITS) - 1)
    lattice.size[row] += 1


@leaf
def _add_sisters(lattice: Lattice, row: int, template: int, context: int, sisters: int) -> None:
    for k in range(MAX_SISTERS):
        if sisters >> k & 1:
            _add(lattice, row, template, context, k)


@leaf
def _window(prefixes: Ints, start: int, end: int) -> int:
    """The hash of a stretch, which is marked where it runs over the edge of the word."""
    length = len(prefixes) - 1
    inside = substring(prefixes, max(start, 0), min(end, length))
    return inside + 7919 * (start < 0) + 104729 * (end > length)


@njit(cache=True, nogil=True)
def build(lattice: Lattice, chars: Ints, capital: int, fold: int, known: Knowledge) -> int:
    """Fill the lattice for a word. Returns the number of edges."""
    length, prefixes, rules = len(chars), prefix_hashes(chars), known.rewrites
    sisters = np.zeros(length + 1, np.int64)
    for cut in range(1, length + 1):
        if _count(known.corpus, BEGINNING, prefixes[cut], 0):
            for k in range(len(known.sisters)):
                sister = prefixes[cut] * POWERS[known.sister_lengths[k]] + known.sisters[k]
                if sister != prefixes[length] and _count(known.corpus, WORD, sister, 0):
                    sisters[cut] |= 1 << k
        if cut < length:
            _describe_cut(lattice, prefixes, cut, capital, fold, sisters[cut], known)

    edges = 0
    usable, usual = np.zeros(len(rules.key) + 1, np.int64), np.zeros(len(rules.key) + 1)
    for end in range(1, length + 1):
        count = 1
        for tail in range(min(end, MAX_REWRITTEN + 1) + 1):
            key = substring(prefixes, end - tail, end)
            rule = 1 + np.searchsorted(rules.key[1:], key)
            while rule < len(rules.key) and rules.key[rule] == key:
                usable[count] = rule
                count += _count(known.labels, REWRITE, key + rules.identity[rule], fold) > 0.5
                rule += 1
        following = chars[end] if end < length else 0
        for k in range(count):
            usual[k] = _count(known.labels, CONTEXT, rules.identity[usable[k]] + following, fold)
        for start in range(end):
            if start and end - start > _LONGEST_INNER:
                continue
            for k in range(1 if known.stem_only and start else count):
                rule = usable[k]
                kept = end - rules.strip[rule]
                if kept < start or (kept == start) != rules.replaces[rule]:
                    continue
                form = substring(prefixes, start, kept) * POWERS[rules.added_length[rule]]
                form += rules.added[rule]
                spare = MAX_EDGES - edges - (length - end + 1) * (_LONGEST_INNER + 1)
                if rule and (
                    spare <= 0 or not _plausible(form, start, kept, usual[k], fold, known)
                ):
                    continue
                lattice.start[edges], lattice.end[edges] = start, end
                lattice.rewrite[edges], lattice.form[edges] = rule, form
                _describe_edge(lattice, edges, prefixes, capital, fold, sisters[kept], known)
                edges += 1
    return edges


@leaf
def _plausible(form: int, start: int, kept: int, usual: float, fold: int, known: Knowledge) -> bool:
    """Whether a rewritten edge is worth having. `usual` counts the rewrite in this context."""
    if start == 0 and usual > (30 if known.crowded else 1.5):
        return True
    if known.crowded and usual < 0.5 and start:
        return False
    if _count(known.labels, MORPH, form, fold) > 0.5:
        return True
    long = kept - start > 2 or known.stem_only
    return long and _count(known.corpus, WORD, form, 0) > 0


@leaf
def _describe_cut(
    lattice: Lattice,
    prefixes: Ints,
    cut: int,
    capital: int,
    fold: int,
    sisters: int,
    known: Knowledge,
) -> None:
    row, length = MAX_EDGES + cut, len(prefixes) - 1
    lattice.size[row] = 0
    for left in range(6):
        for right in range(6):
            if left + right > 0 and (min(left, right) == 0 or max(left, right) <= 3):
                _add(lattice, row, 1, 8 * left + right, _window(prefixes, cut - left, cut + right))
    before, after = prefixes[cut], substring(prefixes, cut, length)
    short_before, short_after = min(cut, 7), min(length - cut, 7)
    _add(lattice, row, 2, short_before, short_after)
    _add(lattice, row, 3, after, capital)
    _add(lattice, row, 4, after, short_before)
    _add(lattice, row, 5, before, 0)
    corpus, labels = known.corpus, known.labels
    as_word = _bucket(_count(corpus, WORD, before, 0))
    _add(lattice, row, 6, as_word, short_before)
    _add(lattice, row, 7, min(as_word, 3), after)
    _add(lattice, row, 8, _bucket(_count(corpus, WORD, after, 0)), short_after)
    branching = _bucket(_count(corpus, BEGINNING, before, 0))
    _add(lattice, row, 9, branching, _bucket(_count(corpus, BEGINNING, prefixes[cut + 1], 0)))
    further = _count(corpus, END, substring(prefixes, cut - 1, length), 0)
    _add(lattice, row, 10, _bucket(_count(corpus, END, after, 0)), _bucket(further))
    cuts = _bucket(_count(labels, CUT_AFTER, before, fold))
    _add(
        lattice, row, 11, 16 * cuts + _bucket(_count(labels, BEGINNING, before, fold)), short_before
    )
    cuts = _bucket(_count(labels, CUT_BEFORE, after, fold))
    _add(lattice, row, 12, 16 * cuts + _bucket(_count(labels, END, after, fold)), short_after)
    _add_sisters(lattice, row, 13, after, sisters)


@leaf
def _describe_edge(
    lattice: Lattice,
    edge: int,
    prefixes: Ints,
    capital: int,
    fold: int,
    sisters: int,
    known: Knowledge,
) -> None:
    start, end, form, length = (
        lattice.start[edge],
        lattice.end[edge],
        lattice.form[edge],
        len(prefixes) - 1,
    )
    rewritten = lattice.rewrite[edge] > 0
    rule = known.rewrites.identity[lattice.rewrite[edge]]
    place = 2 * (start == 0) + (end == length)
    shape = 8 * min(end - start, 8) + 2 * place + rewritten
    as_morph = _bucket(_count(known.labels, MORPH, form, fold))
    as_word = _bucket(_count(known.corpus, WORD, form, 0))
    lattice.size[edge] = 0
    _add(lattice, edge, 20, 8 * min(end - start, 16) + 2 * place + rewritten, capital)
    _add(lattice, edge, 21, shape, as_morph)
    _add(lattice, edge, 22, shape, as_word)
    _add(lattice, edge, 23, 2 * place + rewritten, 16 * as_morph + as_word)
    _add(lattice, edge, 24, place, 16 * as_morph + _bucket(_count(known.labels, SPLIT, form, fold)))
    _add(lattice, edge, 25, mix(rule, place), _window(prefixes, max(start, end - 2), end))
    _add(lattice, edge, 26, mix(rule, place), _window(prefixes, max(start - 1, end - 4), end))
    _add(lattice, edge, 27, shape, _window(prefixes, start, min(end, start + 2)))
    if as_morph:
        _add(lattice, edge, 28, form, 0)
        _add(lattice, edge, 29, form, 2 * place + rewritten)
        _add(lattice, edge, 30, form, _window(prefixes, end, end + 1))
        _add(lattice, edge, 31, form, _window(prefixes, end, end + 3))
        _add(lattice, edge, 32, form, _window(prefixes, start - 1, start))
        _add(lattice, edge, 33, form, _window(prefixes, start - 3, start))
    if rewritten or start == 0:
        _add(lattice, edge, 34, mix(rule, place), min(as_word, 4) + 8 * min(as_morph, 2))
        _add(lattice, edge, 35, rule, _window(prefixes, end - 1, end + 1))
        _add(lattice, edge, 36, rule, _window(prefixes, end, end + 2))
        _add(lattice, edge, 37, rule, _window(prefixes, end, end + 5))
        for back in range(2, 5):  # Vowel harmony reaches this far.
            _add(lattice, edge, 38, rule, _window(prefixes, end - back, max(0, end - back + 1)))
    if start == 0:
        _add(lattice, edge, 39, shape, _bucket(_count(known.labels, FIRST, form, fold)))
        own = _bucket(_count(known.corpus, WORD, prefixes[length], 0))
        _add(lattice, edge, 40, 2 * place + rewritten, 16 * own + as_word)
        _add_sisters(lattice, edge, 41, mix(rule, place), sisters)
