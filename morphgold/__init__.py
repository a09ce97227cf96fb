"""Morphological gold standards, and the tokenizers that are built from them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from morphgold.version import __version__ as __version__

if TYPE_CHECKING:
    from morphgold.errors import MorphgoldError
    from morphgold.pipeline.workspace import Workspace
    from morphgold.segmenting.loading import load_segmenter
    from morphgold.tokenizers.kinds import load_tokenizer

__all__ = ["MorphgoldError", "Workspace", "load_segmenter", "load_tokenizer"]

# Imported on first use, so that `morphgold --help` does not wait for Polars and SQLAlchemy.
_HOMES = {
    "MorphgoldError": "morphgold.errors",
    "Workspace": "morphgold.pipeline.workspace",
    "load_segmenter": "morphgold.segmenting.loading",
    "load_tokenizer": "morphgold.tokenizers.kinds",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'morphgold' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
