"""Compiling with Numba's cache, for kernels that call kernels in other files.

Numba builds a callee into its caller, but watches only the caller's file, so it would go on running
the old callee. Going without the cache is no cure: the tagger's kernels take 20 s to compile.

Numba names a cache file after the function, so the name here ends in a hash of the function's whole
folder. A kernel must therefore take its callees and constants from that folder alone.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F, **options: bool) -> F:
    """Compile a function at its first call. It runs without the GIL."""
    function.__qualname__ += f"_{_folder_hash(Path(inspect.getfile(function)).parent)}"
    return cast(F, njit(cache=True, nogil=True, **options)(function))  # type: ignore[call-overload]


def leaf(function: F) -> F:
    """A kernel that allocates nothing. Counting references would be most of its time."""
    return kernel(function, _nrt=False)


@cache
def _folder_hash(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]
