"""Every way to cover each word with pieces, and what each piece is worth to the best covers.

A Unigram model takes the cover with the highest sum of scores. What we care about is another sum:
the costs of the places where it cuts. The kernels here follow the one and add up the other.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

LONGEST_PIECE = 24
LONGEST_WORD = 128

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NEVER = -1e30


class Lattice(NamedTuple):
    """Words lie end to end. An edge is a piece at a place, and they are in order of start."""

    words: Ints
    """Where each word starts, and where the last ends."""
    edges: Ints
    """Each word's first edge."""
    start: Ints
    end: Ints
    piece: Ints


@njit(inline="always")
def _extended(state: np.uint64, character: int) -> np.uint64:
    mixed: np.uint64 = (state + np.uint64(character) + np.uint64(1)) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


@njit(cache=True)
def substrings(text: Ints, words: Ints, may_cut: Flags) -> tuple[Hashes, Ints, Ints]:
    """The hash, start and end of each character, and of each run between two possible cuts."""
    hashes, starts, ends = [np.uint64(0)][:0], [0][:0], [0][:0]
    for word in range(len(words) - 1):
        last = words[word + 1]
        for start in range(words[word], last):
            state = np.uint64(0)
            for end in range(
                start + 1, min(last, start + (LONGEST_PIECE if may_cut[start] else 1)) + 1
            ):
                state = _extended(state, text[end - 1])
                if end in (start + 1, last) or may_cut[end]:
                    hashes.append(state)
                    starts.append(start)
                    ends.append(end)
    return np.array(hashes), np.array(starts), np.array(ends)


@njit(cache=True)
def build(text: Ints, words: Ints, pieces: Hashes) -> Lattice:
    """A piece also matches where it was not meant to, as it will in the tokenizer."""
    numbers = {pieces[n]: n for n in range(len(pieces))}
    edges = np.zeros(len(words), np.int64)
    starts, ends, matched = [0][:0], [0][:0], [0][:0]
    for word in range(len(words) - 1):
        first, last = words[word], words[word + 1]
        for start in range(first, last):
            state = np.uint64(0)
            for end in range(start + 1, min(last, start + LONGEST_PIECE) + 1):
                state = _extended(state, text[end - 1])
                if state in numbers:
                    starts.append(start - first)
                    ends.append(end - first)
                    matched.append(numbers[state])
        edges[word + 1] = len(matched)
    return Lattice(
        words,
        edges,
        np.array(starts, np.int16),
        np.array(ends, np.int16),
        np.array(matched, np.int32),
    )


@njit(inline="always")
def _forward(
    lattice: Lattice,
    word: int,
    scores: Floats,
    costs: Floats,
    without: int,
    table: Floats,
    via: Ints,
) -> None:
    """Row 0 of `table` gets the best score up to each place, and row 1 that cover's cost."""
    first = lattice.words[word]
    length = lattice.words[word + 1] - first
    table[0, 0], table[1, 0] = 0.0, 0.0
    table[0, 1 : length + 1] = _NEVER
    for edge in range(lattice.edges[word], lattice.edges[word + 1]):
        piece, start, end = lattice.piece[edge], lattice.start[edge], lattice.end[edge]
        if piece != without and table[0, start] + scores[piece] > table[0, end]:
            table[0, end] = table[0, start] + scores[piece]
            table[1, end] = table[1, start] + costs[first + start]
            via[end] = edge


@njit(cache=True)
def covers(
    lattice: Lattice, scores: Floats, costs: Floats, weights: Floats
) -> tuple[Floats, float]:
    """Each piece's weighted uses in the best covers, and their total cost."""
    uses, total = np.zeros(len(scores)), 0.0
    table, via = np.zeros((2, LONGEST_WORD + 1)), np.zeros(LONGEST_WORD + 1, np.int64)
    for word in range(len(lattice.words) - 1):
        _forward(lattice, word, scores, costs, -1, table, via)
        place = lattice.words[word + 1] - lattice.words[word]
        total += table[1, place]
        while place:
            uses[lattice.piece[via[place]]] += weights[word]
            place = lattice.start[via[place]]
    return uses, total


@njit(cache=True)
def worth(lattice: Lattice, scores: Floats, costs: Floats, fixed: Flags) -> Floats:
    """How much the total cost would rise without each piece. A piece that is `fixed` stays."""
    losses = np.zeros(len(scores))
    table, via = np.zeros((2, LONGEST_WORD + 1)), np.zeros(LONGEST_WORD + 1, np.int64)
    other, other_via = table.copy(), via.copy()
    counted = np.full(len(scores), -1)
    for word in range(len(lattice.words) - 1):
        _forward(lattice, word, scores, costs, -1, table, via)
        place = length = lattice.words[word + 1] - lattice.words[word]
        while place:
            piece, place = lattice.piece[via[place]], lattice.start[via[place]]
            if not fixed[piece] and counted[piece] != word:
                counted[piece] = word
                _forward(lattice, word, scores, costs, piece, other, other_via)
                losses[piece] += other[1, length] - table[1, length]
    return losses


@njit(cache=True)
def promise(lattice: Lattice, scores: Floats, costs: Floats, newcomer: float) -> Floats:
    """How much the total cost would fall with each absent piece, at the score `newcomer`."""
    gains = np.zeros(len(scores))
    before, via = np.zeros((2, LONGEST_WORD + 1)), np.zeros(LONGEST_WORD + 1, np.int64)
    after = before.copy()
    for word in range(len(lattice.words) - 1):
        first = lattice.words[word]
        length = lattice.words[word + 1] - first
        _forward(lattice, word, scores, costs, -1, before, via)
        after[0, :length], after[0, length], after[1, length] = _NEVER, 0.0, 0.0
        for edge in range(lattice.edges[word + 1] - 1, lattice.edges[word] - 1, -1):
            piece, start, end = lattice.piece[edge], lattice.start[edge], lattice.end[edge]
            cost = costs[first + start] + after[1, end]
            if scores[piece] + after[0, end] > after[0, start]:
                after[0, start], after[1, start] = scores[piece] + after[0, end], cost
            if (
                scores[piece] == -np.inf
                and before[0, start] + newcomer + after[0, end] > before[0, length]
            ):
                gains[piece] += before[1, length] - before[1, start] - cost
    return gains


def restricted(lattice: Lattice, alive: Flags) -> Lattice:
    """The lattice without the edges of absent pieces, which is several times quicker to walk."""
    kept = alive[lattice.piece]
    edges = np.concatenate(([0], np.cumsum(kept)))[lattice.edges]
    return Lattice(
        lattice.words, edges, lattice.start[kept], lattice.end[kept], lattice.piece[kept]
    )
