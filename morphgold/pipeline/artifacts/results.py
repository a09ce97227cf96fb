"""Scores and models. They are costly, so `status` watches them and `run` leaves them be."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from morphgold.db.artifacts import Artifact
from morphgold.pipeline.artifacts.staleness import Basis, Watched, content_digest
from morphgold.pipeline.project import AnyPath, Project
from morphgold.tokenizers.flota import unwrapped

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


class TestData(NamedTuple):
    digest: str
    """Scores can be compared if they have the same."""
    description: str
    files: Sequence[AnyPath] = ()


def subject_name(project: Project, subject: AnyPath) -> str:
    """A path as the store names it, and anything else, such as a Hub id, as it is."""
    inner = _inner(subject)
    name = project.name_of(inner) if Path(inner).expanduser().exists() else inner
    return str(subject).removesuffix(inner) + name


def _inner(subject: AnyPath) -> str:
    """`flota:t` changes when `t` does."""
    return str(unwrapped(str(subject))[0])


def record(
    project: Project, kind: str, name: str, lang: str, read: Iterable[AnyPath], **settings: object
) -> None:
    paths = (Path(_inner(given)).expanduser() for given in read)
    inputs = {project.name_of(path): content_digest(path) for path in paths if path.exists()}
    about = {"lang": lang, **settings}
    project.store.artifacts.save(
        Artifact(path=name, kind=kind, settings=about, inputs=inputs, stamp="", files={})
    )


def _scores_name(subject: str, lang: str) -> str:
    return f"scores of {subject} in {lang}" if lang else f"scores of {subject}"


def save_scores(
    project: Project, lang: str, scores: pl.DataFrame, digests: Mapping[str, str], data: TestData
) -> None:
    """`scores` are as `to_frame` makes them, and `digests` has the hash of each subject."""
    store = project.store
    subject_digest = pl.col("subject").replace_strict(digests, default=None)
    rows = scores.with_columns(subject_digest=subject_digest, data=pl.lit(data.digest))
    with store.writing():
        store.scores.add(store.runs.add(lang, "evaluation", details={"on": data.description}), rows)
        for subject in digests:
            read = [project.path_of(_inner(subject)), *data.files]
            record(project, "scores", _scores_name(subject, lang), lang, read)


def standing_scores(project: Project) -> pl.DataFrame:
    """The scores of each subject's last scored version.

    `on` describes their data, and `is_outdated` says whether the subject has changed since.
    """
    store = project.store
    version = pl.col("subject_digest")
    scores = store.scores.latest()
    scores = scores.filter(version.eq_missing(version.last().over("lang", "task", "subject")))
    records = store.artifacts.all()

    def has_changed(lang: str, subject: str) -> bool:
        path, scored = project.path_of(_inner(subject)), records.get(_scores_name(subject, lang))
        then = scored.inputs.get(project.name_of(path)) if scored else None
        return path.exists() and content_digest(path) != then

    subjects = scores.select("lang", "subject").rows()
    changed = {subject: has_changed(*subject) for subject in set(subjects)}
    descriptions = {
        run["id"]: run["details"].get("on")
        for lang in set(scores["lang"])
        for run in store.runs.of(lang)
    }
    return scores.with_columns(
        on=pl.Series([descriptions[run] for run in scores["run"]], dtype=pl.String),
        is_outdated=pl.Series([changed[subject] for subject in subjects], dtype=pl.Boolean),
    )
