"""Loading a tokenizer of any kind: ours from its folder, and others' from there or from the Hub."""

import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from morphgold.errors import InputError, MorphgoldError, needs_extra
from morphgold.files import read_json
from morphgold.hub import download, is_hub_id
from morphgold.tokenizers import flota
from morphgold.tokenizers.base import Tokenizer, fingerprint_of, read_manifest
from morphgold.tokenizers.morphpiece import MorphPiece
from morphgold.tokenizers.morphtok import MorphTok
from morphgold.tokenizers.plain import FILE, PlainTokenizer

FOREIGN = "plain"

_Files = Callable[[str], Any]
FILES_ON_THE_HUB = [
    "*token*.json",
    "morph*.json",
    "flota.json",
    "inner.*.json",
    "bpe.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "config.json",
]


def load_tokenizer(folder: str | PathLike[str]) -> Tokenizer:
    """The tokenizer in a folder, or that of a Hub model. `flota:` or `flota4:` before it wraps it.

    No code from the folder is run.
    """
    path = Path(folder).expanduser()
    if isinstance(folder, str) and not path.exists():
        inner, k = flota.unwrapped(folder)
        if k:
            return flota.Flota(load_tokenizer(inner), k)
        if is_hub_id(folder):
            path = download(folder, FILES_ON_THE_HUB)
    kind = read_manifest(path)
    if kind is None and not (path / FILE).exists():
        return _converted(path)
    read = []

    def files(name: str) -> Any:
        read.append(name)
        return read_json(path / name)

    try:
        tokenizer = _build(kind or FOREIGN, files)
    except MorphgoldError:
        raise
    except Exception as error:  # The tokenizers library raises nothing more specific.
        raise InputError(path, None, f"is not a whole tokenizer ({error!r})") from error
    # It is the same as it would work out for itself, and much quicker.
    tokenizer.fingerprint = fingerprint_of({name: (path / name).read_bytes() for name in read})
    return tokenizer


def _build(kind: str, files: _Files) -> Tokenizer:
    if kind == flota.Flota.kind:
        settings = files(flota.SETTINGS_FILE)
        inner = _build(settings["kind"], lambda name: files(flota.INNER + name))
        return flota.Flota(inner, int(settings["k"]))
    if kind == MorphPiece.kind:
        return MorphPiece.from_files(files)
    if kind == MorphTok.kind:
        return MorphTok.from_files(files)
    return PlainTokenizer(kind, files(FILE))


def _converted(path: Path) -> Tokenizer:
    """An older model has a vocabulary in its own format, which `transformers` can convert."""
    if not any(path.glob("vocab.*")) and not any(path.glob("*.model")):
        raise InputError(
            path, None, "holds no tokenizer; make one with `morphgold tokenizer train`"
        )
    with needs_extra("train"):
        from transformers import AutoTokenizer
    try:
        backend = AutoTokenizer.from_pretrained(path, trust_remote_code=False).backend_tokenizer
    except (AttributeError, OSError, ValueError) as error:
        raise InputError(
            path, None, f"has no tokenizer.json, and cannot be converted ({error})"
        ) from error
    return PlainTokenizer(FOREIGN, json.loads(backend.to_str()))
