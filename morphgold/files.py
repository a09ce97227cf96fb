"""Hashing files, reading settings, and writing them whole or not at all."""

import ctypes
import glob
import hashlib
import json
import os
import platform
import secrets
import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


def json_bytes(value: object) -> bytes:
    return f"{json.dumps(value, ensure_ascii=False, indent=1)}\n".encode()


def write_json(path: Path, value: object) -> None:
    path.write_bytes(json_bytes(value))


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
    """A name for a draft. The drafts of processes that were killed go."""
    path.parent.mkdir(parents=True, exist_ok=True)
    start = f".{path.name[:100]}.{digest(platform.node())[:6]}-"
    for draft in path.parent.glob(f"{glob.escape(start)}*.part*") if os.name == "posix" else ():
        try:
            os.kill(int(draft.name.removeprefix(start).partition("-")[0]), 0)
        except ProcessLookupError:
            shutil.rmtree(draft, ignore_errors=True) if draft.is_dir() else draft.unlink(True)
        except (PermissionError, ValueError):
            continue
    return path.with_name(f"{start}{os.getpid()}-{secrets.token_hex(4)}.part")


def _exchanged(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    return swap is not None and swap(here, bytes(one), here, bytes(other), exchange) == 0


def _merge(draft: Path, path: Path) -> None:
    new = sorted(draft.iterdir())
    others = [own for own in path.iterdir() if not (draft / own.name).exists()]
    # Someone whose current folder it is would be left in the old one.
    if not Path.cwd().is_relative_to(path) and all(own.is_file() for own in others):
        with suppress(OSError):
            for own in others:
                os.link(own, draft / own.name, follow_symlinks=False)
            shutil.copymode(path, draft)
            if _exchanged(draft, path):
                return
    for file in new:
        file.replace(path / file.name)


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
        for own in path.parent.glob(f"{glob.escape(draft.name)}*"):  # SQLite adds files of its own.
            own.unlink()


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
            _merge(draft, path)
        else:
            draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
