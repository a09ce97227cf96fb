"""`morphgold.toml`. A command's options are the settings of one of its entries."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from morphgold.errors import MorphgoldError, explain
from morphgold.files import read_toml
from morphgold.morphology.analysis import Depth, Tier
from morphgold.morphology.pack import check_language
from morphgold.verify.llm.options import Options

FORMAT = 1
FILE_NAME = "morphgold.toml"
RECIPES = Path(__file__).with_name("recipes")


def _language(lang: str) -> str:
    try:
        return check_language(lang)
    except MorphgoldError as error:
        raise ValueError(str(error)) from error


Lang = Annotated[str, AfterValidator(_language)]
Langs = Annotated[
    str,
    BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list | tuple) else v),
    AfterValidator(lambda v: ",".join(sorted({_language(code.strip()) for code in v.split(",")}))),
]
Locators = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From a command's options. None stands for the default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise MorphgoldError(explain(error)) from error


class SegmenterSettings(Section):
    model: Literal["default", "seq2seq", "combined"] = "default"
    checkpoint: str | None = None
    steps: int = Field(default=6000, gt=0)

    @model_validator(mode="after")
    def _checkpoint_is_used(self) -> Self:
        if self.checkpoint and self.model == "default":
            raise ValueError("a checkpoint is for the model seq2seq or combined")
        return self


class LanguageSettings(Section):
    max_words: int | None = Field(default=None, gt=0)
    min_count: int = Field(default=1, ge=0)
    pack: str | None = None
    decompose: bool = True
    segmenter: SegmenterSettings | None = None


class SourceSettings(Section):
    lang: Lang
    sources: Locators
    name: str | None = Field(default=None, min_length=1, max_length=100)
    license: str | None = None
    credit: str | None = None
    redistribute: bool = True


class CorpusSettings(SourceSettings):
    limit: ByteSize | None = Field(default=None, gt=0)
    column: str | None = None


class LexiconSettings(SourceSettings):
    format: str | None = None
    depth: Depth | None = None
    held_out: bool = False
    priority: int = Field(default=0, ge=-1000, le=1000)
    screen: bool | None = None


class ArtifactSettings(Section):
    lang: Lang
    output: str = Field(min_length=1)


class ModelSettings(ArtifactSettings):
    segmenter: SegmenterSettings = SegmenterSettings()


class ExportSettings(ArtifactSettings):
    format: Literal[
        "tsv", "vocabulary", "sigmorphon", "morphtable", "boundaries", "morfessor", "sutra"
    ]
    depth: Depth | None = None
    min_tier: Tier = Tier.PREDICTED
    min_count: int = Field(default=0, ge=0)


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


class ReviewSettings(Section):
    depth: Depth | None = None
    limit: int = Field(default=100, ge=0)
    double_share: float = Field(default=0.1, ge=0, le=1)


class Settings(Section):
    format: int = FORMAT
    languages: dict[Lang, LanguageSettings] = {}
    corpora: list[CorpusSettings] = []
    lexicons: list[LexiconSettings] = []
    exports: list[ExportSettings] = []
    tokenizers: list[TokenizerSettings] = []
    verify: Options = Options()
    review: ReviewSettings = ReviewSettings()

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        outputs = [Path(entry.output).as_posix() for entry in (*self.exports, *self.tokenizers)]
        names = [f"{s.name} ({s.lang})" for s in (*self.corpora, *self.lexicons) if s.name]
        for what, values in (("output", outputs), ("name", names)):
            if twice := [value for value in values if values.count(value) > 1]:
                raise ValueError(f"two entries have the {what} {twice[0]}")
        return self

    def language(self, lang: str) -> LanguageSettings:
        return self.languages.get(lang, LanguageSettings())

    def verify_options(self, **given: object) -> Options:
        """`[verify]` with a command's options on top. Prices belong to the model beside them."""
        changes = {name: value for name, value in given.items() if value is not None}
        stored = self.verify.model_dump()
        if changes.get("model", self.verify.model) != self.verify.model:
            stored |= {"input_price": None, "output_price": None}
        try:
            return Options.model_validate(stored | changes)
        except ValidationError as error:
            raise MorphgoldError(explain(error)) from error


def read_settings(path: Path) -> Settings:
    return read_toml(path, Settings, FORMAT)
