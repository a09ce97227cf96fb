"""Scores and models. They are costly, so `status` watches them and `run` leaves them be."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import polars as pl

from morphgold.db.artifacts import Artifact
from morphgold.pipeline.artifacts.staleness import Basis, Watched, content_digest
from morphgold.pipeline.project import AnyPath, Project

KINDS = ("scores", "model", "comparison")


class Result(Watched):
    """It read files, and is stale once one of them has changed."""

    def __init__(self, project: Project, record: Artifact) -> None:
        self._project, self._record = project, record
        self.lang, self.kind, self.name = record.settings["lang"], record.kind, record.path

    @classmethod
    def recorded(cls, project: Project) -> list[Self]:
        return [cls(project, r) for r in project.store.artifacts.all().values() if r.kind in KINDS]

    def basis(self) -> Basis:
        return Basis(self._record.inputs)

    def inputs_now(self) -> dict[str, str]:
        paths = {name: self._project.path_of(name) for name in self._record.inputs}
        return {name: content_digest(path) for name, path in paths.items() if path.exists()}

    def describe(self, changed: Sequence[str]) -> str:
        return f"{' and '.join(changed)} changed; run its command again"


def subject_name(project: Project, subject: AnyPath) -> str:
    """A path as the store names it, and anything else, such as a Hub id, as it is."""
    return project.name_of(subject) if Path(subject).exists() else str(subject)


def record(
    project: Project, kind: str, name: str, lang: str, read: Iterable[AnyPath], **settings: object
) -> None:
    inputs = {project.name_of(p): content_digest(Path(p)) for p in read if Path(p).exists()}
    about = {"lang": lang, **settings}
    project.store.artifacts.save(
        Artifact(path=name, kind=kind, settings=about, inputs=inputs, stamp="", files={})
    )


def save_scores(
    project: Project, lang: str, scores: pl.DataFrame, read: Mapping[str, Iterable[AnyPath]]
) -> None:
    """`scores` has the columns of the table, and `read` the files behind each subject's."""
    store = project.store
    with store.writing():
        store.scores.add(store.runs.add(lang, "evaluation"), scores)
        for subject, files in read.items():
            record(
                project,
                "scores",
                f"scores of {subject} {lang and 'in ' + lang}".strip(),
                lang,
                files,
            )
