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
    changed = labels.filter(~pl.col("word").str.starts_with(pl.col("root")))
    for word, root in changed.select("word", "root").iter_rows():
        kept = [block for block in Indel.opcodes(word, root) if block.tag == "equal"]
        for left, right in pairwise(kept):
            old, new = word[left.src_end : right.src_start], root[left.dest_end : right.dest_start]
            if 0 < len(old) <= 2 and len(new) <= 2:
                seen[old, new] += 1
    return [change for change, count in seen.most_common(_MOST) if count >= _LEAST_SEEN]


def with_respellings(paths: pl.DataFrame, changes: list[tuple[str, str]]) -> pl.DataFrame:
    """The paths, and each again with its first morph respelled. `plain` keeps the old forms."""
    paths = paths.with_columns(plain="canonical", respelling=pl.lit(0, pl.Int64))
    if not changes:
        return paths
    plain, inside = pl.col("plain"), pl.col("inside")
    root = plain.str.split_exact(" ", 0).struct[0]
    parted = paths.with_columns(inside=root.str.slice(1))
    rest = plain.str.slice(1 + inside.str.len_chars())
    variants = [
        parted.filter(inside.str.contains(old, literal=True)).with_columns(
            canonical=plain.str.head(1) + inside.str.replace_all(old, new, literal=True) + rest,
            respelling=pl.lit(number, pl.Int64),
        )
        for number, (old, new) in enumerate(changes, 1)
    ]
    every = pl.concat([parted, *variants]).drop("inside")
    return every.unique(["id", "segments", "canonical"], keep="first")
