"""A model as one zip file of JSON, text, Parquet and NumPy arrays. Loading it runs no code."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from morphgold.atomic import atomic_file
from morphgold.errors import InputError, check_version

FORMAT = 2

Parts = dict[str, Any]
"""Frames, arrays and JSON values, by name."""


def nested(prefix: str, parts: Parts) -> Parts:
    return {f"{prefix}/{name}": part for name, part in parts.items()}


def under(prefix: str, parts: Parts) -> Parts:
    start = f"{prefix}/"
    return {name.removeprefix(start): p for name, p in parts.items() if name.startswith(start)}


def write_archive(path: Path, parts: Mapping[str, Any]) -> None:
    with atomic_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, part in {"format": FORMAT, **parts}.items():
            buffer = io.BytesIO()
            if isinstance(part, pl.DataFrame):
                part.rechunk().write_parquet(buffer)
                name += ".parquet"
            elif isinstance(part, np.ndarray):
                np.save(buffer, part, allow_pickle=False)
                name += ".npy"
            else:
                buffer.write(json.dumps(part, ensure_ascii=False).encode())
                name += ".json"
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), buffer.getvalue(), zipfile.ZIP_DEFLATED, 1)


@contextmanager
def taking_apart(path: Path) -> Iterator[None]:
    """Names the file if its parts do not make a model."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(path, None, f"is not a whole morphgold model ({error!r})") from error


def read_archive(path: Path, only: str | None = None) -> Parts:
    parts: Parts = {}
    try:
        with zipfile.ZipFile(path) as archive:
            check_version(path, json.loads(archive.read("format.json")), FORMAT)
            for member in archive.namelist():
                name, _, kind = member.rpartition(".")
                if only not in (None, name):
                    continue
                data = io.BytesIO(archive.read(member))
                if kind == "parquet":
                    parts[name] = pl.read_parquet(data)
                else:
                    parts[name] = np.load(data) if kind == "npy" else json.load(data)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
        cause = f"is not a morphgold model ({error}); run `morphgold decompose` to make one"
        raise InputError(path, None, cause) from error
    return parts
