"""Loading `transformers` models without running anyone's code. It needs the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers

from morphgold.errors import InputError
from morphgold.hub import download, is_hub_id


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
    """A model in float32, from safetensors. `kind` is one of the `AutoModelFor…` classes."""
    folder = model_folder(name)
    if not (folder / "config.json").exists():
        raise InputError(name, None, "holds no model; if it is being trained, name a checkpoint")
    with _reading(name):
        return _guarded(kind, folder, use_safetensors=True, dtype=torch.float32, **options)


def load_as_published(kind: Any, name: str) -> tuple[Any, Any]:
    """A model in the precision that it was saved in, and its tokenizer.

    Its weights may be a `pytorch_model.bin`, which is all that many older models have.
    """
    with _reading(name):
        model = _guarded(kind, name)
        return model, transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def _guarded(kind: Any, source: str | Path, **options: Any) -> Any:
    return kind.from_pretrained(
        source,
        trust_remote_code=False,
        use_kernels=False,  # They would be fetched from the Hub, and run.
        weights_only=True,  # A pickle may give tensors, and call nothing.
        **options,
    )


@contextmanager
def _reading(name: str | Path) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, UnpicklingError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(name, None, f"is not a model of this kind ({cause})") from error
