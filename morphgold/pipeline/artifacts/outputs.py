"""Which files may be replaced: those that this workspace wrote, and that nobody has changed.

A file's hash is stored before the file is moved into place. Whenever a process is killed, what it
leaves therefore never passes for a user's edit.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from morphgold.atomic import atomic_file, atomic_folder, is_stream
from morphgold.db.outputs import Written
from morphgold.errors import InputError
from morphgold.files import file_digest
from morphgold.pipeline.project import STORE_NAME, AnyPath, Project
from morphgold.pipeline.sections import FILE_NAME

SEGMENTER = "segmenter"

_RESERVED = (FILE_NAME, f"{STORE_NAME}*", ".releases/*", "label-studio/*", "previous/*")
_MODELS = "models/*.segmenter.zip"


def model_name(lang: str) -> str:
    return _MODELS.replace("*", lang)


class NotOurs(InputError):
    """A file that `force` would replace."""

    def __init__(self, path: Path, objection: str) -> None:
        super().__init__(path, None, f"{objection}; choose another name, or pass --force")


class Outputs:
    """Writes files of one kind, such as exports. With `force` it replaces a user's files too."""

    def __init__(self, project: Project, kind: str, *, force: bool = False) -> None:
        self._project, self._store = project, project.store
        self._kind, self._force = kind, force

    def allowed(self, path: AnyPath) -> Path:
        """The absolute path, unless the workspace needs it for itself."""
        absolute = self._project.path_of(self._project.name_of(path))
        reserved = _RESERVED if self._kind == SEGMENTER else (*_RESERVED, _MODELS)
        is_store = str(absolute.resolve()) == str(self._store.database)
        if is_store or any(fnmatchcase(n, r) for n in self._names(absolute) for r in reserved):
            raise InputError(path, None, "belongs to the workspace; choose another name")
        return absolute

    def objection(self, file: Path) -> str | None:
        """Why the file is not to be replaced, if there is one."""
        if is_stream(file) or not file.is_file() or not file.stat().st_size:
            return None
        if source := self._ingested_as(file):
            return f"is the source {source!r} of this workspace"
        versions = self.versions(file)
        current = file_digest(file) if versions else None
        written = next((version for version in versions if version.digest == current), None)
        if written is None:
            return "was changed after it was written" if versions else "was not written here"
        if written.kind != self._kind:
            return f"is the workspace's {written.kind}"
        if written.home and self._is_another_workspace(Path(written.home)):
            return f"belongs to the workspace {written.home}"
        return None

    def versions(self, file: Path) -> list[Written]:
        return [version for name in self._names(file) for version in self._store.outputs.at(name)]

    def check(self, files: Iterable[Path]) -> None:
        """Raises if one of them may not be replaced. Call it before long work."""
        for file in map(self.allowed, files):
            if not self._force and (objection := self.objection(file)):
                raise NotOurs(file, objection)

    @contextmanager
    def file(self, path: AnyPath) -> Iterator[Path]:
        """A path to write to, which takes the place of `path` if it may."""
        file = self.allowed(path)
        with atomic_file(file) as draft:
            yield draft
            if not is_stream(file):
                self._claim({file: draft})

    @contextmanager
    def folder(self, path: AnyPath) -> Iterator[Path]:
        """A folder to fill, whose files move into `path` if they all may."""
        folder = self.allowed(path)
        with atomic_folder(folder) as draft:
            yield draft
            self._claim({folder / file.name: file for file in sorted(draft.iterdir())})

    def _claim(self, drafts: Mapping[Path, Path]) -> None:
        digests = {file: file_digest(draft) for file, draft in drafts.items()}
        # To write the same bytes again loses nothing, but does not make a user's file ours.
        same = [file for file in digests if file.is_file() and file_digest(file) == digests[file]]
        self.check(file for file in digests if file not in same)
        theirs = [] if self._force else [file for file in same if self.objection(file)]
        if not self._store.database.is_read_only:
            self._store.outputs.add(
                self._record(f, d) for f, d in digests.items() if f not in theirs
            )

    def _record(self, file: Path, digest: str) -> Written:
        name = self._project.name_of(file.resolve())
        home = str(self._project.root) if Path(name).is_absolute() else None
        return Written(name, digest, self._kind, home)

    def _names(self, file: Path) -> set[str]:
        """A link goes by its own name, and by that of what it leads to."""
        return {self._project.name_of(file), self._project.name_of(file.resolve())}

    def _ingested_as(self, file: Path) -> str | None:
        for source in self._store.sources.of():
            for locator in source.locator:
                # A corpus may be a whole folder, with the workspace in it.
                patterns = (locator, f"{locator}/*") if source.kind == "lexicon" else (locator,)
                if any(
                    n == locator or fnmatchcase(n, p) for n in self._names(file) for p in patterns
                ):
                    return source.name
        return None

    def _is_another_workspace(self, home: Path) -> bool:
        """A workspace that was moved keeps its outputs. A copy does not get them."""
        return (home / FILE_NAME).exists() and not home.samefile(self._project.root)
