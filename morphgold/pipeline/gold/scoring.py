"""Finding the gold and the predictions that are to be scored, and the entries that look wrong."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.db.views import among
from morphgold.decompose.archive import read_archive
from morphgold.decompose.paths import FUSED
from morphgold.errors import InputError, MorphgoldError
from morphgold.evaluate.segmenter import Report, score
from morphgold.ingest.lexicon import read_lexicon
from morphgold.ingest.lexicons.entries import Context
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Depth
from morphgold.morphology.notation import display
from morphgold.morphology.pack import Pack
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.project import Project

log = logging.getLogger(__name__)


def _read(paths: Sequence[Path], pack: Pack, depth: Depth | None) -> pl.DataFrame:
    lexicon = read_lexicon(paths, Context(pack, depth))
    if lexicon.claims.is_empty():
        raise InputError(paths[0], None, "has no usable row")
    if rejects := lexicon.rejects:
        first = f"{rejects[0].file}:{rejects[0].line}: {rejects[0].reason}"
        log.warning("%s rows are left out; the first is %s", f"{len(rejects):,}", first)
    return lexicon.claims


def read_truth(
    project: Project, lang: str, files: Sequence[Path], depth: Depth | None
) -> tuple[pl.DataFrame, Depth]:
    """The claims of files, or else of the held-out sources, by default at their own depth."""
    pack = project.pack(lang)
    if files:
        truth = _read(files, pack, depth)
    else:
        truth = gold.standing(project.store.evidence.of(lang, purpose=Purpose.SCORE))
        truth = truth.filter(kind=gold.Kind.CLAIM.value).drop_nulls("depth")
        if truth.is_empty():
            raise MorphgoldError(
                "nothing to score against; name a gold file, or ingest one --held-out"
            )
    depth = depth or Depth(truth["depth"].mode().sort()[-1])
    return gold.to_inflection(truth, pack) if depth is Depth.INFLECTION else truth, depth


def evaluate_segmenter(
    project: Project,
    lang: str,
    files: Sequence[Path],
    predictions: Path | None,
    model: Path | None,
    depth: Depth | None,
) -> Report:
    if predictions and model:
        raise MorphgoldError("give either --predictions or --model, not both")
    pack = project.pack(lang)
    truth, depth = read_truth(project, lang, files, depth)
    learned = 0
    if predictions:
        # It is taken as it stands: an outside tool does not say which of its morphs are endings.
        guesses = _read([predictions], pack, depth).filter(rank=0)
    else:
        from morphgold.decompose.segmenter import Segmenter

        segmenter = Segmenter.load(model or SegmenterTarget.of(project, lang).trained_path())
        unseen = truth.filter(~among(segmenter.checks["word"]))
        learned, truth = truth["word"].n_unique() - unseen["word"].n_unique(), unseen
        if truth.is_empty():
            raise MorphgoldError(
                "the model has learned from every word of this gold; hold some out"
            )
        guesses = segmenter.predict(truth["word"].unique().sort().to_list()).filter(rank=0)
        if depth is Depth.INFLECTION:
            guesses = gold.to_inflection(guesses.with_columns(confidence="ending_confidence"), pack)
    return replace(score(truth.sort("word", "rank"), guesses, depth), learned=learned)


def disputes(project: Project, lang: str) -> pl.DataFrame:
    """`word, gold, proposal, confidence, support, tier, source`, firmest first."""
    checks = read_archive(SegmenterTarget.of(project, lang).trained_path(), only="checks")[
        "checks"
    ].drop_nulls("support")
    with project.store.reading():
        labels = project.language(lang).to(Purpose.LEARN).labels
    surface, forms = pl.col("segments"), pl.col("canonical").str.replace_all(FUSED, " ")
    shown = surface.str.replace_all(" ", "|") + pl.when(surface != forms).then(
        " = " + forms.str.replace_all(" ", " + ")
    ).otherwise(pl.lit(""))
    against = checks.filter(~pl.col("right"), pl.col("support") < 0.5 * pl.col("confidence"))
    disputed = labels.drop("confidence").join(
        against.select("word", "confidence", "support", "label", proposal=shown), on="word"
    )
    # An entry that was corrected since the model was trained is no longer the one it disputed.
    disputed = disputed.filter(pl.col("label") == frames.IDENTITY)
    disputed = disputed.with_columns(
        gold=pl.Series(map(display, frames.analyses(disputed)), dtype=pl.String)
    )
    disputed = disputed.sort(pl.col("support") - pl.col("confidence"), "word")
    return disputed.select("word", "gold", "proposal", "confidence", "support", "tier", "source")
