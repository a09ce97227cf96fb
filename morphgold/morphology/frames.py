"""Analyses as the columns of a frame, which is how they are stored and passed in bulk.

No morph has a space in it, so a space separates the forms of one analysis. Roles and functions
take one letter a morph.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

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

Row = tuple[str | None, ...]

_ROLES = {role[0]: role for role in Role}
_FUNCTIONS = {function[0]: function for function in Function}


def to_row(analysis: Analysis) -> Row:
    surfaces, canonical, roles, functions = (
        zip(*analysis.morphs, strict=True) if analysis.morphs else ((None,), (None,), (), ())
    )
    return (
        analysis.word,
        None if surfaces[0] is None else " ".join(surfaces),  # type: ignore[arg-type]
        None if canonical[0] is None else " ".join(canonical),  # type: ignore[arg-type]
        _letters(roles),
        _letters(functions),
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


def analyses(frame: pl.DataFrame) -> Iterator[Analysis]:
    for word, segments, canonical, roles, functions, depth, root, *rest in frame.select(
        COLUMNS
    ).iter_rows():
        unknown = [None] * len(roles)
        morphs = map(
            Morph,
            unknown if segments is None else segments.split(" "),
            unknown if canonical is None else canonical.split(" "),
            map(_ROLES.__getitem__, roles),
            map(_FUNCTIONS.__getitem__, functions),
        )
        yield Analysis(word, tuple(morphs), Depth(depth), tuple((root or "").split()), *rest)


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
