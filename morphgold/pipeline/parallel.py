"""Parallel corpora: registering them in the store, and reading them again."""

import logging
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from morphgold.db.sources import Source
from morphgold.errors import MorphgoldError, unknown
from morphgold.files import digest
from morphgold.ingest.parallel import Pair, is_remote, read_parallel
from morphgold.ingest.text import stem
from morphgold.morphology.pack import check_language
from morphgold.pipeline.project import Paths, Project, listed

log = logging.getLogger(__name__)


def direction(lang: str | Sequence[str]) -> list[str]:
    parts = [lang] if isinstance(lang, str) else lang
    codes = [check_language(code.strip()) for part in parts for code in part.split(",")]
    if len(set(codes)) != 2 or len(codes) != 2:
        raise MorphgoldError("name two languages, the source first: --lang hi,mr")
    return codes


def register(
    project: Project,
    sources: Paths,
    langs: list[str],
    *,
    name: str | None,
    license: str | None,
    credit: str | None,
    redistribute: bool,
) -> pl.DataFrame:
    locators = [
        s if isinstance(s, str) and is_remote(s) else project.name_of(s) for s in listed(sources)
    ]
    found = read_parallel(locators, langs, project.root)
    usual = locators[0].removeprefix("hf:") if is_remote(locators[0]) else stem(Path(locators[0]))
    source = Source(
        lang=",".join(langs),
        name=name or usual,
        kind="parallel",
        locator=locators,
        digest=digest(found.pairs),
        revision=" ".join(found.revisions) or None,
        license=license,
        credit=credit,
        redistribute=redistribute,
        summary={"pairs": len(found.pairs), "incomplete": found.incomplete},
    )
    held = project.store.sources.named(source.lang, source.name)
    if held and not name and held.locator != locators:
        raise MorphgoldError(f"other files are registered as {source.name!r}; choose a --name")
    project.store.sources.save(source)
    return pl.DataFrame(
        [{"lang": source.lang, "name": source.name, **source.summary, "changed": held != source}]
    )


def stored_pairs(project: Project, langs: list[str], names: Sequence[str]) -> list[Pair]:
    """Of the named corpora, or of all that have the two languages, in this direction."""
    held = [s for s in project.store.sources.of() if set(s.lang.split(",")) == set(langs)]
    for name in names:
        if all(source.name != name for source in held):
            raise unknown("parallel corpus", name, (source.name for source in held))
    if not held:
        raise MorphgoldError("name a --source and a --target, or run `morphgold ingest parallel`")
    pairs = []
    for source in (source for source in held if not names or source.name in names):
        own = source.lang.split(",")
        found = read_parallel(
            source.locator, own, project.root, (source.revision or "").split()
        ).pairs
        if digest(found) != source.digest:
            raise MorphgoldError(f"{source.name} has changed; ingest it again")
        pairs += found if own == langs else [(b, a) for a, b in found]
    return pairs


def file_pairs(sources: Paths, targets: Paths) -> list[Pair]:
    sides = listed(sources), listed(targets)
    if len(sides[0]) != len(sides[1]):
        raise MorphgoldError("give one --target for each --source")
    found = read_parallel(
        [str(Path(p).absolute()) for pair in zip(*sides, strict=True) for p in pair], (), Path()
    )
    if found.incomplete:
        log.warning("%s pairs are left out, because one side is empty", f"{found.incomplete:,}")
    return found.pairs
