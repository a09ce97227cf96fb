"""Counting pretokens, in memory that does not grow with the corpus.

Chunks are counted first, so that the slow steps, normalising and the pattern, see each distinct
string once.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.atomic import blaming
from morphgold.morphology.script import PRETOKEN

_PARTITIONS = 32


class _Counter:
    """Counts chunks in a table of bounded size. When that is full, it is handed to `overflow`."""

    def __init__(self, overflow: Callable[["_Counter"], None]) -> None:
        from morphgold.compiled.chunks import Chunks

        self.chunks, self.counts, self._overflow = Chunks(), np.zeros(0, np.int64), overflow

    def add(
        self, text: bytes, ends: NDArray[Any] | None = None, counts: NDArray[Any] | int = 1
    ) -> None:
        if self.chunks.is_full:
            self._overflow(self)
        numbers, _, seen_before = self.chunks.number(text, ends)
        self.counts = np.pad(self.counts[:seen_before], (0, self.chunks.count - seen_before))
        np.add.at(self.counts, numbers - 1, counts)

    def pretokens(self) -> pl.DataFrame:
        return _cut(self.chunks.spelled().cast(pl.String), pl.Series(self.counts))


def count_shard(blocks: Iterable[bytes]) -> bytes:
    """The chunks of runs of whole lines, with their counts, for `Tally.add_shard`."""
    file = io.BytesIO()

    def write(counter: _Counter) -> None:
        text, ends = counter.chunks.joined()
        for array in (np.frombuffer(text, np.uint8), ends, counter.counts):
            np.save(file, array)

    counter = _Counter(write)
    for block in blocks:
        counter.add(block)
    write(counter)
    return file.getvalue()


def count_pretokens(text: str) -> pl.DataFrame:
    """`pretoken, count` for a text that is not empty."""
    counter = _Counter(lambda _: None)
    counter.add(text.encode())
    return counter.pretokens()


def count_listed(words: pl.DataFrame) -> pl.DataFrame:
    """`pretoken, count` for a word list, whose words count as if they stood in running text."""
    return _cut(" " + words["word"], words["count"].cast(pl.Int64))


def _cut(chunks: pl.Series, counts: pl.Series) -> pl.DataFrame:
    pretoken = pl.col("pretoken").str.normalize("NFC").str.extract_all(PRETOKEN)
    cut = pl.LazyFrame({"pretoken": chunks, "count": counts}).with_columns(pretoken)
    return cut.explode("pretoken").group_by("pretoken").sum().collect()


class Tally:
    """Sums counts. What outgrows memory goes to disk, and is summed one partition at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._spills = folder, 0
        self._counter = _Counter(lambda full: self._spill(full.pretokens()))
        self._listed: list[pl.DataFrame] = []

    def add_shard(self, shard: bytes) -> None:
        file = io.BytesIO(shard)
        while file.tell() < len(shard):
            text, ends, counts = (np.load(file) for _ in range(3))
            self._counter.add(text.tobytes(), ends, counts)

    def add_list(self, words: pl.DataFrame) -> None:
        self._listed.append(count_listed(words))

    def _spill(self, counts: pl.DataFrame) -> None:
        partition = pl.col("pretoken").hash() % _PARTITIONS
        for (number,), part in counts.with_columns(n=partition).group_by("n"):
            data = part.drop("n").write_ipc(None, compression="lz4").getbuffer()
            with blaming(spill := self._folder / f"{number}.{self._spills}.arrow"):
                spill.write_bytes(data)
        self._spills += 1

    def _partitions(self) -> Iterator[pl.DataFrame]:
        last = self._counter.pretokens()
        last = _summed([last, *self._listed]) if self._listed else last
        if not self._spills:
            yield last
            return
        self._spill(last)
        for number in range(_PARTITIONS):
            if files := list(self._folder.glob(f"{number}.*.arrow")):
                yield _summed([pl.read_ipc(file.read_bytes()) for file in files])

    def commonest(self, limit: int) -> tuple[pl.DataFrame, int]:
        """The `limit` commonest pretokens with exact counts, and how many others there were."""
        kept, total = pl.DataFrame(schema={"pretoken": pl.String, "count": pl.Int64}), 0
        for part in self._partitions():
            kept, total = pl.concat([kept, part]), total + len(part)
            if len(kept) > limit:
                kept = kept.top_k(limit, by=["count", "pretoken"], reverse=[False, True])
        return kept, total - len(kept)


def _summed(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).group_by("pretoken").sum()
