"""Boosted trees as arrays. LightGBM grows them, and is too slow to import for a first answer."""

import re

import numpy as np

from morphgold.decompose.kernels.forest import Forest

_NAN_GOES_LEFT, _HAS_NAN = 2, 8  # Bits of LightGBM's `decision_type`


def read_forest(model: str) -> Forest:
    """From LightGBM's text format."""

    def field(name: str, dtype: type[np.generic]) -> list[np.ndarray]:
        lines = re.findall(f"^{name}=(.*)$", model, re.MULTILINE)
        return [np.array(line.split(), dtype) for line in lines]

    leaves, features = field("leaf_value", np.float64), field("split_feature", np.int32)
    first_leaves = np.cumsum([0, *map(len, leaves)])[:-1]
    first_nodes = np.cumsum([0, *map(len, features)])[:-1]

    def children(side: str) -> np.ndarray:
        trees = zip(field(side, np.int32), first_nodes, first_leaves, strict=True)
        return np.concatenate([np.where(c < 0, c - leaf, c + node) for c, node, leaf in trees])

    thresholds = np.concatenate(field("threshold", np.float64))
    kinds = np.concatenate(field("decision_type", np.int32))
    return Forest(
        roots=np.where([len(tree) for tree in features], first_nodes, ~first_leaves),
        features=np.concatenate(features),
        thresholds=thresholds,
        nan_goes_right=np.where(kinds & _HAS_NAN, kinds & _NAN_GOES_LEFT == 0, thresholds < 0),
        children=np.column_stack((children("left_child"), children("right_child"))),
        leaves=np.concatenate(leaves),
    )
