"""Putting a folder on the Hub as one commit and a tag, without undoing anyone else's commit."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError

from morphgold.errors import MorphgoldError
from morphgold.export.release.manifest import FILE, Manifest, read_manifest
from morphgold.hub import reaching


class Pushed(NamedTuple):
    url: str
    tag: str
    commit: str
    changed: bool


class Repository:
    def __init__(self, name: str, kind: Literal["dataset", "model"]) -> None:
        self.name, self._kind, self._api = name, kind, HfApi()

    def _manifest(self, commit: str) -> Manifest | None:
        info = self._api.repo_info(self.name, repo_type=self._kind, revision=commit)
        if FILE not in {file.rfilename for file in getattr(info, "siblings", None) or ()}:
            return None
        path = self._api.hf_hub_download(self.name, FILE, repo_type=self._kind, revision=commit)
        return read_manifest(Path(str(path)).parent)

    def tagged(self, tag: str) -> str | None:
        """The commit of a tag."""
        refs = self._api.list_repo_refs(self.name, repo_type=self._kind)
        if all(ref.name != tag for ref in refs.tags):
            return None
        return self._api.repo_info(self.name, repo_type=self._kind, revision=tag).sha

    def _holds(self, commit: str, manifest: Manifest) -> bool:
        folder = self._api.snapshot_download(
            self.name, repo_type=self._kind, revision=commit, allow_patterns=list(manifest.files)
        )
        return not manifest.damage(Path(str(folder)))

    def push(
        self,
        folder: Path,
        manifest: Manifest,
        *,
        public: bool,
        may_follow: Callable[[str, Manifest | None], bool],
    ) -> Pushed:
        """`may_follow` says whether the latest commit, with its manifest, is one that we know."""
        with reaching(self.name):
            url = self._api.create_repo(
                self.name, repo_type=self._kind, private=not public, exist_ok=True
            )
            self.name, tag = url.repo_id, manifest.version
            if commit := self.tagged(tag):
                if (published := self._manifest(commit)) and published.digest == manifest.digest:
                    return Pushed(str(url), tag, commit, False)
                raise MorphgoldError(
                    f"{self.name} has other content under the tag {tag}, and a tag is never "
                    "moved; choose a new version"
                )
            info = self._api.repo_info(self.name, repo_type=self._kind)
            if not info.private and not public:
                raise MorphgoldError(f"{self.name} is public; pass --public to push to it")
            head, files = (
                str(info.sha),
                {file.rfilename for file in getattr(info, "siblings", None) or ()},
            )
            published = self._manifest(head)
            # A push that was cut short after its commit lacks only the tag.
            if not (
                published and published.digest == manifest.digest and self._holds(head, manifest)
            ):
                if files - {".gitattributes"} and not may_follow(head, published):
                    raise MorphgoldError(
                        f"{self.name} has a commit that this does not build on; pull it and create "
                        f"the release again, or replace it with --parent-commit {head}"
                    )
                stale = (files & set(published.files if published else ())) - set(manifest.files)
                head = self._commit(folder, manifest, stale, info.sha)
            self._api.create_tag(self.name, tag=tag, revision=head, repo_type=self._kind)
            return Pushed(str(url), tag, head, True)

    def _commit(self, folder: Path, manifest: Manifest, stale: set[str], parent: str | None) -> str:
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, folder / name) for name in (*manifest.files, FILE)),
            *map(CommitOperationDelete, sorted(stale)),
        ]
        try:
            return self._api.create_commit(
                self.name,
                operations,
                commit_message=f"Release {manifest.version}",
                repo_type=self._kind,
                parent_commit=parent,
            ).oid
        except HfHubHTTPError as error:
            if error.response.status_code in (409, 412):
                raise MorphgoldError(
                    f"someone else has just committed to {self.name}; nothing was changed"
                ) from None
            raise
