"""Scores and models. They are costly, so `status` watches them and `run` leaves them be."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from morphgold.db.artifacts import Artifact
from morphgold.files import digest, file_digest
from morphgold.pipeline.project import AnyPath, Project

KINDS = ("scores", "model", "comparison")

_MOST_HASHED = 1 << 28


def content_digest(path: Path) -> str:
    """Of a file, or of the files at the top of a folder. A large one goes by size and time."""
    files = sorted(p for p in path.iterdir() if p.is_file()) if path.is_dir() else [path]
    return digest(
        [
            file_digest(file)
            if (s := file.stat()).st_size < _MOST_HASHED
            else (s.st_size, s.st_mtime_ns)
            for file in files
            if file.is_file() and file.name != "README.md"
        ]
    )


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


def why_stale(project: Project, artifact: Artifact) -> str | None:
    paths = {name: project.path_of(name) for name in artifact.inputs}
    changed = [
        n for n, p in paths.items() if p.exists() and content_digest(p) != artifact.inputs[n]
    ]
    return f"{' and '.join(changed)} changed; run its command again" if changed else None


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
