"""The kinds of artifact: the segmenter, exports and tokenizers."""

import logging
from collections.abc import Callable

import polars as pl

from morphgold.export import formats
from morphgold.ingest.screening import screen_predictions
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth
from morphgold.morphology.pack import Pack
from morphgold.pipeline.building import Inputs, Target
from morphgold.pipeline.project import Language, Project
from morphgold.pipeline.settings import (
    ExportSettings,
    ModelSettings,
    SegmenterSettings,
)

log = logging.getLogger(__name__)

ITSELF = "."


class ModelTarget(Target[ModelSettings]):
    """The segmenter of a language, and its predictions for the gold set."""

    kind = "segmenter"
    settings_type = ModelSettings
    reads_predictions = False

    @classmethod
    def of(
        cls, project: Project, lang: str, segmenter: SegmenterSettings | None = None
    ) -> "ModelTarget":
        """The kind is the one given, else that of the settings, else the last one built."""
        output = f"models/{lang}.segmenter.zip"
        record = project.store.artifacts.all().get(output)
        last = record.settings.get("segmenter") if record else None
        chosen = segmenter or project.settings.language(lang).segmenter or last
        return cls(project, ModelSettings.of(lang=lang, output=output, segmenter=chosen))

    @classmethod
    def ensure(cls, project: Project, lang: str) -> None:
        """Train a first model, for a command that needs predictions."""
        model, wanted = cls.of(project, lang), project.settings.language(lang).decompose
        if wanted and model.record is None and "corpus" in project.store.runs.latest(lang):
            log.info("%s has not been decomposed yet, so that comes first", lang)
            model.build()

    def read(self, language: Language) -> Inputs:
        return {
            "language pack": language.pack.model_dump(),
            "corpus": language.counts,
            "gold": language.labels.select(*frames.COLUMNS, "tier"),
            "screening": any(s.screened for s in language.store.sources.of(self.lang)),
            "vocabulary": language.chosen.select("word"),
        }

    def make(self, inputs: Inputs) -> tuple[list[str], Callable[[], None]]:
        from morphgold.decompose.learning import Recipe
        from morphgold.decompose.segmenter import Segmenter

        pack = Pack.model_validate(inputs["language pack"])
        recipe = Recipe(**self.settings.segmenter.model_dump())
        model = Segmenter.train(pack, inputs["corpus"], inputs["gold"], recipe)
        if model.is_unguided:
            log.warning(
                "%s has no labels and no paradigms in a language pack, so the splits are rough; "
                "`ingest lexicon`, `review` or `verify` gives it some to learn from",
                self.lang,
            )
        # A label of depth `inflection` needs a prediction for the inside of its stem. A full one
        # leaves nothing to predict.
        shallow = inputs["gold"].filter(depth=Depth.INFLECTION.value).select("word")
        unlabelled = inputs["vocabulary"].join(inputs["gold"], on="word", how="anti")
        words = pl.concat([unlabelled, shallow])["word"].sort()
        predictions = model.predict(words.to_list())
        if inputs["screening"]:
            predictions = screen_predictions(predictions, inputs["corpus"])
        model.save(self.path)

        def store_predictions() -> None:
            details = {"labels": len(inputs["gold"]), "words": len(words)}
            self.project.store.runs.add(self.lang, "decompose", details=details)
            self.project.store.predictions.replace(self.lang, predictions)

        return [ITSELF], store_predictions


class ExportTarget(Target[ExportSettings]):
    kind = "export"
    settings_type = ExportSettings

    def read(self, language: Language) -> Inputs:
        settings, format = self.settings, formats.FORMATS[self.settings.format]
        if settings.format == "vocabulary":
            entries = language.vocabulary(min_tier=settings.min_tier, min_count=settings.min_count)
        else:
            entries = language.gold(
                depth=settings.depth,
                min_tier=settings.min_tier,
                min_count=settings.min_count,
                with_morphs=format.needs_morphs,
            )
        self.table = format.table(entries, language.pack)
        return {"gold": self.table}

    def make(self, inputs: Inputs) -> tuple[list[str], None]:
        if inputs["gold"].is_empty():
            log.warning("%s has no rows; `morphgold decompose` analyses corpus words", self.name)
        formats.write_table(self.path, inputs["gold"], formats.FORMATS[self.settings.format])
        return [ITSELF], None
