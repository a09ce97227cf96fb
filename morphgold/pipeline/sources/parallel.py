"""Parallel corpora: registering them in the store, and reading them again."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from morphgold.db.sources import Source
from morphgold.errors import MorphgoldError, unknown
from morphgold.files import digest
from morphgold.ingest.parallel import Pair, is_remote, read_parallel
from morphgold.ingest.paths import stem
from morphgold.morphology.pack import check_language
from morphgold.pipeline.project import Paths, Project, listed
from morphgold.pipeline.sources import keeping
from morphgold.pipeline.sources.settings import SourceSettings

log = logging.getLogger(__name__)


def direction(lang: str | Sequence[str]) -> list[str]:
    parts = [lang] if isinstance(lang, str) else lang
    codes = [check_language(code.strip()) for part in parts for code in part.split(",")]
    if len(set(codes)) != 2 or len(codes) != 2:
        raise MorphgoldError("name two languages, the source first: --lang hi,mr")
    return codes


def register(
    project: Project, sources: Paths, langs: list[str], options: Mapping[str, object]
) -> pl.DataFrame:
    locators = [
        s if isinstance(s, str) and is_remote(s) else project.name_of(s) for s in listed(sources)
    ]
    given = SourceSettings.of(lang=langs[0], sources=locators, **options)
    corpus = read_parallel(locators, langs, project.root)
    usual = locators[0].removeprefix("hf:") if is_remote(locators[0]) else stem(Path(locators[0]))
    lang, name, contents = ",".join(langs), given.name or usual, digest(corpus.pairs)
    held = project.store.sources.named(lang, name)
    if held and not given.name and held.locator != locators:
        raise MorphgoldError(f"other files are registered as {name!r}; choose a --name")
    relatives = [
        source
        for source in project.store.sources.of()
        if source.kind == "parallel"
        and (source.digest == contents or {*source.locator} & {*locators})
    ]
    settings = keeping.with_kept(given, [held] if held else relatives)
    keeping.announce(name, given, settings)
    source = Source(
        lang=lang,
        name=name,
        kind="parallel",
        locator=locators,
        digest=contents,
        revision=" ".join(corpus.revisions) or None,
        license=settings.license,
        credit=settings.credit,
        redistribute=settings.redistribute,
        settings=keeping.named(settings),
        summary={"pairs": len(corpus.pairs), "incomplete": corpus.incomplete},
    )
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
        its_langs = source.lang.split(",")
        its_pairs = read_parallel(
            source.locator, its_langs, project.root, (source.revision or "").split()
        ).pairs
        if digest(its_pairs) != source.digest:
            raise MorphgoldError(f"{source.name} has changed; ingest it again")
        pairs += its_pairs if its_langs == langs else [(b, a) for a, b in its_pairs]
    return pairs


def file_pairs(sources: Paths, targets: Paths) -> list[Pair]:
    sides = listed(sources), listed(targets)
    if len(sides[0]) != len(sides[1]):
        raise MorphgoldError("give one --target for each --source")
    corpus = read_parallel(
        [str(Path(p).absolute()) for pair in zip(*sides, strict=True) for p in pair], (), Path()
    )
    if corpus.incomplete:
        log.warning("%s pairs are left out, because one side is empty", f"{corpus.incomplete:,}")
    return corpus.pairs
