"""A source keeps its settings until its user changes them by name."""

import logging
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from morphgold.db.sources import Source
from morphgold.pipeline.sources.settings import SourceSettings

log = logging.getLogger(__name__)

S = TypeVar("S", bound=SourceSettings)

RESTRICTIONS = ("license", "credit", "redistribute", "held_out")
"""These go with the data, under whatever name and from wherever it is ingested again."""

_IDENTITY = {"lang", "sources", "name"}


def named(settings: SourceSettings) -> dict[str, Any]:
    """What a source is to keep."""
    return settings.model_dump(mode="json", exclude=_IDENTITY, exclude_defaults=True)


def with_kept(given: S, sources: Iterable[Source], which: Collection[str] | None = None) -> S:
    """What is not given comes from the first of the sources that has it."""
    open_fields = type(given).model_fields.keys() - given.model_fields_set
    kept = {
        name: value
        for source in reversed(list(sources))
        for name, value in source.settings.items()
        if name in open_fields and (which is None or name in which)
    }
    return type(given).model_validate(given.model_dump(exclude_unset=True) | kept)


def announce(name: str, given: SourceSettings, settings: SourceSettings) -> None:
    kept = {k: v for k, v in named(settings).items() if k not in given.model_fields_set}
    if kept:
        log.info("%s keeps %s", name, ", ".join(f"{k} = {v}" for k, v in kept.items()))
