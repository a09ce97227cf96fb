"""`[[corpora]]` and `[[lexicons]]`."""

from typing import Annotated

from pydantic import BeforeValidator, ByteSize, Field

from morphgold.morphology.analysis import Depth
from morphgold.pipeline.sections import Lang, Section

Locators = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]
# A source keeps what is not named again, so there has to be a way to name "none".
Text = Annotated[str | None, BeforeValidator(lambda v: None if v == "" else v)]
Limit = Annotated[ByteSize | None, BeforeValidator(lambda v: None if v == "all" else v)]


class SourceSettings(Section):
    lang: Lang
    sources: Locators
    name: str | None = Field(default=None, min_length=1, max_length=100)
    license: Text = None
    credit: Text = None
    redistribute: bool = True


class CorpusSettings(SourceSettings):
    limit: Limit = Field(default=None, gt=0)
    column: Text = None


class LexiconSettings(SourceSettings):
    format: Text = None
    depth: Depth | None = None
    held_out: bool = False
    priority: int = Field(default=0, ge=-1000, le=1000)
    screen: bool | None = None


class SourcesPart(Section):
    corpora: list[CorpusSettings] = []
    lexicons: list[LexiconSettings] = []
