"""Finding a segmenter's file: by its path, in a release's folder, or in a release on the Hub."""

from os import PathLike
from pathlib import Path

from morphgold.errors import InputError, MorphgoldError, choose
from morphgold.export.release import manifest as manifests
from morphgold.files import file_digest
from morphgold.hub import download, is_hub_id
from morphgold.segmenting.segmenter import TrainedSegmenter


def load_segmenter(
    source: str | PathLike[str],
    *,
    lang: str | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> TrainedSegmenter:
    """Load a segmenter's file, or that of a release: a folder, or `owner/name[@version]`.

    `lang` chooses among a release's languages, and `revision` is a version or a commit on the Hub.
    """
    path = Path(source).expanduser()
    if not path.exists() and isinstance(source, str) and is_hub_id(source):
        return TrainedSegmenter(_from_hub(source, lang, revision, token))
    if not path.exists():
        raise InputError(path, None, "is no segmenter's file, no release and no owner/name")
    if revision is not None:
        raise InputError(path, None, "is not on the Hub, so it has no revision to choose")
    return TrainedSegmenter(
        _checked(path, _file_of(path, str(path), lang)) if path.is_dir() else path
    )


def _from_hub(name: str, lang: str | None, revision: str | None, token: str | None) -> Path:
    """It fetches the manifest and one segmenter, and none of the gold."""
    repository, _, version = name.partition("@")
    if version and revision not in (None, version):
        raise MorphgoldError(f"{name} names a version, and the revision {revision} another")
    name = f"{repository}@{revision}" if revision else name
    folder = download(name, [manifests.FILE], kind="dataset", token=token)
    file = _file_of(folder, name, lang)
    # The cache names a folder by its commit, and a branch may have moved on meanwhile.
    return _checked(
        download(f"{repository}@{folder.name}", [file], kind="dataset", token=token), file
    )


def _file_of(folder: Path, release: str, lang: str | None) -> str:
    if not (folder / manifests.FILE).is_file():
        cause = f"is not a release: it has no {manifests.FILE}; name a release or a .segmenter.zip"
        raise InputError(release, None, cause)
    languages = manifests.read_manifest(folder).languages
    if lang is None and len(languages) != 1:
        raise InputError(release, None, f"has {', '.join(languages)}; choose one with lang=")
    lang = lang or next(iter(languages))
    if (file := choose("language", lang, languages).segmenter_file) is None:
        cure = "`morphgold release pull` and `morphgold decompose` train one from its rows"
        raise InputError(release, None, f"has no segmenter for {lang}; {cure}")
    return file


def _checked(folder: Path, file: str) -> Path:
    path = folder / file
    if not path.is_file() or file_digest(path) != manifests.read_manifest(folder).files.get(file):
        raise InputError(folder, None, f"is not as it was released: {file} changed or went missing")
    return path
