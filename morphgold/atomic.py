"""Writing a file or a folder whole or not at all."""

import glob
import os
import platform
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

from morphgold.errors import InputError
from morphgold.exchange import exchanged

_DRAFT = re.compile(r"\..*-[0-9a-f]{8}\.part(\.\w+)?")


def _draft_for(path: Path) -> Path:
    """A free name beside a path, with its suffix. The drafts of processes that were killed go."""
    path.parent.mkdir(parents=True, exist_ok=True)
    start = f".{path.name[:50]}.{crc32(platform.node().encode()):x}-"
    for draft in path.parent.glob(f"{glob.escape(start)}*.part*") if os.name == "posix" else ():
        try:
            os.kill(int(draft.name.removeprefix(start).partition("-")[0]), 0)
        except ProcessLookupError:
            shutil.rmtree(draft, ignore_errors=True) if draft.is_dir() else draft.unlink(True)
        except (PermissionError, ValueError):
            continue
    suffix = path.suffix if re.fullmatch(r"\.\w{1,10}", path.suffix) else ""
    return path.with_name(f"{start}{os.getpid()}-{secrets.token_hex(4)}.part{suffix}")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """A full disk names no file, and the name of a draft means nothing to a user."""
    try:
        yield
    except OSError as error:
        if error.filename is None or any(map(_DRAFT.fullmatch, Path(str(error.filename)).parts)):
            raise OSError(error.errno, error.strerror or str(error), str(path)) from error
        raise


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which is written to as it is."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(path, None, "is a folder; name a file")
    with blaming(path):
        if is_stream(path) or _DRAFT.fullmatch(path.name):
            yield path
            return
        path = path.resolve()
        draft = _draft_for(path)
        try:
            yield draft
            draft.replace(path)
        finally:
            for leftover in path.parent.glob(f"{glob.escape(draft.name)}*"):  # SQLite adds some.
                leftover.unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, whose files move into `path` if the block succeeds.

    Other files in `path`, such as a model's weights, stay where they are.
    """
    if path.exists() and not path.is_dir():
        raise InputError(path, None, "is a file; name a folder")
    with blaming(path):
        if _DRAFT.fullmatch(path.name):
            yield path
            return
        path = path.resolve()
        draft = _draft_for(path)
        draft.mkdir()
        try:
            yield draft
            if path.exists() and any(path.iterdir()):
                _merge(draft, path)
            else:
                draft.replace(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _merge(draft: Path, folder: Path) -> None:
    written = sorted(draft.iterdir())
    staying = [file for file in folder.iterdir() if not (draft / file.name).exists()]
    # Someone whose current folder it is would be left in the old one.
    if not Path.cwd().is_relative_to(folder) and all(file.is_file() for file in staying):
        with suppress(OSError):
            for file in staying:
                os.link(file, draft / file.name, follow_symlinks=False)
            shutil.copymode(folder, draft)
            if exchanged(draft, folder):
                return
    for file in written:
        file.replace(folder / file.name)
