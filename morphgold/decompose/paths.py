"""Analyses as the learned models see them: lower case, and one canonical form for each segment.

A frame of paths has `word`, `segments` and `canonical`, with spaces between the forms.
"""

import re
import zlib
from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import Prefix

from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Tier
from morphgold.morphology.gold import BY_PEOPLE
from morphgold.morphology.script import lower, lower_pieces

FUSED = "\x1f"
"""Joins the canonical forms that share one segment, as anger and y do in angr|ifi|ed."""

FEW = 100
"""Fewer labels than this train no trees and no second ranker."""

TAGS = tuple(c for c in frames.MORPH_COLUMNS if c not in ("segments", "canonical"))
"""The columns that say more of a path's morphs than their forms. Only the rules fill them."""

FOLDS = 5
LLM_WEIGHT = 0.3
_WORTH_CUTTING = 0.43  # A cut raises the expected F1 if it is likelier than half of that F1.
_OPENING_HYPHEN = re.compile(" -(?=[^ ])")


def size(column: str) -> pl.Expr:
    return pl.col(column).str.len_chars().cast(pl.Int64)


def queries(words: Sequence[str]) -> pl.DataFrame:
    """`id, given, word, capital, fold` for words that are to be analysed."""
    lowered = [lower(word) for word in words]
    capital = [
        0 if word == low else 2 if word.isupper() else 1
        for word, low in zip(words, lowered, strict=True)
    ]
    schema = {"given": pl.String, "word": pl.String, "capital": pl.Int64}
    frame = pl.DataFrame([list(words), lowered, capital], schema=schema, orient="col")
    return frame.with_columns(id=pl.int_range(pl.len()), fold=pl.lit(0, pl.Int64))


def fuse(segments: str, canonical: str) -> tuple[str, str]:
    surfaces: list[str] = []
    forms: list[str] = []
    for surface, form in zip(segments.split(" "), canonical.split(" "), strict=True):
        if surface:
            surfaces.append(surface)
            forms.append(form or surface)
        elif form and forms:
            forms[-1] += FUSED + form
    return " ".join(surfaces), " ".join(forms)


def unfuse(segments: str, canonical: str) -> tuple[list[str], list[str]]:
    """A surface for each canonical form. Of those that share a segment, the first has it."""
    if FUSED not in canonical:
        return segments.split(" "), canonical.split(" ")
    pairs = zip(segments.split(" "), canonical.split(" "), strict=True)
    surfaces = [s for surface, form in pairs for s in (surface, *[""] * form.count(FUSED))]
    return surfaces, canonical.replace(FUSED, " ").split(" ")


def answer(depth: Depth) -> str:
    """The column that a confidence is about."""
    return "segments" if depth is Depth.INFLECTION else "canonical"


def pooled(paths: pl.DataFrame, answer: str) -> pl.DataFrame:
    """Paths that give the same `answer` pool their probability `p`. The best stands for all."""
    paths = paths.with_columns(confidence=pl.col("p").sum().over("id", answer))
    paths = paths.sort("id", "confidence", "p", descending=[False, True, True], maintain_order=True)
    paths = paths.unique(["id", answer], keep="first", maintain_order=True)
    return paths.with_columns(rank=pl.int_range(pl.len()).over("id")).drop("p")


def safest_first(ranked: pl.DataFrame) -> pl.DataFrame:
    """Of `pooled` paths, put first the one whose cuts promise the best boundary F1."""
    ends = pl.col("segments").str.split(" ").list.eval(pl.element().str.len_chars().cum_sum())
    cuts = ranked.select("id", "confidence", end=ends).with_row_index("row").explode("end")
    cuts = cuts.with_columns(chance=pl.col("confidence").sum().over("id", "end"))
    gain = pl.col("chance") / pl.col("chance").max().over("id") - _WORTH_CUTTING
    gains = cuts.with_columns(gain=gain).group_by("row", maintain_order=True).agg(pl.sum("gain"))
    safest = pl.col("rank") == pl.col("gain").round(6).arg_max().over("id")
    ranked = ranked.with_columns(gains["gain"]).sort("id", ~safest, "rank").drop("gain")
    return ranked.with_columns(rank=pl.int_range(pl.len()).over("id"))


def examples(entries: pl.DataFrame, depth: Depth) -> pl.DataFrame:
    """Gold entries as training paths for a model of one depth. Null still means unknown.

    `root` is the canonical form of the first morph. `open` marks a label that says nothing about
    the inside of that morph. One that is also `partial` says nothing about the inside of any.
    """
    shallow = pl.col("depth") == Depth.INFLECTION.value
    partial = pl.col("depth") == Depth.PARTIAL.value
    root_only = shallow & pl.col("root").is_not_null() & pl.lit(depth is Depth.INFLECTION)
    entries = entries.filter(pl.col("segments").is_not_null() | root_only).sort("word")
    paths = []
    for segments, canonical in entries.select("segments", "canonical").iter_rows():
        if segments is not None and "" in segments.split(" "):
            segments, fused = fuse(segments, canonical or segments)
            canonical = canonical and fused
        elif segments is None and " " in (canonical or ""):
            canonical = None  # Forms that have no place in the word teach only its root.
        if segments and canonical and "-" not in canonical:
            segments = _OPENING_HYPHEN.sub("- ", segments)  # Only a morph's end can be rewritten.
        segments = segments and " ".join(lower_pieces(segments.split(" ")))
        paths.append((segments, canonical and lower(canonical)))
    frame = pl.DataFrame(paths, dict.fromkeys(("segments", "canonical"), pl.String), orient="row")
    frame = queries(entries["word"].to_list()).hstack(frame)
    facts = entries.select(
        stated=pl.when(root_only).then(pl.col("root").str.to_lowercase()),
        open=partial | (shallow & pl.lit(depth is Depth.FULL)),
        partial=partial,
        weight=pl.when(tier=Tier.LLM_VERIFIED.value).then(LLM_WEIGHT).otherwise(1.0),
        reviewed=BY_PEOPLE,
    )
    # By the word, so that a word keeps its fold as the gold grows.
    folds = pl.Series([1 + zlib.crc32(w.encode()) % FOLDS for w in frame["word"]], dtype=pl.Int64)
    root = pl.coalesce(pl.col("canonical").str.extract("^([^ ]+)"), "stated")
    frame = frame.hstack(facts).with_columns(
        fold=folds, root=pl.when(~pl.col("partial")).then(root)
    )
    return frame.drop("stated")


def pieces(paths: pl.DataFrame) -> pl.DataFrame:
    """A row for each morph, with the `row` of its path, its `form` and its place in the word."""
    surface, form = pl.col("surface"), pl.col("form")
    split = (
        paths.with_row_index("row")
        .drop_nulls("segments")
        .select(
            "row",
            "word",
            "fold",
            surface=pl.col("segments").str.split(" "),
            form=pl.coalesce("canonical", "segments").str.split(" "),
        )
    )
    split = split.explode("surface", "form")
    first = pl.col("row").ne_missing(pl.col("row").shift())

    def offset(lengths: pl.Expr) -> pl.Expr:
        before = lengths.cum_sum() - lengths
        return before - pl.when(first).then(before).forward_fill()

    split = split.with_columns(start=offset(size("surface")), form_start=offset(size("form") + 1))
    split = split.with_columns(end=pl.col("start") + size("surface"))
    changed = split.select(pl.arg_where(surface != form)).to_series()
    kept = map(Prefix.similarity, *(split[c][changed].to_list() for c in ("surface", "form")))
    shared = split.select(size("surface")).to_series().scatter(changed, list(kept))
    return split.with_columns(
        first=pl.col("start") == 0,
        last=pl.col("end") == size("word"),
        before=pl.col("word").str.head(pl.col("end")),
        after=pl.col("word").str.slice(pl.col("end")),
        dropped=surface.str.slice(shared),
        added=form.str.slice(shared),
    )
