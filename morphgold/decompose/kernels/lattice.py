"""A word's lattice of possible morphs. Compiled.

An edge is a span of the word and a rewrite of its end, which together give a canonical form.
"""

import numpy as np
from numpy.typing import NDArray

from morphgold.compiled.caching import kernel, leaf
from morphgold.decompose.kernels.cues import (
    MAX_EDGES,
    MAX_FEATURES,
    MorphLattice,
    describe_cut,
    describe_edge,
)
from morphgold.decompose.kernels.hashing import POWERS, Floats, Ints, substring
from morphgold.decompose.kernels.knowledge import (
    CONTEXT,
    MORPH,
    REWRITE,
    WORD,
    Knowledge,
    Word,
    count,
)

MAX_REWRITTEN = 12
_LONGEST_INNER = 20
_LONGEST_NEW_ENDING = 2


@kernel
def new_lattice() -> MorphLattice:
    rows = MAX_EDGES + 1024
    edges = np.zeros((4, MAX_EDGES), np.int64)
    features = np.zeros((rows, MAX_FEATURES), np.int64)
    return MorphLattice(edges[0], edges[1], edges[2], edges[3], features, np.zeros(rows, np.int64))


@kernel
def build(lattice: MorphLattice, word: Word, knowledge: Knowledge) -> int:
    """Fill the lattice for a word. Returns the number of edges."""
    possible, room = np.ones(len(word.letters), np.bool_), len(knowledge.rewrites.key) + 1
    _add_cuts(lattice, word, possible, knowledge)
    usable, usual = np.empty(room, np.int64), np.empty(room, np.float32)
    return _add_edges(lattice, word, possible, usable, usual, knowledge)


@leaf
def _add_cuts(
    lattice: MorphLattice, word: Word, possible: NDArray[np.bool_], knowledge: Knowledge
) -> None:
    """Also marks the cuts that are not `possible`."""
    length = len(word.chars)
    for cut in range(length - 1, 0, -1):
        if knowledge.terse and length - cut > _LONGEST_NEW_ENDING:
            possible[cut] = False
            for end in range(cut + 1, length + 1):
                morph = substring(word.letters, cut, end)
                possible[cut] |= (
                    possible[end] and count(knowledge.labels, MORPH, morph, word.fold) > 0
                )
        lattice.size[MAX_EDGES + cut] = 0
        if possible[cut]:
            describe_cut(lattice, word, cut, knowledge)


@leaf
def _add_edges(
    lattice: MorphLattice,
    word: Word,
    possible: NDArray[np.bool_],
    usable: Ints,
    usual: Floats,
    knowledge: Knowledge,
) -> int:
    """`usable` is room for the rewrites that fit an end, and `usual` for their counts there."""
    length, prefixes, fold, rules = len(word.chars), word.letters, word.fold, knowledge.rewrites
    edges = usable[0] = 0
    for end in range(1, length + 1):
        if not possible[end]:
            continue
        usables = 1
        for tail in range(min(end, MAX_REWRITTEN + 1) + 1):
            key = substring(prefixes, end - tail, end)
            rule = 1 + np.searchsorted(rules.key[1:], key)
            while rule < len(rules.key) and rules.key[rule] == key:
                usable[usables] = rule
                usables += count(knowledge.labels, REWRITE, key + rules.identity[rule], fold) > 0.5
                rule += 1
        following = word.chars[end] if end < length else 0
        for k in range(usables):
            usual[k] = count(knowledge.labels, CONTEXT, rules.identity[usable[k]] + following, fold)
        for start in range(end):
            if not possible[start] or (start and end - start > _LONGEST_INNER):
                continue
            for k in range(1 if knowledge.stem_only and start else usables):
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
                describe_edge(lattice, word, edges, knowledge)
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
    if count(knowledge.labels, MORPH, form, fold) > 0.5:
        return True
    long = kept - start > 2 or knowledge.stem_only
    return long and count(knowledge.corpus, WORD, form, 0) > 0
