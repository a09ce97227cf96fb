"""Hashing files, and reading and writing settings."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from morphgold.decoding import read_text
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
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(path, error.lineno, f"not valid JSON ({error.msg})") from error


def read_toml(path: Path, model: type[M], version: int) -> M:
    """Settings of at most a format version, validated."""
    try:
        values = tomllib.loads(read_text(path))
        check_version(path, values.get("format", 1), version)
        return model.model_validate(values)
    except tomllib.TOMLDecodeError as error:
        raise InputError(path, None, f"not valid TOML: {error}") from error
    except ValidationError as error:
        raise InputError(path, None, explain(error)) from error
