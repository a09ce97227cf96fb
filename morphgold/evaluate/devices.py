"""Where models run, and loading them without running anyone's code."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from morphgold.errors import InputError
from morphgold.hub import download, is_hub_id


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


@contextmanager
def quietly() -> Iterator[None]:
    """`transformers` draws a bar for every file that it reads or writes."""
    logging = transformers.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


def model_folder(name: str | Path) -> Path:
    if isinstance(name, str) and not Path(name).exists() and is_hub_id(name):
        return download(name, ["*.json", "*.safetensors", "vocab.*", "merges.txt", "*.model"])
    return Path(name)


def load_model(kind: Any, name: str | Path, **options: Any) -> Any:
    """`kind` is one of the `AutoModelFor…` classes. Weights must be safetensors, not pickles."""
    folder = model_folder(name)
    if not (folder / "config.json").exists():
        raise InputError(name, None, "holds no model; if it is being trained, name a checkpoint")
    try:
        with quietly():
            return kind.from_pretrained(
                folder,
                trust_remote_code=False,
                use_kernels=False,  # They would be fetched from the Hub, and run.
                use_safetensors=True,
                dtype=torch.float32,
                **options,
            )
    except (OSError, ValueError) as error:
        raise InputError(name, None, f"is not a model of this kind ({str(error)[:200]})") from error
