"""Ingesting sources: naming them, skipping those that have not changed, and storing the rest."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

import polars as pl

from morphgold.db.corpora import Contents
from morphgold.db.sources import Source
from morphgold.errors import MorphgoldError, unknown
from morphgold.files import digest, file_digest
from morphgold.ingest import storing
from morphgold.ingest.corpus import is_remote, read_corpus
from morphgold.ingest.lexicon import Lexicon, read_lexicon, write_rejects
from morphgold.ingest.lexicons.entries import Context
from morphgold.ingest.text import find_files, printable, stem
from morphgold.morphology.frames import frame_digest
from morphgold.pipeline.project import Project
from morphgold.pipeline.settings import CorpusSettings, LexiconSettings
from morphgold.shards import Shards

log = logging.getLogger(__name__)

_REJECTS_SHOWN = 5
_MOST_HASHED = 1 << 28
_PUBLIC = {
    "morphynet": ("CC-BY-SA-3.0", "Batsuren, Bella and Giunchiglia 2021"),
    "wordfreq": ("CC-BY-SA-4.0", "Robyn Speer, and the sources that wordfreq names"),
    "indiccorp": ("CC0-1.0", "AI4Bharat; Doddapaneni et al. 2023"),
    "openwebtext": ("CC0-1.0", "Gokaslan and Cohen 2019"),
}
"""The licence and the credit of the sources that morphgold knows by name."""


class Ingestion:
    """One source that is to be in the store."""

    def __init__(
        self,
        project: Project,
        settings: CorpusSettings | LexiconSettings,
        cluster: str | None = None,
    ) -> None:
        self.project = project
        self.settings = settings
        self.lang = settings.lang
        self.is_corpus = isinstance(settings, CorpusSettings)
        self.kind = "corpus" if self.is_corpus else "lexicon"
        self.pack = project.pack(self.lang)
        self.shards = Shards(
            project.root / ".shards" / digest(self.lang, settings.sources)[:16], cluster
        )

    @cached_property
    def files(self) -> list[Path]:
        local = [
            s for s in self.settings.sources if not (self.is_corpus and is_remote(s, self.lang))
        ]
        folders = [s[3:] for s in self.settings.sources if s.startswith("hf:/")]
        found = (find_files(s, self.project.root) for s in (*local, *filter(_is_folder, folders)))
        return list(dict.fromkeys(path for paths in found for path in paths))

    @property
    def _options(self) -> str:
        # Of a pack, only the script bears on how a corpus is read.
        pack = self.pack.script if self.is_corpus else self.pack.digest
        return digest(self.settings.model_dump(exclude={"name", "sources"}), pack)[:16]

    @cached_property
    def _times(self) -> str:
        return digest([(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in self.files])[:16]

    @cached_property
    def _bytes(self) -> str:
        if not all(path.is_file() for path in self.files):
            return ""  # A pipe can be read only once.
        if sum(path.stat().st_size for path in self.files) > _MOST_HASHED:
            return self._times
        return digest([file_digest(path) for path in self.files])

    def held(self) -> Source | None:
        """The source that this one replaces: that of its name or, without one, of its files."""
        sources = self.project.store.sources.of(self.lang)
        if self.settings.name:
            return next((s for s in sources if s.name == self.settings.name), None)
        same = (s for s in sources if s.kind == self.kind and self._has_files_of(s))
        return next(same, None)

    def _has_files_of(self, source: Source) -> bool:
        piped = any(locator.startswith(("/dev/", "/proc/")) for locator in source.locator)
        return not piped and set(source.locator) <= set(self.settings.sources)

    def why_stale(self) -> str | None:
        """Raises if one of its files is missing."""
        times_now, held = self._times, self.held()
        if held is None:
            return "not ingested yet"
        options, times, contents = (held.stamp or "::").split(":")
        if options != self._options or held.locator != self.settings.sources:
            return "its settings changed"
        if not contents or (times != times_now and contents != self._bytes):
            return "its files changed"
        return None

    def default_name(self) -> str:
        first = self.settings.sources[0]
        if getattr(self.settings, "format", None) == "morphynet":
            return "morphynet"
        if self.is_corpus and is_remote(first, self.lang):
            return first.removeprefix("hf:").partition("@")[0]
        return re.sub(r"[*?\[\]]", "", stem(self.project.path_of(first))).strip("_-. ") or self.kind

    def read(self) -> tuple[Source, Contents | pl.DataFrame]:
        settings = self.settings
        source = Source(
            lang=self.lang,
            name=settings.name or self.default_name(),
            kind="corpus" if self.is_corpus else "lexicon",
            locator=settings.sources,
            digest=self._bytes,
            stamp=f"{self._options}:{self._times}:{self._bytes}",
            license=settings.license,
            credit=settings.credit,
            redistribute=settings.redistribute,
        )
        if isinstance(settings, CorpusSettings):
            corpus = read_corpus(
                settings.sources,
                self.lang,
                self.pack,
                base=self.project.root,
                shards=self.shards,
                limit=settings.limit,
                column=settings.column,
            )
            read = replace(source, digest=corpus.digest, revision=corpus.revision)
            if len(settings.sources) == 1 and is_remote(settings.sources[0], self.lang):
                read = _credited(read, self.default_name())
            return replace(read, summary=corpus.summary), corpus.contents
        lexicon = read_lexicon(self.files, Context(self.pack, settings.depth), settings.format)
        self._report_rejects(lexicon, source.name)
        is_morphynet = lexicon.formats == ["morphynet"]
        return replace(
            _credited(source, "morphynet") if is_morphynet else source,
            digest=frame_digest(lexicon.claims.drop("origin")),
            depth=lexicon.depth,
            priority=settings.priority,
            held_out=settings.held_out,
            screened=is_morphynet if settings.screen is None else settings.screen,
            summary=lexicon.summary,
        ), lexicon.claims

    def _report_rejects(self, lexicon: Lexicon, name: str) -> None:
        # The hash keeps two sources from sharing a file, whatever their names.
        safe = re.sub(r"[^\w.-]+", "_", name)[:60]
        path = (
            self.project.root
            / "rejects"
            / f"{self.lang}-{safe}-{digest(self.settings.sources)[:6]}.tsv"
        )
        path.unlink(missing_ok=True)
        faults = [f"{r.file}:{r.line}: {printable(r.reason)}" for r in lexicon.rejects if r.faulty]
        if lexicon.rejects:
            write_rejects(path, lexicon.rejects)
        if lexicon.claims.is_empty():
            reasons = faults or [f"{n:,} rows: {why}" for why, n in lexicon.set_aside.items()]
            kept = f"; its rows are in {path}" if lexicon.rejects else ""
            cause = f"no usable row ({reasons[0] if reasons else 'it has none'}){kept}"
            raise MorphgoldError(f"{', '.join(self.settings.sources)}: {cause}")
        for fault in faults[:_REJECTS_SHOWN]:
            log.warning("%s", fault)
        if lexicon.rejects:
            log.warning(
                "%s rows were not loaded; they are in %s", f"{len(lexicon.rejects):,}", path
            )
        if machine := lexicon.claims.filter(pl.col("tier") != "imported").height:
            log.warning(
                "%s rows are marked as a machine's and keep that tier; "
                "change a row's tier to `imported` once you have checked it",
                f"{machine:,}",
            )

    def named(self, source: Source) -> Source:
        """The source under the name it has in the store, or under one that is free."""
        others = self.project.store.sources.of(self.lang)
        if held := self.held():
            if held.kind != source.kind:
                raise MorphgoldError(f"{held.name!r} is a {held.kind}; choose another --name")
            return replace(source, name=held.name)
        if self.settings.name:
            return source
        # A file that was moved or copied must not count twice.
        if twin := next((s for s in others if s.digest == source.digest), None):
            log.warning(
                "%s has the same content as %s, and takes its place", source.locator[0], twin.name
            )
            return replace(source, name=twin.name)
        names = (source.name if n == 1 else f"{source.name}-{n}" for n in count(1))
        return replace(source, name=next(n for n in names if all(s.name != n for s in others)))


def _credited(source: Source, name: str) -> Source:
    license, credit = _PUBLIC.get(name, (None, None))
    return replace(source, license=source.license or license, credit=source.credit or credit)


def _is_folder(path: str) -> bool:
    return Path(path).is_dir()


def ingest(project: Project, ingestions: Sequence[Ingestion]) -> pl.DataFrame:
    """Read everything first, then store all of it or none. Returns a row for each source."""
    store = project.store
    stale = [ingestion for ingestion in ingestions if ingestion.why_stale()]
    read = [ingestion.read() if ingestion in stale else None for ingestion in ingestions]
    rows = []
    with store.writing():
        for ingestion, result in zip(ingestions, read, strict=True):
            source, changed = ingestion.held(), False
            if result is not None:
                source, contents = ingestion.named(result[0]), result[1]
                if isinstance(contents, Contents):
                    changed = storing.store_corpus(store, source, contents)
                else:
                    changed = storing.store_lexicon(store, source, contents)
            assert source is not None
            rows.append(describe(source) | {"changed": changed})
        for lang in sorted({ingestion.lang for ingestion in ingestions}):
            _screen(project, lang)
    for ingestion in ingestions:
        ingestion.shards.discard()
    return pl.DataFrame(rows)


def remove(project: Project, lang: str, name: str) -> None:
    with project.store.writing():
        source = project.store.sources.named(lang, name)
        if source is None:
            raise unknown("source", name, (s.name for s in project.store.sources.of(lang)))
        storing.remove_source(project.store, source)
        _screen(project, lang)


def _screen(project: Project, lang: str) -> None:
    if doubts := storing.screen(project.store, lang):
        log.info("%s: the corpus casts doubt on %s imported analyses", lang, f"{doubts:,}")


def describe(source: Source) -> dict[str, object]:
    summary = source.summary
    return {
        "lang": source.lang,
        "name": source.name,
        "kind": source.kind,
        "format": ", ".join(summary.get("formats", ())) or None,
        "depth": source.depth,
        "words": summary["words"],
        "running_words": summary.get("running_words"),
        "rejected": summary.get("rejected", 0),
        "set_aside": [{"reason": why, "count": n} for why, n in summary["set_aside"].items()],
    }
