"""What the settings of every artifact have."""

from pydantic import Field

from morphgold.pipeline.sections import Lang, Section


class ArtifactSettings(Section):
    lang: Lang
    output: str = Field(min_length=1)
