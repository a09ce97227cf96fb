"""Artifacts: what each one reads, whether that has changed, and the record of building it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl

from morphgold.db.artifacts import Artifact
from morphgold.files import digest, file_digest
from morphgold.morphology.frames import frame_digest
from morphgold.pipeline.project import Language, Project
from morphgold.pipeline.settings import ArtifactSettings

S = TypeVar("S", bound=ArtifactSettings)

Inputs = Mapping[str, Any]
"""Frames and JSON-like values, under names that can finish the phrase "the … changed"."""

EDITED = "its files were changed or removed"


def _digests(inputs: Inputs) -> dict[str, str]:
    return {
        name: frame_digest(value) if isinstance(value, pl.DataFrame) else digest(value)
        for name, value in inputs.items()
    }


class Target(ABC, Generic[S]):
    """Something that is built from the store."""

    kind: ClassVar[str]
    settings_type: ClassVar[type[ArtifactSettings]]
    reads_predictions: ClassVar[bool] = True

    def __init__(self, project: Project, settings: S) -> None:
        self.project = project
        self.settings = settings
        self.lang = settings.lang
        self.langs = settings.lang.split(",")
        self.path = project.path_of(settings.output)
        self.name = project.name_of(self.path)

    @abstractmethod
    def read(self, language: Language) -> Inputs:
        """All that it is built from, and no more: anything here can make it stale."""

    @abstractmethod
    def make(self, inputs: Inputs) -> tuple[list[str], Callable[[], None] | None]:
        """Write the files. Returns their paths from `path`, and what to store with the record."""

    def input(self, inputs: Inputs, lang: str, name: str) -> Any:
        return inputs[self._named(lang, name)]

    def _named(self, lang: str, name: str) -> str:
        return f"{lang} {name}" if len(self.langs) > 1 else name

    def _inputs(self) -> Inputs:
        read = {lang: self.read(self.project.language(lang)) for lang in self.langs}
        return {self._named(lang, n): value for lang in read for n, value in read[lang].items()}

    def _stamp(self) -> str:
        languages = map(self.project.language, self.langs)
        return " ".join(one.stamp(predictions=self.reads_predictions) for one in languages)

    @property
    def record(self) -> Artifact | None:
        return self.project.store.artifacts.all().get(self.name)

    def intact(self, record: Artifact) -> bool:
        paths: dict[Path, str] = {self.path / name: sha for name, sha in record.files.items()}
        return all(path.is_file() and file_digest(path) == sha for path, sha in paths.items())

    def why_stale(self, *, remember: bool = False) -> str | None:
        """With `remember`, a finding that nothing it read has changed is stored for next time."""
        record = self.record
        if record is None or record.kind != self.kind:
            return "not built yet"
        recorded = self.settings_type.of(**record.settings | {"output": self.settings.output})
        if recorded != self.settings:
            return "its settings changed"
        if not self.intact(record):
            return EDITED
        with self.project.store.reading():
            stamp = self._stamp()
            if stamp == record.stamp:
                return None
            now = _digests(self._inputs())
        if changed := [name for name in now if now[name] != record.inputs.get(name)]:
            return f"the {' and the '.join(changed)} changed"
        if remember:
            self.project.store.artifacts.save(replace(record, stamp=stamp))
        return None

    def check(self) -> None:
        """Raises if there is nothing to build it from."""
        for lang in self.langs:
            self.project.require(lang)

    def refresh(self) -> str | None:
        """Build it if it is stale. Returns why it was."""
        if reason := self.why_stale(remember=True):
            self.check()
            self.build()
        return reason

    def build(self, *, track: bool = True) -> None:
        store = self.project.store
        with store.reading():
            stamp, inputs = self._stamp(), self._inputs()
        if track and (record := self.record):
            # If this is killed after its files are written, they must not pass for the user's edit.
            store.artifacts.save(replace(record, stamp="", inputs={}, files={}))
        files, finish = self.make(inputs)
        with store.writing():
            if finish:
                finish()
            if not track or self.name.startswith("/dev/") or self.path.is_fifo():
                store.artifacts.forget(self.name)
                return
            record = Artifact(
                path=self.name,
                kind=self.kind,
                settings=self.settings.model_dump(mode="json", exclude={"output"}),
                inputs=_digests(inputs),
                stamp=stamp,
                files={name: file_digest(self.path / name) for name in files},
            )
            store.artifacts.save(record)
