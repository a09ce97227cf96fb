"""Finding a release by name. A workspace keeps a copy of each, to be the next one's parent."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from morphgold.atomic import atomic_folder
from morphgold.db.releases import ReleaseRecord
from morphgold.errors import MorphgoldError
from morphgold.export.release.folder import Release
from morphgold.export.release.manifest import FILE
from morphgold.hub import download, is_hub_id
from morphgold.pipeline.artifacts.staleness import Basis, Watched
from morphgold.pipeline.project import AnyPath, Project

_FILES = ("*.json", "*.md", "*.parquet", "*.tsv", "*.zip")


class Frozen(Watched):
    """A release never changes, but the languages that it was created from move on."""

    def __init__(self, project: Project, release: ReleaseRecord) -> None:
        self._project, self._stamps = project, release.stamps

    def basis(self) -> Basis:
        return Basis(self._stamps)

    def inputs_now(self) -> dict[str, str]:
        return {lang: self._project.language(lang).stamp() for lang in self._stamps}

    def describe(self, changed: Sequence[str]) -> str:
        return f"{' and '.join(changed)} may have changed since"


def shelved(project: Project, digest: str) -> Path:
    return project.root / ".releases" / digest[:16]


def copy(release: Release, folder: Path) -> None:
    with atomic_folder(folder) as draft:
        for name in (*release.manifest.files, FILE):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(release.folder / name, draft / name)


def pin(project: Project, release: Release) -> str:
    """Copy a release to the shelf. Returns the copy's path in the workspace."""
    if not (folder := shelved(project, release.manifest.digest)).exists():
        copy(release, folder)
    return project.name_of(folder)


def keep(project: Project, release: Release, stamps: dict[str, str]) -> None:
    manifest = release.manifest
    pin(project, release)
    parent = manifest.lineage[-1].digest if manifest.lineage else None
    project.store.releases.save(ReleaseRecord(manifest.version, manifest.digest, parent, stamps))


def by_digest(project: Project, digest: str) -> Release:
    if not shelved(project, digest).exists():
        version = next((k.version for k in project.store.releases.all() if k.digest == digest), "")
        raise MorphgoldError(
            f"this folder has no copy of the release {version}; name its folder or its repository"
        )
    return Release(shelved(project, digest))


def find(project: Project, name: AnyPath) -> Release:
    """A folder, the version of a release that the workspace knows, or `owner/name[@version]`."""
    path, records = Path(name).expanduser(), project.store.releases.all()
    if (path / FILE).exists():
        return Release(path)
    if digests := [k.digest for k in records if str(name) in (k.version, k.digest)]:
        return by_digest(project, digests[-1])
    if isinstance(name, str) and is_hub_id(name):
        return Release(download(name, _FILES, kind="dataset"))
    if path.exists():
        return Release(path)
    versions = ", ".join(k.version for k in records) or "none"
    raise MorphgoldError(
        f"{name} is no folder, no owner/name and no release of this workspace ({versions})"
    )
