"""A tokenizer as an artifact: what each kind reads, and how it is trained."""

import logging
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.errors import InputError, MorphgoldError
from morphgold.export import formats
from morphgold.export.release import manifest
from morphgold.export.release.folder import Release
from morphgold.files import atomic_folder
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Tier
from morphgold.morphology.pack import Pack
from morphgold.pipeline.artifacts.target import Inputs, Made, Target
from morphgold.pipeline.gold.released import ReleasedLanguage
from morphgold.pipeline.language import Language
from morphgold.pipeline.project import Project
from morphgold.pipeline.sources import shelf, texts
from morphgold.pipeline.tokenizers.settings import TokenizerSettings, TokenizersPart

if TYPE_CHECKING:
    from morphgold.tokenizers.base import Tokenizer

log = logging.getLogger(__name__)

READS_GOLD = ("sutra", "morph", "morphpiece", "morphtok")

_PHRASE_TEXT = 1 << 26  # bytes
_BALANCE = 0.5  # Languages weigh as this power of their size.


class TokenizerTarget(Target[TokenizerSettings]):
    kind = "tokenizer"
    settings_type = TokenizerSettings
    is_folder = True

    @classmethod
    def planned(cls, project: Project) -> list[Self]:
        return [cls(project, entry) for entry in project.settings(TokenizersPart).tokenizers]

    @cached_property
    def release(self) -> Release:
        name = str(self.settings.release)
        folder = self.project.path_of(name)
        return shelf.find(self.project, folder if (folder / manifest.FILE).exists() else name)

    def check(self) -> None:
        if not self.settings.release:
            super().check()

    def read(self, language: Language) -> Inputs:
        if self.settings.release:
            language = ReleasedLanguage(language, self.release)
        settings, corpus = self.settings, {"corpus": language.pretokens}
        if settings.kind == "superbpe":
            return corpus | {
                "text": [
                    s.digest for s in language.store.sources.of(language.code) if s.kind == "corpus"
                ]
            }
        if settings.kind not in READS_GOLD:
            return corpus
        entries = language.to(Purpose.LEARN).entries(
            depth=settings.depth, min_tier=settings.min_tier, with_morphs=True
        )
        entries = entries.filter(
            pl.col("source").is_not_null() | (pl.col("confidence") >= settings.min_confidence)
        )
        if settings.kind == "morphpiece":
            pack = language.pack.model_dump(include={"alternations"})
            return corpus | {
                "gold": formats.morphtable(entries, language.pack),
                "language pack": pack,
            }
        vouched = pl.col("tier") != Tier.PREDICTED.value
        if settings.kind != "morphtok":
            entries = entries.filter((pl.col("count") > 0) | (vouched & (settings.kind == "morph")))
        boundaries = formats.boundaries(entries, language.pack)
        if settings.kind == "morph":
            sure = pl.when(vouched).then(1.0).otherwise(pl.col("confidence").round(1))
            known = entries.drop_nulls("segments").select("word", confidence=sure, vouched=vouched)
            boundaries = known.join(
                boundaries, on="word", how="left", maintain_order="left"
            ).fill_null("")
        return corpus | {"gold": boundaries}

    @property
    def previous(self) -> Path:
        """Where the version before the last rebuild is kept."""
        return self.project.root / "previous" / quote(self.name, safe="")

    def make(self, inputs: Inputs, draft: Path) -> Made:
        from morphgold.tokenizers import regeneration
        from morphgold.tokenizers.flota import Flota

        tokenizer = self._train(inputs)
        if tokenizer.vocab_size < self.settings.vocab_size:
            log.warning(
                "%s: the corpus has only enough for %s tokens", self.name, tokenizer.vocab_size
            )
        if self.settings.flota:
            tokenizer = Flota(tokenizer, self.settings.flota)
        extra, old = {}, self._last_version()
        if old and old.kind != tokenizer.kind:
            raise InputError(self.path, None, f"holds a {old.kind} tokenizer; name another folder")
        if old and self.settings.keep_ids:
            tokenizer = regeneration.keeping_ids(old, tokenizer)
        if old and old.kind == tokenizer.kind and old.fingerprint != tokenizer.fingerprint:
            shutil.rmtree(self.previous, ignore_errors=True)
            with atomic_folder(self.previous) as kept:
                old.save(kept)
            extra[regeneration.MAP_FILE] = regeneration.embedding_map(old, tokenizer)
        names = tokenizer.save(draft, extra)
        if tokenizer.is_plain and self.settings.kind in READS_GOLD:
            self._compare_with_reviews(tokenizer)
        return Made(tuple(name for name in names if name not in extra))

    def _last_version(self) -> "Tokenizer | None":
        from morphgold.tokenizers.base import read_manifest
        from morphgold.tokenizers.kinds import load_tokenizer

        if read_manifest(self.path) is None:
            return None
        try:
            return load_tokenizer(self.path)
        except MorphgoldError:
            if self.settings.keep_ids:
                raise
            return None

    def _compare_with_reviews(self, tokenizer: "Tokenizer") -> None:
        from morphgold.tokenizers.regeneration import against_the_gold

        for lang in self.langs:
            store, depth = self.project.store, self.settings.depth
            evidence, nothing = store.evidence.by_people(lang), store.predictions.of(lang, ())
            pack = self.project.pack(lang)
            reviewed = gold.resolve(evidence, nothing, pack, depth=depth, min_tier=Tier.REVIEWED)
            elsewhere, too_little, total = against_the_gold(tokenizer, frames.analyses(reviewed))
            if elsewhere or too_little:
                log.info(
                    "%s: of %s reviewed words of %s, it cuts %s where the gold does not, "
                    "and %s more lack a boundary",
                    *(self.name, f"{total:,}", lang, f"{elsewhere:,}", f"{too_little:,}"),
                )

    def _pooled(self, inputs: Inputs) -> tuple[pl.DataFrame, pl.DataFrame]:
        """One corpus and one gold. A shared word is split as in the language that uses it most."""
        corpora = [self.input(inputs, lang, "corpus") for lang in self.langs]
        for lang, corpus in zip(self.langs, corpora, strict=True):
            if corpus.is_empty():
                raise MorphgoldError(
                    f"a tokenizer learns from a corpus, and {lang} has none; "
                    f"run `morphgold ingest corpus SOURCE --lang {lang}`"
                )
        if len(corpora) == 1:
            return corpora[0], inputs.get("gold", pl.DataFrame())
        largest, golds = max(corpus["count"].sum() for corpus in corpora), []
        for n, (lang, corpus) in enumerate(zip(self.langs, corpora, strict=True)):
            scale = (largest / corpus["count"].sum()) ** (1 - _BALANCE)
            corpora[n] = corpus.with_columns((pl.col("count") * scale).round().cast(pl.Int64))
            if self.settings.kind in READS_GOLD:
                uses = corpora[n].select("count", word=pl.col("pretoken").str.strip_prefix(" "))
                own = self.input(inputs, lang, "gold")
                golds.append(
                    own.join(
                        uses.group_by("word").sum(), on="word", how="left", maintain_order="left"
                    )
                )
        corpus = (
            pl.concat(corpora)
            .group_by("pretoken")
            .sum()
            .sort("count", "pretoken", descending=[True, False])
        )
        if not golds:
            return corpus, pl.DataFrame()
        ranked = pl.concat(golds).sort(
            "count", descending=True, nulls_last=True, maintain_order=True
        )
        return corpus, ranked.unique("word", keep="first", maintain_order=True).drop("count")

    def _text(self) -> Iterator[str]:
        share = _PHRASE_TEXT // len(self.langs)
        parts = (texts.corpus_documents(self.project, lang, limit=share) for lang in self.langs)
        return texts.blocks(chain.from_iterable(parts))

    def _train(self, inputs: Inputs) -> "Tokenizer":
        from morphgold.tokenizers import (
            baselines,
            morph,
            morphpiece_training,
            morphtok,
            superbpe,
            sutra,
        )

        (corpus, splits), s = self._pooled(inputs), self.settings
        size = s.vocab_size

        def morphpiece() -> "Tokenizer":
            packs = (self.input(inputs, lang, "language pack") for lang in self.langs)
            pack = Pack(alternations=tuple(a for own in packs for a in own["alternations"]))
            extra = (
                morphpiece_training.EXTRA_TOKENS
                if s.fuse and s.extra_tokens is None
                else s.extra_tokens
            )
            return morphpiece_training.train_morphpiece(
                corpus, splits, size, pack, min_count=s.min_count, extra_tokens=extra
            )

        trainers: dict[str, Callable[[], Tokenizer]] = {
            "morph": lambda: morph.train_morph(corpus, splits, size, extra_tokens=s.extra_tokens),
            "sutra": lambda: sutra.train_sutra(
                corpus, splits, size, gamma=s.gamma, schedule=s.schedule
            ),
            "morphpiece": morphpiece,
            "morphtok": lambda: morphtok.train_morphtok(corpus, splits, size),
            "superbpe": lambda: superbpe.train_superbpe(
                corpus, self._text(), size, transition=s.transition
            ),
            "bpe": lambda: baselines.train_bpe(corpus, size),
            "wordpiece": lambda: baselines.train_wordpiece(corpus, size),
            "unigram": lambda: baselines.train_unigram(corpus, size),
            "sentencepiece": lambda: baselines.train_sentencepiece(corpus, size),
        }
        return trainers[s.kind]()
