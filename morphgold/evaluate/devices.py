"""Where models run, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bf16() -> bool:
    """Where the hardware lacks it, it is many times slower than float32."""
    if best_device().type == "cpu":
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return best_device().type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def mixed_precision() -> Iterator[None]:
    """For training. On a CPU, the fused attention's backward pass is slow in bf16."""
    device = best_device().type
    with (
        torch.autocast(device, torch.bfloat16, has_bf16()),
        sdpa_kernel(SDPBackend.MATH) if device == "cpu" and has_bf16() else nullcontext(),
    ):
        yield
