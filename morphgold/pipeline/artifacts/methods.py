"""The methods of `Workspace` that concern any artifact."""

from morphgold.errors import MorphgoldError
from morphgold.pipeline.project import AnyPath, Feature


class ArtifactMethods(Feature):
    def forget(self, output: AnyPath) -> None:
        """Stop keeping a command's output up to date. Its files stay."""
        if not self._store.artifacts.forget(self._project.name_of(output)):
            raise MorphgoldError(f"{output} is not an artifact; `morphgold status` lists them")
