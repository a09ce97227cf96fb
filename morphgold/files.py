"""Hashing files, reading settings, and writing them whole or not at all."""

import hashlib
import json
import secrets
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from morphgold.errors import InputError, check_version, explain

M = TypeVar("M", bound=BaseModel)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """The hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def write_json(path: Path, value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=1)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(_read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(path, error.lineno, f"not valid JSON ({error.msg})") from error


def read_toml(path: Path, model: type[M], version: int) -> M:
    """Settings of at most a format version, validated."""
    try:
        values = tomllib.loads(_read_text(path))
        check_version(path, values.get("format", 1), version)
        return model.model_validate(values)
    except tomllib.TOMLDecodeError as error:
        raise InputError(path, None, f"not valid TOML: {error}") from error
    except ValidationError as error:
        raise InputError(path, None, explain(error)) from error


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(path, line, "not valid UTF-8; save the file as UTF-8") from error


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(path, None, "is a folder; name a file")
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device, such as /dev/stdout, must not be replaced.
        return
    path = path.resolve()
    draft = _beside(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, whose files move into `path` if the block succeeds.

    Other files in `path`, such as a model's weights, stay where they are.
    """
    if path.exists() and not path.is_dir():
        raise InputError(path, None, "is a file; name a folder")
    path = path.resolve()
    draft = _beside(path)
    draft.mkdir()
    try:
        yield draft
        if path.exists() and any(path.iterdir()):
            for file in sorted(draft.iterdir()):
                file.replace(path / file.name)
        else:
            draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
