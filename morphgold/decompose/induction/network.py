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
        left = np.roll(state, reach, axis=0) * (gaps.before >= reach)[:, None]
        right = np.roll(state, -reach, axis=0) * (gaps.after >= reach)[:, None]
        state += np.maximum(layer(f"middle.{number}", np.hstack([left, state, right])), 0)
    return layer("last", state).T
