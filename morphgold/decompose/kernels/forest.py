"""The sum of decision trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.compiled.caching import kernel
from morphgold.decompose.kernels.hashing import Floats, Ints

_BLOCK = 128


class Forest(NamedTuple):
    """The nodes of all trees. A negative node `n` is the leaf `~n`."""

    roots: Ints
    features: NDArray[np.int32]
    thresholds: NDArray[np.float64]
    nan_goes_right: NDArray[np.bool_]
    children: Ints
    leaves: NDArray[np.float64]


@kernel
def predict(forest: Forest, matrix: Floats) -> NDArray[np.float64]:
    """A block of rows goes down a tree level by level, so that no step waits for the last."""
    sums = np.zeros(len(matrix))
    nodes, descending = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.uint64)
    for first in range(0, len(matrix), _BLOCK):
        block = matrix[first : first + _BLOCK]
        for root in forest.roots:
            for i in range(len(block)):
                nodes[i], descending[i] = root, i
            count = len(block) if root >= 0 else 0
            while count:
                left = 0
                for i in range(count):
                    row = descending[i]
                    node = np.uint64(nodes[row])
                    value = block[row, np.uint64(forest.features[node])]
                    missing = np.isnan(value) & forest.nan_goes_right[node]
                    side = np.uint64((value > forest.thresholds[node]) | missing)
                    nodes[row], descending[left] = forest.children[node, side], row
                    left += nodes[row] >= 0
                count = left
            for i in range(len(block)):
                sums[first + i] += forest.leaves[~nodes[i]]
    return sums
