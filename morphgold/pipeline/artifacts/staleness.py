"""What is stale. Sources, artifacts, scores, models and releases all go by this one rule."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from morphgold.files import digest, file_digest

MOST_HASHED = 1 << 28
"""Larger files go by their size and time."""


class Basis(NamedTuple):
    """What something was made from."""

    inputs: Mapping[str, str]
    """The hash of each thing that it read."""
    stamp: str | None = None
    """While this stays the same, the inputs need no hashing."""
    settings: object = None


class Watched(ABC):
    """Something that is stale once its settings or its inputs differ from those on record."""

    never_made: ClassVar[str] = "not built yet"

    @abstractmethod
    def basis(self) -> Basis | None:
        """None, if it has not been made."""

    @abstractmethod
    def inputs_now(self) -> Mapping[str, str]: ...

    def stamp_now(self) -> str | None:
        return None

    def settings_now(self) -> object:
        return None

    def damage(self) -> str | None:
        """What is wrong with the thing itself."""
        return None

    def describe(self, changed: Sequence[str]) -> str:
        return f"the {' and the '.join(changed)} changed"

    def changed_inputs(self, basis: Basis) -> list[str]:
        if basis.stamp and basis.stamp == self.stamp_now():
            return []
        return [name for name, now in self.inputs_now().items() if now != basis.inputs.get(name)]

    def why_stale(self) -> str | None:
        basis = self.basis()
        if basis is None:
            return self.never_made
        if basis.settings != self.settings_now():
            return "its settings changed"
        if damage := self.damage():
            return damage
        changed = self.changed_inputs(basis)
        return self.describe(changed) if changed else None


def content_digest(path: Path) -> str:
    """Of a file, or of the files at the top of a folder."""

    def hashed(file: Path) -> object:
        stat = file.stat()
        return file_digest(file) if stat.st_size < MOST_HASHED else (stat.st_size, stat.st_mtime_ns)

    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return digest([hashed(file) for file in files if file.is_file() and file.name != "README.md"])
