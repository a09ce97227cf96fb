"""Changes of spelling inside a root, where the gold normalises it: दिल्‍ली has the root दिल्ली."""

from collections import Counter
from itertools import pairwise

import polars as pl
from rapidfuzz.distance import Indel

_MOST = 12
_LEAST_SEEN = 5


def find_respellings(labels: pl.DataFrame) -> list[tuple[str, str]]:
    """The replacements that often turn the start of a word into the start of its root."""
    seen: Counter[tuple[str, str]] = Counter()
    for word, root in labels.drop_nulls("root").select("word", "root").iter_rows():
        if word.startswith(root):
            continue
        kept = [block for block in Indel.opcodes(word, root) if block.tag == "equal"]
        for left, right in pairwise(kept):
            old, new = word[left.src_end : right.src_start], root[left.dest_end : right.dest_start]
            if 0 < len(old) <= 2 and len(new) <= 2:
                seen[old, new] += 1
    return [change for change, count in seen.most_common(_MOST) if count >= _LEAST_SEEN]


def with_respellings(paths: pl.DataFrame, changes: list[tuple[str, str]]) -> pl.DataFrame:
    """The paths, and each again with its first morph respelled. `plain` keeps the old forms."""
    paths = paths.with_columns(plain="canonical", respelling=pl.lit(0, pl.Int64))
    root, rest = (pl.col("plain").str.extract("^([^ ]+)(.*)", group) for group in (1, 2))
    variants = [
        paths.filter(root.str.slice(1).str.contains(old, literal=True)).with_columns(
            canonical=root.str.head(1)
            + root.str.slice(1).str.replace_all(old, new, literal=True)
            + rest,
            respelling=pl.lit(number, pl.Int64),
        )
        for number, (old, new) in enumerate(changes, 1)
    ]
    return pl.concat([paths, *variants]).unique(["id", "segments", "canonical"], keep="first")
