"""A person's decision about a word."""

import logging

import polars as pl

from morphgold.db.labels import difference
from morphgold.errors import MorphgoldError
from morphgold.ingest.lexicons.entries import Context, RowError, SetAside
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Depth, Status, Tier
from morphgold.morphology.notation import display, parse
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import nfc
from morphgold.pipeline.project import Project

log = logging.getLogger(__name__)


def decision(word: str, text: str | None, depth: Depth, status: Status, tier: Tier) -> pl.DataFrame:
    """The claims that a decision makes. Several right analyses are separated by semicolons."""
    analyses = [parse(word, part, depth) for part in (text or "").split(";") if part.strip()]
    if not analyses and status is Status.VALID:
        raise MorphgoldError(f"give an analysis of {word!r}, such as batt|ing, or a --status")
    rows = frames.to_frame(analyses)
    if not analyses:
        rows = rows.clear(1).with_columns(word=pl.lit(word))
    return rows.with_columns(
        kind=pl.lit(gold.Kind.CLAIM.value),
        tier=pl.lit(tier.value),
        rank=pl.int_range(pl.len()),
        status=pl.lit(status.value),
    )


def checked_word(word: str, pack: Pack) -> str:
    try:
        return Context(pack).word(nfc(word.strip()))
    except (RowError, SetAside) as error:
        raise MorphgoldError(f"{word!r} cannot be a word of this language: {error}") from error


def correct(
    project: Project,
    lang: str,
    word: str,
    claims: pl.DataFrame | None,
    *,
    author: str,
    note: str | None = None,
) -> bool:
    """Put claims in the place of the author's earlier ones. Returns whether anything changed."""
    store = project.store
    with store.writing():
        evidence = store.evidence.of(lang, [word])
        decided = gold.standing(evidence).filter(pl.col("source_id").is_null(), gold.BY_PEOPLE)
        own = decided.filter(author=author)
        if claims is None and own.is_empty():
            raise MorphgoldError(f"{author} has made no decision about {word!r} to retract")
        if claims is not None:
            new, gone = difference(own, claims, [*frames.COLUMNS, "tier", "rank", "status"])
            if new.is_empty() and gone.is_empty():
                return False
        predictions = store.predictions.of(lang, [word], alternatives=True)
        seen = dict.fromkeys(map(display, frames.analyses(gold.candidates(evidence, predictions))))
        run = store.runs.add(lang, "correction", author=author)
        store.evidence.retract(lang, run, own)
        if claims is None:
            return True
        notes = {"seen": "\n".join(seen) or None, "note": note}
        literals = {name: pl.lit(text, pl.String) for name, text in notes.items()}
        store.evidence.append(lang, run, claims.with_columns(**literals))

    rivals = decided.filter(pl.col("author") != author, rank=0, tier=claims["tier"][0])
    rivals = rivals.join(claims, on=["segments", "status"], how="anti", nulls_equal=True)
    for rival in rivals["author"]:
        log.warning("%s decided otherwise; settle it with --adjudicate", rival)
    return True
