"""One language in one state of the store."""

from collections.abc import Mapping
from functools import cached_property

import polars as pl
from pydantic import Field

from morphgold.db.purposes import Purpose
from morphgold.db.store import Store
from morphgold.db.views import View
from morphgold.files import digest
from morphgold.morphology import gold
from morphgold.morphology.analysis import Status
from morphgold.morphology.pack import Pack
from morphgold.pipeline.sections import Lang, Section

_CHANGING = ("corpus", "lexicon", "screening", "decompose")


class LanguageSettings(Section):
    max_words: int | None = Field(default=None, gt=0)
    min_count: int = Field(default=1, ge=0)
    pack: str | None = None


class LanguagesPart(Section):
    languages: Mapping[Lang, LanguageSettings] = {}

    def language(self, lang: str) -> LanguageSettings:
        return self.languages.get(lang, LanguageSettings())


class Language:
    """Each part is read once, when it is needed."""

    def __init__(self, store: Store, code: str, pack: Pack, settings: LanguageSettings) -> None:
        self.store = store
        self.code = code
        self.pack = pack
        self.settings = settings
        self._views: dict[Purpose, View] = {}
        # One run of an LLM adds evidence for hours, so the runs alone do not tell the state.
        latest = store.runs.latest(code)
        self._runs = {kind: latest.get(kind) for kind in _CHANGING} | {
            "evidence": store.evidence.latest(code)
        }
        if statement := store.morphemes.latest(code):
            self._runs["morphemes"] = statement

    def stamp(self, *, predictions: bool = True) -> str:
        """Changes whenever anything here may have."""
        runs = {kind: run for kind, run in self._runs.items() if predictions or kind != "decompose"}
        return digest(runs, self.pack.digest, self.settings.model_dump())

    def to(self, purpose: Purpose) -> View:
        """Its gold and its counts, as far as the purpose may see them."""
        # Models learn from all that users are shown, so that is read only once.
        purpose = Purpose.SHOW if purpose is Purpose.LEARN else purpose
        if purpose not in self._views:
            self._views[purpose] = View(self.store, self.code, self.pack, purpose)
        return self._views[purpose]

    @cached_property
    def pretokens(self) -> pl.DataFrame:
        return self.store.corpora.pretoken_counts(self.code)

    @cached_property
    def chosen(self) -> pl.DataFrame:
        """The corpus words that belong to the gold set."""
        shown = self.to(Purpose.SHOW)
        flagged = gold.statuses(shown.evidence).filter(pl.col("status") != Status.NAME.value)
        words = shown.counts.filter(pl.col("count") >= self.settings.min_count)
        words = words.join(flagged, on="word", how="anti", maintain_order="left")
        return words.head(self.settings.max_words or len(words))
