"""`[[tokenizers]]`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from morphgold.morphology.analysis import Depth, Tier
from morphgold.pipeline.artifacts.settings import ArtifactSettings
from morphgold.pipeline.sections import Langs, Section

_OPTIONS_OF_KINDS = {
    "gamma": ["sutra"],
    "schedule": ["sutra"],
    "min_count": ["morphpiece"],
    "fuse": ["morphpiece"],
    "extra_tokens": ["morph", "morphpiece"],
    "transition": ["superbpe"],
}


class TokenizerSettings(ArtifactSettings):
    lang: Langs
    kind: Literal[
        "morph",
        "sutra",
        "morphpiece",
        "morphtok",
        "bpe",
        "wordpiece",
        "unigram",
        "sentencepiece",
        "superbpe",
    ]
    vocab_size: int = Field(gt=0, le=2_000_000)
    depth: Depth = Depth.FULL
    min_tier: Tier = Tier.PREDICTED
    min_confidence: float = Field(default=0.0, ge=0, le=1)
    gamma: float = Field(default=4.0, ge=0, le=100)
    schedule: Literal["linear", "exponential"] = "linear"
    min_count: int = Field(default=5, ge=0)
    extra_tokens: float | None = Field(default=None, ge=0, le=10)
    fuse: bool = False
    transition: float = Field(default=0.9, gt=0, le=1)
    flota: int | None = Field(default=None, gt=0, lt=100)
    keep_ids: bool = False
    release: str | None = None

    @model_validator(mode="after")
    def _options_are_used(self) -> Self:
        for option, kinds in _OPTIONS_OF_KINDS.items():
            if (
                getattr(self, option) != type(self).model_fields[option].default
                and self.kind not in kinds
            ):
                raise ValueError(
                    f"{option} is an option of {' and '.join(kinds)}, not of {self.kind}"
                )
        return self


class TokenizersPart(Section):
    tokenizers: list[TokenizerSettings] = []
