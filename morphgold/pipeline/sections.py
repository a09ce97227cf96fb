"""What the parts of `morphgold.toml` are made of. Each feature declares its own part."""

from collections.abc import Callable
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from morphgold.errors import MorphgoldError, explain
from morphgold.morphology.analysis import Depth, asked_depth
from morphgold.morphology.pack import check_language

FORMAT = 1
FILE_NAME = "morphgold.toml"

T = TypeVar("T")


def _validator(check: Callable[[Any], T]) -> Callable[[Any], T]:
    def validate(value: Any) -> T:
        try:
            return check(value)
        except MorphgoldError as error:
            raise ValueError(str(error)) from error

    return validate


_language = _validator(check_language)
AskedDepth = Annotated[Depth, BeforeValidator(_validator(lambda name: asked_depth(str(name))))]
Lang = Annotated[str, AfterValidator(_language)]
Langs = Annotated[
    str,
    BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list | tuple) else v),
    AfterValidator(lambda v: ",".join(sorted({_language(code.strip()) for code in v.split(",")}))),
]


class Section(BaseModel):
    """A table of the file. A command's options are the settings of one such table."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From a command's options. None stands for an option that was not given."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise MorphgoldError(explain(error)) from error
