"""Analyses as the columns of a frame, which is how they are stored and passed in bulk.

No morph has a space in it, so a space separates the forms of one analysis. Roles and functions
take one letter a morph.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import polars as pl

from morphgold.morphology.analysis import Analysis, Depth, Function, Morph, Role

COLUMNS = (
    "word",
    "segments",
    "canonical",
    "roles",
    "functions",
    "depth",
    "root",
    "lemma",
    "pos",
    "features",
)
SCHEMA = dict.fromkeys(COLUMNS, pl.String)
# Two rows of one word say the same if this is the same.
IDENTITY = pl.concat_str(pl.col("segments", "canonical", "root").fill_null(""), separator="=")

Row = tuple[str | None, ...]

_ROLES = {role[0]: role for role in Role}
_FUNCTIONS = {function[0]: function for function in Function}


def pack_morphs(morphs: Sequence[Morph]) -> Row:
    """The columns `segments, canonical, roles, functions`."""
    if not morphs:
        return None, None, "", ""
    surfaces, canonical, roles, functions = zip(*morphs, strict=True)
    return (
        None if surfaces[0] is None else " ".join(surfaces),
        None if canonical[0] is None else " ".join(canonical),
        _letters(roles),
        _letters(functions),
    )


def unpack_morphs(
    segments: str | None, canonical: str | None, roles: str, functions: str
) -> tuple[Morph, ...]:
    unknown = [None] * len(roles)
    return tuple(
        map(
            Morph,
            unknown if segments is None else segments.split(" "),
            unknown if canonical is None else canonical.split(" "),
            map(_ROLES.__getitem__, roles),
            map(_FUNCTIONS.__getitem__, functions),
        )
    )


def to_row(analysis: Analysis) -> Row:
    return (
        analysis.word,
        *pack_morphs(analysis.morphs),
        analysis.depth.value,
        " ".join(analysis.roots) or None,
        analysis.lemma,
        analysis.pos,
        analysis.features,
    )


@lru_cache(maxsize=4096)
def _letters(names: tuple[str, ...]) -> str:
    return "".join(name[0] for name in names)


def to_frame(analyses: Iterable[Analysis]) -> pl.DataFrame:
    return pl.DataFrame([to_row(a) for a in analyses], schema=SCHEMA, orient="row")


def from_row(row: Sequence[Any]) -> Analysis:
    roots = tuple((row[6] or "").split())
    return Analysis(row[0], unpack_morphs(*row[1:5]), Depth(row[5]), roots, *row[7:])


def analyses(frame: pl.DataFrame) -> Iterator[Analysis]:
    return map(from_row, frame.select(COLUMNS).iter_rows())


def replace_analyses(frame: pl.DataFrame, new: Iterable[Analysis | None]) -> pl.DataFrame:
    """The frame with another analysis in each row. A row that gets None is dropped."""
    nothing = (None,) * len(COLUMNS)
    rows = [nothing if a is None else to_row(a) for a in new]
    replaced = frame.with_columns(pl.DataFrame(rows, schema=SCHEMA, orient="row"))
    return replaced.drop_nulls("word")


def pieces(column: str) -> pl.Expr:
    """The non-empty forms in a column, as a list."""
    return pl.col(column).str.extract_all("[^ ]+")


def frame_digest(frame: pl.DataFrame) -> str:
    """A hash of a frame's cells in their order. Unlike Polars' own, it holds across versions."""
    state = hashlib.sha256()
    for part in frame.iter_slices(200_000):
        state.update(part.write_csv(include_header=False).encode())
    return state.hexdigest()
