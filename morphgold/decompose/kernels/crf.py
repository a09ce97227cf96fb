"""A semi-Markov CRF over a word's lattice: learning from partial labels, and the best paths."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.compiled.caching import kernel
from morphgold.decompose.kernels.cues import MAX_EDGES, MorphLattice
from morphgold.decompose.kernels.hashing import Floats, Ints
from morphgold.decompose.kernels.knowledge import Knowledge, Words, word_of
from morphgold.decompose.kernels.lattice import build, new_lattice

NO_CUT, CUT, UNKNOWN = 0, 1, 2
FINER = 3  # A morph may end here without having the form of the piece that it is part of.
_NEVER = -1e30
_NEGLIGIBLE = 4e-3

Doubles = NDArray[np.float64]


class Constraints(NamedTuple):
    """What the labels say, with one cell for each character of the words."""

    cut: Ints
    """Whether a morph begins here."""
    form: Ints
    """The hash of that morph's canonical form, or 0 if it is unknown."""
    weight: Floats
    """One for each word."""


@kernel
def _scores(lattice: MorphLattice, edges: int, bias: Floats, weights: Floats) -> Doubles:
    """Each edge's score, with that of the cut at its end. `weights` has a column for each model."""
    length, models = len(bias), weights.shape[1]
    cuts, scores = np.zeros((length + 1, models)), np.zeros((edges, models))
    for cut in range(1, length):
        for model in range(models):
            cuts[cut, model] = bias[cut]
    for i in range(length - 1 + edges):
        edge = i - (length - 1)
        row = MAX_EDGES + 1 + i if edge < 0 else edge
        for model in range(models if edge >= 0 else 0):
            scores[edge, model] = cuts[lattice.end[edge], model]
        sums, place = (cuts, i + 1) if edge < 0 else (scores, edge)
        for k in range(lattice.size[row]):
            for model in range(models):
                sums[place, model] += weights[lattice.features[row, k], model]
    return scores.T.copy()


@kernel
def marginals(starts: Ints, ends: Ints, odds: Doubles, length: int) -> tuple[Doubles, float]:
    """The probability of each edge, and the sum over all paths of the product of their odds."""
    forward, backward = np.zeros(length + 1), np.zeros(length + 1)
    forward[0] = backward[length] = 1.0
    for e in range(len(odds)):
        forward[ends[e]] += forward[starts[e]] * odds[e]
    for e in range(len(odds) - 1, -1, -1):
        backward[starts[e]] += backward[ends[e]] * odds[e]
    probabilities = np.zeros(len(odds))
    for e in range(len(odds) if 0 < forward[length] < np.inf else 0):
        probabilities[e] = forward[starts[e]] * odds[e] * backward[ends[e]] / forward[length]
    return probabilities, forward[length]


@kernel
def _allowed(lattice: MorphLattice, edges: int, cut: Ints, form: Ints) -> NDArray[np.bool_]:
    """Which edges agree with the label.

    If no edge gives a morph's canonical form, any form will do: its boundaries still teach.
    """
    allowed, reachable = np.zeros(edges, np.bool_), np.zeros(len(cut), np.bool_)
    for e in range(edges):
        start, end = lattice.start[e], lattice.end[e]
        allowed[e] = cut[start] != NO_CUT and (end == len(cut) or cut[end] != NO_CUT)
        for inside in range(start + 1, end):
            allowed[e] &= cut[inside] != CUT
        reachable[start] |= allowed[e] and lattice.form[e] == form[start]
    for e in range(edges):
        start, end = lattice.start[e], lattice.end[e]
        is_part = end < len(cut) and cut[end] == FINER
        allowed[e] &= is_part or not reachable[start] or lattice.form[e] == form[start]
    return allowed


@kernel
def learn(
    weights: Floats,
    squares: Floats,
    held_out: Ints,
    order: Ints,
    words: Words,
    labels: Constraints,
    knowledge: Knowledge,
    rate: float,
) -> None:
    """AdaGrad on the likelihood of all the paths that agree with each label.

    Model `m` never learns from fold `held_out[m]`. The models learn side by side, because
    building a word's lattice costs more than using it.
    """
    lattice = new_lattice()
    for word in order:
        first, last, fold = words.offsets[word], words.offsets[word + 1], words.fold[word]
        length = last - first
        edges = build(lattice, word_of(words, word, knowledge), knowledge)
        allowed = _allowed(lattice, edges, labels.cut[first:last], labels.form[first:last])
        scores = _scores(lattice, edges, words.bias[first:last], weights)
        for model in range(len(scores)):
            if held_out[model] == fold:
                continue
            odds = np.exp(scores[model])
            wanted, agreeing = marginals(lattice.start, lattice.end, odds * allowed, length)
            expected, total = marginals(lattice.start, lattice.end, odds, length)
            if agreeing == 0 or total == np.inf:
                continue
            gradients = np.zeros(edges + length + 1)
            for e in range(edges):
                gradients[e] = labels.weight[word] * (wanted[e] - expected[e])
                gradients[edges + lattice.end[e]] += gradients[e]
            for i in range(edges + length):
                row = i if i < edges else MAX_EDGES + i - edges
                for k in range(lattice.size[row] if abs(gradients[i]) > _NEGLIGIBLE else 0):
                    cell = lattice.features[row, k], model
                    squares[cell] += gradients[i] ** 2
                    weights[cell] += rate * gradients[i] / math.sqrt(squares[cell])


@kernel
def best_paths(
    starts: Ints, ends: Ints, scores: Doubles, length: int, most: int
) -> tuple[Doubles, Ints]:
    """At each position, the best scores so far, each with its last edge and that edge's source."""
    best = np.full((length + 1, most), _NEVER)
    back = np.zeros((length + 1, most, 2), np.int64)
    best[0, 0] = 0.0
    for e in range(len(scores)):
        end = ends[e]
        for source in range(most):
            score, rank = best[starts[e], source] + scores[e], most - 1
            if score <= best[end, rank] or score < _NEVER / 2:
                break
            while rank and score > best[end, rank - 1]:
                best[end, rank] = best[end, rank - 1]
                back[end, rank, 0], back[end, rank, 1] = (
                    back[end, rank - 1, 0],
                    back[end, rank - 1, 1],
                )
                rank -= 1
            best[end, rank], back[end, rank, 0], back[end, rank, 1] = score, e, source
    return best, back


@kernel
def propose(
    weights: Floats, chosen: Ints, words: Words, knowledge: Knowledge, most: int, margin: float
) -> Doubles:
    """A row `word, rank, log probability, start, end, rewrite` for each morph of the best paths."""
    lattice = new_lattice()
    rows, used = np.empty((16 * len(chosen) + 16, 6)), 0
    for word in chosen:
        spelled = word_of(words, word, knowledge)
        chars, edges = spelled.chars, build(lattice, spelled, knowledge)
        scores = _scores(lattice, edges, spelled.bias, weights.reshape(-1, 1))[0]
        best, back = best_paths(lattice.start, lattice.end, scores, len(chars), most)
        _, total = marginals(lattice.start, lattice.end, np.exp(scores), len(chars))
        total = math.log(total) if 0 < total < np.inf else best[-1, 0]
        for path in range(most):
            if best[-1, path] < best[-1, 0] - margin:
                break
            if used + len(chars) > len(rows):
                rows = np.concatenate((rows, np.empty((len(rows) + len(chars), 6))))
            end, rank = len(chars), path
            while end:
                edge, rank = back[end, rank, 0], back[end, rank, 1]
                rows[used, 0], rows[used, 1], rows[used, 2] = word, path, best[-1, path] - total
                rows[used, 3], rows[used, 4], rows[used, 5] = (
                    lattice.start[edge],
                    end,
                    lattice.rewrite[edge],
                )
                end, used = lattice.start[edge], used + 1
    return rows[:used]
