"""Work on a corpus in shards that resume, on this machine's cores or on a dask cluster.

One process reads the text and hands it out, so workers need no access to the files. A result is
kept under the hash of its shard until the whole is done. A command that was stopped reads the text
again, and works only on the shards that have no result.
"""

import os
import shutil
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from morphgold.atomic import atomic_file
from morphgold.errors import MorphgoldError, needs_extra

T = TypeVar("T")

SHARD_BYTES = 1 << 25

_MOST_AHEAD = 32


def grouped(parts: Iterable[T], size: Callable[[T], int], share: float = 1) -> Iterator[list[T]]:
    shard, total = [], 0
    for part in parts:
        shard.append(part)
        if (total := total + size(part)) >= share * SHARD_BYTES:
            yield shard
            shard, total = [], 0
    if shard:
        yield shard


@contextmanager
def _workers(cluster: str | None) -> Iterator[tuple[Executor, int]]:
    if cluster is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with ThreadPoolExecutor(cores) as executor:
            yield executor, cores or 1
        return
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
    try:
        client = Client(cluster, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MorphgoldError(f"no dask scheduler answers at {cluster} ({error})") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
        except KilledWorker as error:
            raise MorphgoldError(
                "the cluster's workers keep dying; give them more memory"
            ) from error


class Shards:
    def __init__(self, folder: Path, cluster: str | None = None) -> None:
        self._folder, self._cluster = folder, cluster

    def results(
        self, work: Callable[[T], bytes], shards: Iterable[tuple[str, T]]
    ) -> Iterator[bytes]:
        """In the order of the shards, each of which comes with its hash."""
        waiting: deque[tuple[Path, Future[bytes] | None]] = deque()

        def oldest() -> bytes:
            path, future = waiting.popleft()
            if future is None:
                return path.read_bytes()
            with atomic_file(path) as draft:
                draft.write_bytes(result := future.result())
            return result

        with _workers(self._cluster) as (executor, count):
            for name, shard in shards:
                path = self._folder / name
                waiting.append((path, None if path.exists() else executor.submit(work, shard)))
                if len(waiting) > min(count, _MOST_AHEAD):
                    yield oldest()
            while waiting:
                yield oldest()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
