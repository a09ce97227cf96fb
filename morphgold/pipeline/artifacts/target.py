"""Artifacts that `run` keeps up to date: what each reads, and the record of building it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import polars as pl

from morphgold.atomic import is_stream
from morphgold.db.artifacts import Artifact
from morphgold.errors import MorphgoldError
from morphgold.files import digest, file_digest
from morphgold.morphology.frames import frame_digest
from morphgold.pipeline.artifacts.outputs import Outputs
from morphgold.pipeline.artifacts.settings import ArtifactSettings
from morphgold.pipeline.artifacts.staleness import Basis, Watched
from morphgold.pipeline.language import Language
from morphgold.pipeline.project import Project

S = TypeVar("S", bound=ArtifactSettings)

Inputs = Mapping[str, Any]
"""Frames and JSON-like values, under names that can finish the phrase "the … changed"."""

ITSELF = "."


class Made(NamedTuple):
    files: tuple[str, ...] = (ITSELF,)
    """Those that make it stale if they change, by their paths from the artifact's."""
    store: Callable[[], None] = lambda: None
    """What is to be stored together with its record."""


def _digests(inputs: Inputs) -> dict[str, str]:
    return {
        name: frame_digest(value) if isinstance(value, pl.DataFrame) else digest(value)
        for name, value in inputs.items()
    }


class Target(Watched, Generic[S]):
    """Something that is built from the store."""

    kind: ClassVar[str]
    settings_type: ClassVar[type[ArtifactSettings]]
    is_folder: ClassVar[bool] = False
    reads_predictions: ClassVar[bool] = True

    def __init__(self, project: Project, settings: S) -> None:
        self.project = project
        self.settings = settings
        self.lang = settings.lang
        self.langs = settings.lang.split(",")
        self.path = project.path_of(settings.output)
        self.name = project.name_of(self.path)

    @classmethod
    def recorded(cls, project: Project) -> list[Self]:
        """Those that have been built, as they were built."""
        settings_type: Any = cls.settings_type
        return [
            cls(project, settings_type.of(**record.settings, output=name))
            for name, record in project.store.artifacts.all().items()
            if record.kind == cls.kind
        ]

    @classmethod
    @abstractmethod
    def planned(cls, project: Project) -> list[Self]:
        """Those that the settings ask for."""

    @abstractmethod
    def read(self, language: Language) -> Inputs:
        """All that it is built from, and no more: anything here can make it stale."""

    @abstractmethod
    def make(self, inputs: Inputs, draft: Path) -> Made:
        """Write the file, or fill the folder, that is to take the place of `path`."""

    def check(self) -> None:
        """Raises if there is nothing to build it from."""
        for lang in self.langs:
            self.project.require(lang)

    def input(self, inputs: Inputs, lang: str, name: str) -> Any:
        return inputs[self._named(lang, name)]

    def _named(self, lang: str, name: str) -> str:
        return f"{lang} {name}" if len(self.langs) > 1 else name

    def _inputs(self) -> Inputs:
        read = {lang: self.read(self.project.language(lang)) for lang in self.langs}
        return {self._named(lang, n): value for lang in read for n, value in read[lang].items()}

    @property
    def record(self) -> Artifact | None:
        record = self.project.store.artifacts.all().get(self.name)
        return record if record and record.kind == self.kind else None

    def basis(self) -> Basis | None:
        if (record := self.record) is None:
            return None
        settings = self.settings_type.of(**record.settings, output=self.settings.output)
        return Basis(record.inputs, record.stamp, settings)

    def settings_now(self) -> S:
        return self.settings

    def stamp_now(self) -> str:
        languages = map(self.project.language, self.langs)
        return " ".join(one.stamp(predictions=self.reads_predictions) for one in languages)

    def inputs_now(self) -> dict[str, str]:
        with self.project.store.reading():
            return _digests(self._inputs())

    def damage(self) -> str | None:
        record = self.record
        assert record is not None
        if record.withdrawn:
            return record.withdrawn
        files = {self.path / name: sha for name, sha in record.files.items()}
        if files and all(file.is_file() and file_digest(file) == files[file] for file in files):
            return None
        return (
            "its last build did not end" if self.is_ours() else "its files were changed or removed"
        )

    def is_ours(self) -> bool:
        """Whether its files are all there, as this workspace wrote them at some time."""
        outputs = Outputs(self.project, self.kind)
        return all(file.is_file() and not outputs.objection(file) for file in self._files())

    def _files(self) -> list[Path]:
        return [self.path / name for name in record.files] if (record := self.record) else []

    def refresh(self, *, force: bool = False) -> str | None:
        """Build it if it is stale. Returns why it was."""
        store = self.project.store
        with store.reading():
            reason, record, stamp = self.why_stale(), self.record, self.stamp_now()
        if reason:
            self.check()
            self.build(force=force)
        elif record and record.stamp != stamp:  # Next time, its inputs need no hashing.
            store.artifacts.save(replace(record, stamp=stamp))
        return reason

    def build(self, *, track: bool = True, force: bool = False) -> None:
        store, outputs = self.project.store, Outputs(self.project, self.kind, force=force)
        track = track and not is_stream(self.path)
        if track and store.database.is_read_only:
            raise MorphgoldError(f"the workspace is read-only, so {self.name} needs --no-track")
        outputs.check(self._files())
        with store.reading():
            stamp, inputs = self.stamp_now(), self._inputs()
        with (outputs.folder if self.is_folder else outputs.file)(self.path) as draft:
            made = self.make(inputs, draft)
            files = {name: file_digest(draft / name) for name in made.files if track}
        if not track:
            if self.record and not store.database.is_read_only:
                store.artifacts.forget(self.name)
            return
        record = Artifact(
            path=self.name,
            kind=self.kind,
            settings=self.settings.model_dump(mode="json", exclude={"output"}),
            inputs=_digests(inputs),
            stamp=stamp,
            files=files,
        )
        with store.writing():
            made.store()
            store.artifacts.save(record)
