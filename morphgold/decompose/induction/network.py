"""A small convolutional network that weighs the cues, trained on invented languages alone."""

from functools import cache
from pathlib import Path

import numpy as np

from morphgold.decompose.induction.gaps import Floats, Gaps

WEIGHTS = Path(__file__).with_name("weights.npz")
REACHES = (1, 1, 2)
"""How far to each side each layer looks."""

Weights = dict[str, Floats]


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


def weigh(weights: Weights, cues: Floats, gaps: Gaps) -> Floats:
    """Two rows of log odds: that a gap is a cut, and that the letter after it is in a root."""

    def layer(name: str, inputs: Floats) -> Floats:
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    state = np.maximum(layer("first", cues), 0)
    for number, reach in enumerate(REACHES):
        sides = np.add.outer(np.arange(len(gaps)), [-reach, 0, reach])
        around = state.take(sides, axis=0, mode="clip")
        around[gaps.before < reach, 0] = around[gaps.after < reach, 2] = 0
        joined = around.reshape(len(gaps), 3 * state.shape[1])
        state += np.maximum(layer(f"middle.{number}", joined), 0)
    return layer("last", state).T
