"""Resolving the gold: a pure function of evidence and predictions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import combinations

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Reached, Status, Tier
from morphgold.morphology.composition.entries import Grounds, compose
from morphgold.morphology.composition.stems import Stems
from morphgold.morphology.decisions import Decision, from_claims
from morphgold.morphology.depth import at_inflection, refines
from morphgold.morphology.pack import Pack


class Kind(StrEnum):
    """What a row of evidence is."""

    CLAIM = "claim"
    """An analysis of a word, its status, or both."""
    DOUBT = "doubt"
    """Distrust of the claim `target`, with what is left of it once the doubted link is undone."""
    RETRACTION = "retraction"
    """The withdrawal of the row `target`."""


# Nominal: they order the tiers, and are not measured accuracies.
_CONFIDENCE = {
    Tier.LLM_VERIFIED: 0.9,
    Tier.IMPORTED: 0.95,
    Tier.REVIEWED: 0.99,
    Tier.ADJUDICATED: 1.0,
}
UNVOUCHED = 0.5

ENTRY = (*frames.COLUMNS, "tier", "confidence", "source", "doubted", "reached")

LEVEL = pl.col("tier").replace_strict({t.value: t.level for t in Tier}, return_dtype=pl.Int8)
BY_PEOPLE = Tier.REVIEWED.level <= LEVEL


def standing(evidence: pl.DataFrame) -> pl.DataFrame:
    """The claims and doubts that have not been retracted."""
    retracted = evidence.filter(kind=Kind.RETRACTION.value).select(id="target")
    kept = evidence.filter(pl.col("kind") != Kind.RETRACTION.value)
    return kept.join(retracted, on="id", how="anti", maintain_order="left")


def decided(evidence: pl.DataFrame) -> pl.DataFrame:
    """The standing claims of this workspace's own reviewers."""
    return standing(evidence.filter(pl.col("source_id").is_null())).filter(BY_PEOPLE)


def disagreements(evidence: pl.DataFrame) -> pl.DataFrame:
    """`word, adjudicated` for each word that waits for an adjudicator.

    An adjudication settles all that was said before it. A later review that contradicts it asks
    for another, and the word stays `adjudicated` meanwhile.
    """
    claims = decided(evidence).filter(pl.col("run").n_unique().over("word") > 1)
    final = set(claims.filter(tier=Tier.ADJUDICATED.value).select("word", "run").iter_rows())
    current: dict[str, list[Decision]] = defaultdict(list)
    for (word, run), decision in from_claims(claims).items():
        if (word, run) in final:
            current[word].clear()
        current[word].append(decision)
    adjudicated = {word for word, _ in final}
    rows = [
        (word, word in adjudicated)
        for word, said in sorted(current.items())
        if not all(a.agrees(b) for a, b in combinations(said, 2))
    ]
    return pl.DataFrame(rows, {"word": pl.String, "adjudicated": pl.Boolean}, orient="row")


def _contested(evidence: pl.DataFrame) -> pl.DataFrame:
    return disagreements(evidence).filter(~pl.col("adjudicated")).select("word")


def statuses(evidence: pl.DataFrame) -> pl.DataFrame:
    """The words that are not plainly valid, with their status by the highest and latest claim."""
    flagged = evidence.drop_nulls("status").select("word", "status")
    if (flagged["status"] == Status.VALID.value).all():
        return flagged.clear()
    evidence = evidence.join(flagged, on="word", how="semi")
    claims = standing(evidence)
    claims = claims.join(_contested(evidence), on="word", how="anti")
    latest = claims.sort(LEVEL, "id").unique("word", keep="last")
    return latest.filter(pl.col("status") != Status.VALID.value).select("word", "status")


def candidates(evidence: pl.DataFrame, predictions: pl.DataFrame) -> pl.DataFrame:
    """Every analysis in the running. Of a word's rows, the best comes first.

    The order is tier, then the source's priority, then how many sources agree, then the text of
    the analysis: never the order of import. Among people who agree, the latest decision leads.
    """
    rows = standing(evidence).drop_nulls("depth")
    claims = rows.filter(kind=Kind.CLAIM.value)
    doubts = rows.filter(kind=Kind.DOUBT.value).join(
        claims.select(target="id"), on="target", how="semi"
    )
    # Where reviewers disagree, no one of them is believed, and no machine takes their place.
    rivals = decided(rows).join(_contested(evidence), on="word", how="semi")
    rivals = rivals.with_columns(kind=pl.lit(Kind.DOUBT.value), tier=pl.lit(Tier.PREDICTED.value))
    claims, doubts = (part.join(rivals, on="word", how="anti") for part in (claims, doubts))
    doubts = pl.concat([doubts, rivals])
    nominal = pl.col("tier").replace_strict(
        {t.value: c for t, c in _CONFIDENCE.items()}, default=UNVOUCHED, return_dtype=pl.Float64
    )
    vouched = pl.concat(
        [claims.join(doubts.select(id="target"), on="id", how="anti"), doubts]
    ).with_columns(
        confidence=pl.coalesce("confidence", nominal),
        doubted=pl.col("kind") == Kind.DOUBT.value,
    )
    predicted = predictions.with_columns(
        tier=pl.lit(Tier.PREDICTED.value), doubted=False, source=pl.lit(None, pl.String)
    )
    # A word with a doubt takes no prediction: a model that learned from the same import would
    # only put the doubted boundary back.
    predicted = predicted.join(doubts.select("word"), on="word", how="anti")
    predicted = predicted.sort("rank", maintain_order=True).with_columns(level=Tier.PREDICTED.level)
    ranked = pl.concat([_best_first(vouched), predicted], how="diagonal_relaxed")
    return ranked.with_columns(pl.col("level").cast(pl.Int8))


def _best_first(claims: pl.DataFrame) -> pl.DataFrame:
    """With a split's confidence lowered as far as its equals in tier and priority contradict it."""
    claims = claims.with_columns(level=LEVEL)
    has_rival = claims["word"].is_duplicated()
    order = [
        (pl.col("word"), False),
        (pl.col("level"), True),
        (pl.col("priority"), True),
        (pl.when(BY_PEOPLE).then("run").otherwise(0), True),
        (pl.col("roles") != "", True),
        (pl.col("rank"), False),
        (pl.len().over("word", "level", "segments"), True),
        *((pl.col(name), False) for name in ("depth", *frames.COLUMNS[1:], "source")),
    ]
    rivals = claims.filter(has_rival).sort(
        [key.alias(str(i)) for i, (key, _) in enumerate(order)],
        descending=[descending for _, descending in order],
        nulls_last=True,
    )
    voter = (pl.col("rank") == 0) & pl.col("segments").is_not_null() & (pl.col("level") > 0)
    voter &= ~BY_PEOPLE  # Their differences are for an adjudicator.
    equals = ("word", "level", "priority", "depth")
    share = voter.sum().over(*equals, "segments") / voter.sum().over(*equals)
    rivals = rivals.with_columns(pl.col("confidence") * pl.when(voter).then(share).otherwise(1.0))
    return pl.concat([claims.filter(~has_rival), rivals])


def resolve(
    evidence: pl.DataFrame,
    predictions: pl.DataFrame,
    pack: Pack,
    *,
    depth: Depth | None = None,
    min_tier: Tier = Tier.PREDICTED,
    with_morphs: bool = False,
    for_boundaries: bool = False,
    grounds: Grounds | None = None,
    only: Collection[str] | None = None,
    also: Sequence[str] = (),
) -> pl.DataFrame:
    """One entry a word, or for `only` some words, sorted by word.

    Without a `depth`, each entry is as deep as its source made it. At depth `full`, an entry of
    depth `inflection` is as sure as what is known of its stem, unless it is only wanted
    `for_boundaries`: those that it has are as true at any depth. With `grounds`, stems and
    statements about morphemes reach the words that are built on them. `with_morphs` passes over
    analyses that state only a root. `also` names more columns to keep.
    """
    ranked = candidates(evidence, predictions).filter(pl.col("level") >= min_tier.level)
    if with_morphs:
        ranked = ranked.filter(pl.col("roles") != "")
    status = statuses(evidence)
    ranked = _of_words(ranked, status)
    claims = _inherit_case(_claimed(_first(ranked)))
    entries = claims if only is None else claims.filter(pl.col("word").is_in(list(only)))
    if depth is Depth.FULL:
        entries = _refined(entries, ranked, pack)
        entries = entries if for_boundaries else _by_weakest_part(entries, ranked)
    if grounds is not None:
        vouched = _refined(claims, ranked.filter(pl.col("level") > 0), pack)
        stems = Stems(vouched, pack, grounds.statements)
        if stems or grounds.statements:
            changed = compose(entries, stems, pack, grounds, depth, min_tier)
            entries = _with(entries, changed)
    entries = entries.filter(pl.col("level") >= min_tier.level)
    if depth is Depth.INFLECTION:
        entries = entries.with_columns(confidence=pl.coalesce("ending_confidence", "confidence"))
        entries = to_inflection(entries, pack)
    return _as_entries(entries, status, also)


def partial_labels(evidence: pl.DataFrame) -> pl.DataFrame:
    """The partial claims that are not in doubt, sorted by word and each word's best first."""
    is_partial = pl.col("depth") == Depth.PARTIAL.value
    evidence = evidence.join(evidence.filter(is_partial), on="word", how="semi")
    status = statuses(evidence)
    no_predictions = evidence.clear().select(
        *frames.COLUMNS, "rank", "confidence", ending_confidence="confidence"
    )
    claims = _of_words(candidates(evidence, no_predictions), status)
    return _as_entries(_claimed(claims.filter(is_partial, pl.col("level") > 0)), status)


def _of_words(ranked: pl.DataFrame, status: pl.DataFrame) -> pl.DataFrame:
    """Without what is foreign, or no word."""
    unwanted = status.filter(pl.col("status") != Status.NAME.value)
    return ranked.join(unwanted, on="word", how="anti", maintain_order="left")


def _as_entries(rows: pl.DataFrame, status: pl.DataFrame, also: Sequence[str] = ()) -> pl.DataFrame:
    rows = rows.select(*ENTRY, *also).join(status, on="word", how="left", maintain_order="left")
    rows = rows.with_columns(pl.col("status").fill_null(Status.VALID.value))
    return rows.sort("word", maintain_order=True)


def to_inflection(entries: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """Entries at depth `inflection`, in no particular order."""
    # Most entries are a root and its endings already, and need no look at their morphs.
    plain = pl.col("roles").str.contains("^r[sc]*$") & pl.col("functions").str.contains("^ui*$")
    ready = (pl.col("depth") == Depth.INFLECTION.value) | plain
    deep = entries.filter(~ready)
    return pl.concat(
        [
            entries.filter(ready).with_columns(depth=pl.lit(Depth.INFLECTION.value)),
            frames.replace_analyses(deep, (at_inflection(a, pack) for a in frames.analyses(deep))),
        ]
    )


def _first(ranked: pl.DataFrame) -> pl.DataFrame:
    return ranked.filter(pl.col("word").is_first_distinct())


def _with(entries: pl.DataFrame, changed: pl.DataFrame) -> pl.DataFrame:
    if changed.is_empty():
        return entries
    kept = entries.join(changed, on="word", how="anti")
    return pl.concat([kept, changed.select(entries.columns)], how="vertical_relaxed")


def _claimed(entries: pl.DataFrame) -> pl.DataFrame:
    """With what was said of the word itself, which stays when a stem is filled in."""
    by_model = pl.col("source").is_null()
    return entries.with_columns(
        reached=pl.when(by_model)
        .then(pl.lit(Reached.MODEL.value))
        .otherwise(pl.lit(Reached.WORD.value)),
        rests_on=pl.lit(None, pl.String),
        is_open=pl.col("depth") == Depth.INFLECTION.value,
        claim_level="level",
        claim_confidence=pl.coalesce("ending_confidence", "confidence"),
        claim_source="source",
    )


def respell(entries: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
    """The entries, each for a word that differs from its own only in case."""
    pairs = zip(frames.analyses(entries), words, strict=True)
    return frames.replace_analyses(entries, (analysis.respelled(word) for analysis, word in pairs))


def _inherit_case(entries: pl.DataFrame) -> pl.DataFrame:
    """Evidence about `years` says more of `Years` than a prediction, but no person saw that."""
    word = pl.col("word")
    guessed = entries.filter(pl.col("source").is_null(), word != word.str.to_lowercase())
    if guessed.is_empty():
        return entries
    heirs = entries.drop_nulls("source").join(
        guessed.select(word.str.to_lowercase(), heir=word), on="word"
    )
    heirs = heirs.filter(word.str.len_chars() == pl.col("heir").str.len_chars())
    inherited = respell(heirs.drop("heir"), heirs["heir"]).with_columns(
        tier=pl.when(BY_PEOPLE).then(pl.lit(Tier.IMPORTED.value)).otherwise("tier"),
        level=pl.col("level").clip(None, Tier.IMPORTED.level),
        reached=pl.lit(Reached.CASE.value),
    )
    return _with(entries, inherited)


def _refined(entries: pl.DataFrame, ranked: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """An entry of depth `inflection` gives way to the best candidate that splits its stem."""
    if _of_full_depth(ranked).is_empty():
        return entries
    shallow = entries.filter("is_open")
    deeper = _of_full_depth(ranked).join(
        shallow, on="word", suffix="_shallow", maintain_order="left"
    )
    deeper = deeper.filter(
        pl.col("roles").str.len_chars() > pl.col("roles_shallow").str.len_chars()
    )
    coarse = deeper.select("word", *(pl.col(f"{c}_shallow").alias(c) for c in frames.COLUMNS[1:]))
    pairs = zip(frames.analyses(deeper), frames.analyses(coarse), strict=True)
    fits = pl.Series([refines(full, given, pack) for full, given in pairs], dtype=pl.Boolean)
    by_model = pl.col("source").is_null()
    better = _first(deeper.filter(fits)).with_columns(
        reached=pl.when(by_model).then(pl.lit(Reached.MODEL.value)).otherwise("reached"),
        is_open=by_model,
        claim_level=pl.when(by_model).then("claim_level").otherwise("level"),
    )
    return _with(entries, better)


def _of_full_depth(ranked: pl.DataFrame) -> pl.DataFrame:
    return ranked.filter(pl.col("depth") == Depth.FULL.value, pl.col("rank") == 0)


def _by_weakest_part(entries: pl.DataFrame, ranked: pl.DataFrame) -> pl.DataFrame:
    """A stem that was left whole is as sure as the best candidate of full depth that agrees."""
    agreeing = _of_full_depth(ranked).unique(["word", "segments"], keep="first")
    stems = agreeing.select("word", "segments", stem_level="level", stem_confidence="confidence")
    is_whole = pl.col("depth") == Depth.INFLECTION.value
    level = pl.min_horizontal("level", pl.col("stem_level").fill_null(Tier.PREDICTED.level))
    stem_confidence = (
        pl.when(is_whole)
        .then(pl.col("stem_confidence").fill_null(UNVOUCHED))
        .otherwise("confidence")
    )
    entries = entries.join(stems, on=["word", "segments"], how="left").with_columns(
        level=pl.when(is_whole).then(level).otherwise("level"),
        confidence=pl.when("is_open")
        .then(pl.min_horizontal("claim_confidence", stem_confidence))
        .otherwise("confidence"),
    )
    is_vouched = is_whole & (pl.col("level") > Tier.PREDICTED.level)
    return entries.drop("stem_level", "stem_confidence").with_columns(
        tier=pl.col("level").replace_strict({tier.level: tier.value for tier in Tier}),
        depth=pl.when(is_vouched).then(pl.lit(Depth.FULL.value)).otherwise("depth"),
        is_open=pl.col("is_open") & ~is_vouched,
        claim_level=pl.when(is_vouched).then("level").otherwise("claim_level"),
    )
