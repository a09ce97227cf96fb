"""Weighing the cues for a step, with a small network that is the same for every language."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
Cues = Mapping[str, ArrayLike]
"""By name, a number for each candidate, or one for them all."""
Weights = Mapping[str, Mapping[str, Any]]
"""For `endings` and for `links`: `inputs`, with a list for each cue, and `output`."""

SHIPPED = Path(__file__).with_name("weights.json")


@cache
def shipped_weights() -> Weights:
    """`benchmarks/cues.py` fits them. No word or affix is among them."""
    weights: Weights = json.loads(SHIPPED.read_text(encoding="utf-8"))
    return weights


class CueNetwork(NamedTuple):
    """One hidden layer, whose first unit is linear."""

    names: list[str]
    inputs: Floats
    output: Floats

    @classmethod
    def of(cls, weights: Mapping[str, Any]) -> "CueNetwork":
        inputs = np.array(list(weights["inputs"].values()), np.float32)
        return cls(list(weights["inputs"]), inputs, np.array(weights["output"], np.float32))

    def scores(self, cues: Cues) -> NDArray[np.float64]:
        # In doubles, so that a word's score does not depend on the batch that it is in.
        hidden = matrix(cues, self.names) @ self.inputs.astype(np.float64)
        np.tanh(hidden[:, 1:], out=hidden[:, 1:])
        scores: NDArray[np.float64] = (hidden @ self.output).round(6)
        return scores


def matrix(cues: Cues, names: list[str]) -> NDArray[np.float64]:
    columns = np.broadcast_arrays(*(cues[name] for name in names))
    return np.array(columns, np.float64).T


def softmax(scores: NDArray[np.float64], groups: Rows) -> NDArray[np.float64]:
    raised = np.exp(scores.clip(-40, 40))
    shares: NDArray[np.float64] = raised / np.bincount(groups, raised)[groups]
    return shares
