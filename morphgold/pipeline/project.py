"""A workspace's folder, settings and store, and each language as the store has it now."""

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path

import polars as pl

from morphgold.db.store import Store
from morphgold.errors import InputError, MorphgoldError
from morphgold.files import digest
from morphgold.morphology import gold
from morphgold.morphology.analysis import Depth, Status, Tier
from morphgold.morphology.pack import Pack, check_language, read_pack, shipped_pack
from morphgold.pipeline.settings import FILE_NAME, LanguageSettings, Settings, read_settings

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]

STORE_NAME = "morphgold.db"
_CHANGING = ("corpus", "lexicon", "screening", "decompose")


def listed(paths: Paths) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


class Language:
    """One language in one state of the store. Each part is read once, when it is needed."""

    def __init__(self, store: Store, code: str, pack: Pack, settings: LanguageSettings) -> None:
        self.store = store
        self.code = code
        self.pack = pack
        self.settings = settings
        # One run of an LLM adds evidence for hours, so the runs alone do not tell the state.
        latest = store.runs.latest(code)
        self.runs = {kind: latest.get(kind) for kind in _CHANGING} | {
            "evidence": store.evidence.latest(code)
        }

    def stamp(self, *, predictions: bool = True) -> str:
        """Changes whenever anything here may have."""
        runs = {kind: run for kind, run in self.runs.items() if predictions or kind != "decompose"}
        return digest(runs, self.pack.digest, self.settings.model_dump())

    @cached_property
    def counts(self) -> pl.DataFrame:
        return self.store.corpora.word_counts(self.code)

    @cached_property
    def pretokens(self) -> pl.DataFrame:
        return self.store.corpora.pretoken_counts(self.code)

    @cached_property
    def evidence(self) -> pl.DataFrame:
        return self.store.evidence.of(self.code)

    @cached_property
    def predictions(self) -> pl.DataFrame:
        return self.store.predictions.of(self.code)

    @cached_property
    def chosen(self) -> pl.DataFrame:
        """The corpus words that belong to the gold set."""
        flagged = gold.statuses(self.evidence).filter(pl.col("status") != Status.NAME.value)
        words = self.counts.filter(pl.col("count") >= self.settings.min_count)
        words = words.join(flagged, on="word", how="anti", maintain_order="left")
        return words.head(self.settings.max_words or len(words))

    @cached_property
    def labels(self) -> pl.DataFrame:
        """What a model may learn from: the gold without any machine's guesses."""
        nothing = self.store.predictions.of(self.code, ())
        return gold.resolve(self.evidence, nothing, self.pack, min_tier=Tier.LLM_VERIFIED)

    def gold(
        self,
        *,
        depth: Depth | None = None,
        min_tier: Tier = Tier.PREDICTED,
        min_count: int = 0,
        with_morphs: bool = False,
    ) -> pl.DataFrame:
        """Gold entries with their corpus counts, commonest first."""
        entries = gold.resolve(
            self.evidence,
            self.predictions,
            self.pack,
            depth=depth,
            min_tier=min_tier,
            with_morphs=with_morphs,
        )
        return self._counted(entries, min_count)

    def vocabulary(self, *, min_tier: Tier = Tier.PREDICTED, min_count: int = 0) -> pl.DataFrame:
        """The words of the gold set, whether or not they have an analysis yet."""
        words = self.gold(min_tier=min_tier).select("word")
        if min_tier is Tier.PREDICTED:
            words = pl.concat([words, self.chosen.select("word")]).unique()
        return self._counted(words, min_count)

    def _counted(self, entries: pl.DataFrame, min_count: int) -> pl.DataFrame:
        counted = entries.join(self.counts, on="word", how="left")
        counted = counted.with_columns(pl.col("count").fill_null(0))
        counted = counted.filter(pl.col("count") >= min_count)
        return counted.sort("count", "word", descending=[True, False])


class Project:
    """What the stages of a workspace share."""

    def __init__(self, root: Path, store: Store) -> None:
        self.root = root
        self.store = store
        self._language: Language | None = None

    @property
    def settings(self) -> Settings:
        return read_settings(self.root / FILE_NAME)

    def pack(self, lang: str) -> Pack:
        """The pack that the settings name, else `packs/LANG.toml`, else the shipped one."""
        named = self.settings.language(check_language(lang)).pack
        own = self.root / (named or f"packs/{lang}.toml")
        return read_pack(own) if named or own.exists() else shipped_pack(lang)

    def language(self, lang: str) -> Language:
        """Call it, and use its result, inside one `store.reading()`."""
        fresh = Language(self.store, lang, self.pack(lang), self.settings.language(lang))
        last = self._language
        if last is None or (last.code, last.stamp()) != (lang, fresh.stamp()):
            last = self._language = fresh
        return last

    def require(self, lang: str) -> None:
        known = self.store.runs.languages()
        if check_language(lang) not in known:
            others = f" (it has {', '.join(known)})" if known else ""
            raise MorphgoldError(
                f"the workspace has nothing in {lang!r}{others}; "
                f"start with `morphgold ingest corpus SOURCE --lang {lang}`"
            )

    def name_of(self, path: AnyPath) -> str:
        """How the store names a path: relative if it is in the workspace, which can then move."""
        absolute = Path(path).expanduser().absolute()
        absolute = absolute.parent.resolve() / absolute.name
        inside = absolute.is_relative_to(self.root)
        return (absolute.relative_to(self.root) if inside else absolute).as_posix()

    def output_name(self, path: AnyPath) -> str:
        name = self.name_of(path)
        if name == FILE_NAME or name.startswith(STORE_NAME):
            raise InputError(path, None, "belongs to the workspace; choose another name")
        return name

    def path_of(self, name: str) -> Path:
        return self.root / Path(name).expanduser()
