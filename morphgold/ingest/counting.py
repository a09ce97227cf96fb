"""Counting pretokens with Polars, in memory that does not grow with the corpus."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from morphgold.morphology.script import PRETOKEN

_PARTITIONS = 32
_WORTH_COMPILING = 1 << 24


def count_pretokens(block: str) -> pl.DataFrame:
    """`pretoken, count` for a run of whole lines.

    Cutting at spaces and counting comes first, so that the slow steps, normalising and the
    pattern, see each distinct string once.
    """
    chunk = pl.col("chunk")
    chunks = pl.DataFrame({"chunk": ["\n" + block[:-1]]}).select(
        chunk.str.replace_all("\n", " \n", literal=True).str.split(" ").explode().slice(1)
    )
    spaced = pl.when(chunk.str.starts_with("\n")).then(chunk).otherwise(" " + chunk)
    return _cut(chunks.group_by("chunk").len("count").with_columns(chunk=spaced))


def count_shard(blocks: Sequence[bytes]) -> bytes:
    """The counts of runs of whole lines, as Arrow. A little text is not worth loading Numba for."""
    if sum(map(len, blocks)) < _WORTH_COMPILING:
        counts = _summed([count_pretokens(block.decode()) for block in blocks])
    else:
        from morphgold.morphology.chunks import Chunks

        chunks = Chunks()
        numbers, _ = chunks.number(b"".join(blocks))
        spelled = chunks.spelled().cast(pl.String)
        counts = _cut(pl.DataFrame({"chunk": spelled, "count": np.bincount(numbers)[1:]}))
    return counts.write_ipc(None, compression="lz4").getvalue()


def count_listed(words: pl.DataFrame) -> pl.DataFrame:
    """`pretoken, count` for a word list, whose words count as if they stood in running text."""
    return _cut(words.select("count", chunk=" " + pl.col("word")))


def _cut(chunks: pl.DataFrame) -> pl.DataFrame:
    pretoken = pl.col("chunk").str.normalize("NFC").str.extract_all(PRETOKEN)
    cut = chunks.select(pl.col("count").cast(pl.Int64), pretoken=pretoken).explode("pretoken")
    return cut.group_by("pretoken").sum()


class Tally:
    """Sums counts. What outgrows memory goes to disk, and is summed one partition at a time."""

    def __init__(self, folder: Path, *, in_memory: int = 3_000_000) -> None:
        self._folder = folder
        self._in_memory = in_memory
        self._held = [pl.DataFrame(schema={"pretoken": pl.String, "count": pl.Int64})]
        self._spills = 0

    def add(self, counts: pl.DataFrame) -> None:
        self._held.append(counts)
        if sum(map(len, self._held)) > self._in_memory:
            self._held = [_summed(self._held)]
            if len(self._held[0]) > self._in_memory // 2:
                self._spill()

    def _spill(self) -> None:
        held = _summed(self._held)
        partition = pl.col("pretoken").hash() % _PARTITIONS
        for (number,), part in held.with_columns(n=partition).group_by("n"):
            data = part.drop("n").write_ipc(None, compression="lz4").getbuffer()
            (self._folder / f"{number}.{self._spills}.arrow").write_bytes(data)
        self._held = [held.clear()]
        self._spills += 1

    def commonest(self, limit: int) -> tuple[pl.DataFrame, int]:
        """The `limit` commonest pretokens with exact counts, and how many others there were."""
        if self._spills:
            self._spill()
        kept = _summed(self._held)
        total = len(kept)
        for number in range(_PARTITIONS):
            if files := list(self._folder.glob(f"{number}.*.arrow")):
                part = _summed([pl.read_ipc(file.read_bytes()) for file in files])
                total += len(part)
                kept = _top(pl.concat([kept, part]), limit)
        kept = _top(kept, limit)
        return kept, total - len(kept)


def _summed(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).group_by("pretoken").sum()


def _top(counts: pl.DataFrame, limit: int) -> pl.DataFrame:
    if len(counts) <= limit:
        return counts
    return counts.top_k(limit, by=["count", "pretoken"], reverse=[False, True])
