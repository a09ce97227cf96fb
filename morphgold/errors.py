"""The errors that a user can cause and cure."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from enum import StrEnum
from os import PathLike
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pydantic import ValidationError

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)


class MorphgoldError(Exception):
    """A mistake in the input or the settings. The message is one line: the cause and the cure."""

    def __init__(self, message: str) -> None:
        # It may quote the input, which may be a single enormous word.
        super().__init__(re.sub(r"(\S{300})\S{100,}", r"\1…", message))


class InputError(MorphgoldError):
    """A fault at a place in a user's file."""

    def __init__(self, path: str | PathLike[str], line: int | None, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}")


class Faults(MorphgoldError):
    """Every fault that a check found, one a line."""

    def __init__(self, outcome: str, faults: Sequence[str]) -> None:
        super().__init__("\n  ".join([f"{outcome}:", *faults]))
        self.faults = list(faults)


def unknown(what: str, name: str, choices: Iterable[str]) -> MorphgoldError:
    """The error for a name that is not one of `choices`."""
    names = list(choices)
    if close := get_close_matches(name, names, n=1):
        return MorphgoldError(f"unknown {what} {name!r}; did you mean {close[0]!r}?")
    return MorphgoldError(f"unknown {what} {name!r}; choose from: {', '.join(names) or 'none'}")


def choose(what: str, name: str, table: Mapping[str, T]) -> T:
    """Look a user's choice up in a table."""
    if name not in table:
        raise unknown(what, name, table)
    return table[name]


def member(kind: type[E], name: str) -> E:
    return choose(kind.__name__.lower(), name, {option.value: option for option in kind})


def explain(error: "ValidationError") -> str:
    """Every fault that pydantic found, on one line."""
    faults = []
    for fault in error.errors():
        place = " ".join(f"#{p + 1}" if isinstance(p, int) else p for p in fault["loc"])
        cause = "unknown setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        faults.append(f"{place}: {cause}".removeprefix(": ").replace("Value error, ", ""))
    return "; ".join(faults)


def check_version(path: str | PathLike[str], version: object, supported: int) -> None:
    """Refuse a stored format that a later morphgold wrote."""
    if not isinstance(version, int) or version < 1:
        raise InputError(path, None, f"has no valid format version (found {version!r})")
    if version > supported:
        cause = (
            f"has format {version}, and this morphgold reads up to {supported}; upgrade morphgold"
        )
        raise InputError(path, None, cause)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{sys.executable} -m pip install "morphgold[{extra}]"'
        raise MorphgoldError(f"{error.name} is not installed; run: {command}") from error
