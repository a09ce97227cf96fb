"""`[languages.L]` with its segmenter, and `[[exports]]`."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from morphgold.errors import unknown
from morphgold.export.formats import FORMATS
from morphgold.morphology.analysis import Tier
from morphgold.pipeline.artifacts.settings import ArtifactSettings
from morphgold.pipeline.gold import defaults
from morphgold.pipeline.language import LanguageSettings, LanguagesPart
from morphgold.pipeline.sections import AskedDepth, Lang, Section


class SegmenterSettings(Section):
    model: Literal["default", "seq2seq", "combined"] = "default"
    checkpoint: str | None = None
    steps: int = Field(default=6000, gt=0)

    @model_validator(mode="after")
    def _checkpoint_is_used(self) -> Self:
        if self.checkpoint and self.model == "default":
            raise ValueError("a checkpoint is for the model seq2seq or combined")
        return self


class DecomposedLanguage(LanguageSettings):
    decompose: bool = True
    segmenter: SegmenterSettings | None = None


class ModelSettings(ArtifactSettings):
    segmenter: SegmenterSettings = SegmenterSettings()


class ExportSettings(ArtifactSettings):
    format: str
    depth: AskedDepth | None = None
    min_tier: Tier = defaults.MIN_TIER
    min_count: int = Field(default=defaults.MIN_COUNT, ge=0)

    @field_validator("format")
    @classmethod
    def _is_a_format(cls, name: str) -> str:
        if name not in FORMATS:
            raise ValueError(str(unknown("export format", name, FORMATS)))
        return name


class GoldPart(LanguagesPart):
    languages: Mapping[Lang, DecomposedLanguage] = {}
    exports: list[ExportSettings] = []

    def language(self, lang: str) -> DecomposedLanguage:
        return self.languages.get(lang, DecomposedLanguage())
