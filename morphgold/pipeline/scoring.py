"""Finding the gold and the predictions that are to be scored, and the entries that look wrong."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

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
from morphgold.pipeline.project import Project
from morphgold.pipeline.targets import ModelTarget

log = logging.getLogger(__name__)


def _read(paths: Sequence[Path], pack: Pack, depth: Depth | None) -> pl.DataFrame:
    lexicon = read_lexicon(paths, Context(pack, depth))
    if lexicon.claims.is_empty():
        raise InputError(paths[0], None, "has no usable row")
    if rejects := lexicon.rejects:
        first = f"{rejects[0].file}:{rejects[0].line}: {rejects[0].reason}"
        log.warning("%s rows are left out; the first is %s", f"{len(rejects):,}", first)
    return lexicon.claims


def model_path(project: Project, lang: str) -> Path:
    target = ModelTarget.of(project, lang)
    if not target.path.exists():
        raise MorphgoldError(f"{lang} has no model yet; run `morphgold decompose --lang {lang}`")
    if reason := target.why_stale():
        log.warning("%s is stale: %s", target.name, reason)
    return target.path


def read_truth(
    project: Project, lang: str, files: Sequence[Path], depth: Depth | None
) -> tuple[pl.DataFrame, Depth]:
    """The claims of files, or else of the held-out sources, by default at their own depth."""
    pack = project.pack(lang)
    if files:
        truth = _read(files, pack, depth)
    else:
        truth = gold.standing(project.store.evidence.of(lang)).filter("held_out", kind="claim")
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

        segmenter = Segmenter.load(model or model_path(project, lang))
        unseen = truth.join(segmenter.checks, on="word", how="anti", maintain_order="left")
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
    checks = read_archive(model_path(project, lang), only="checks")["checks"].drop_nulls("support")
    with project.store.reading():
        labels = project.language(lang).labels
    surface, forms = pl.col("segments"), pl.col("canonical").str.replace_all(FUSED, " ")
    shown = surface.str.replace_all(" ", "|") + pl.when(surface != forms).then(
        " = " + forms.str.replace_all(" ", " + ")
    ).otherwise(pl.lit(""))
    against = checks.filter(~pl.col("right"), pl.col("support") < 0.5 * pl.col("confidence"))
    found = labels.drop("confidence").join(
        against.select("word", "confidence", "support", "label", proposal=shown), on="word"
    )
    # An entry that was corrected since the model was trained is no longer the one it disputed.
    found = found.filter(pl.col("label") == frames.IDENTITY)
    found = found.with_columns(
        gold=pl.Series(map(display, frames.analyses(found)), dtype=pl.String)
    )
    found = found.sort(pl.col("support") - pl.col("confidence"), "word")
    return found.select("word", "gold", "proposal", "confidence", "support", "tier", "source")
