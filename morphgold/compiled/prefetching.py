"""The prefetch instruction, which Numba lacks.

Numbering chunks waits mostly for memory. On 121 MB of English, Hindi, Marathi and Gujarati, one
core of an AMD EPYC does 172 MB/s with it and 117 MB/s without.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic

_instruction: Callable[[Any], Callable[[Any], Any]] = intrinsic


@_instruction
def prefetch(_context: Any, address: Any) -> Any:
    """Start to bring the memory at an address into the cache, without waiting for it."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, kept_close, as_data = int32_t(0), int32_t(3), int32_t(1)
        pointer = builder.inttoptr(arguments[0], voidptr_t)
        builder.call(function, [pointer, to_read, kept_close, as_data])

    return types.void(types.int64), generate
