"""Reading lexicon files of any known format into claims and rejects."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from morphgold import progress
from morphgold.errors import InputError, choose
from morphgold.files import atomic_file
from morphgold.ingest import morphynet
from morphgold.ingest.lexicons import (
    conllu,
    morfessor,
    morphtable,
    sigmorphon,
    sutra,
    tsv,
    unimorph,
)
from morphgold.ingest.lexicons.entries import Context, Entry, Outcome, Reject
from morphgold.ingest.table import Table, read_tables
from morphgold.ingest.text import printable
from morphgold.morphology import frames
from morphgold.morphology.gold import Kind


class Format(NamedTuple):
    matches: Callable[[Table], bool]
    read: Callable[[Table, Context], Iterator[Outcome]] | None
    """None for MorphyNet, whose files are read together."""


# The first that matches wins, so the formats with the clearest marks come first.
FORMATS = {
    "tsv": Format(tsv.matches, tsv.read),
    "conllu": Format(conllu.matches, conllu.read),
    "morphynet": Format(morphynet.matches, None),
    "sigmorphon": Format(sigmorphon.matches, sigmorphon.read),
    "morphtable": Format(morphtable.matches, morphtable.read),
    "unimorph": Format(unimorph.matches, unimorph.read),
    "morfessor": Format(morfessor.matches, morfessor.read),
    "sutra": Format(sutra.matches, sutra.read),
}
_ALIASES = {"morphemepiece": "morphtable"}

_CLAIM = frames.SCHEMA | {"tier": pl.String, "confidence": pl.Float64, "origin": pl.String}


@dataclass(frozen=True)
class Lexicon:
    claims: pl.DataFrame
    rejects: list[Reject]
    skipped: Counter[str]
    formats: list[str]

    @property
    def depth(self) -> str:
        """That of most of its analyses."""
        return str(self.claims["depth"].mode().sort()[0])

    @property
    def set_aside(self) -> dict[str, int]:
        reasons = Counter(r.reason for r in self.rejects if not r.faulty) + self.skipped
        return dict(sorted(reasons.items()))

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "formats": self.formats,
            "words": self.claims["word"].n_unique(),
            "analyses": len(self.claims),
            "rejected": sum(reject.faulty for reject in self.rejects),
            "set_aside": self.set_aside,
        }


def detect(table: Table) -> str:
    if not table.sample:
        raise InputError(table.name, None, "is empty")
    for name, format in FORMATS.items():
        if format.matches(table):
            return name
    raise InputError(
        table.name,
        table.sample[0].line,
        f"cannot tell the format; name it with --format: {', '.join(FORMATS)}",
    )


def read_lexicon(paths: Sequence[Path], context: Context, format: str | None = None) -> Lexicon:
    if format is not None:
        format = _ALIASES.get(format, format)
        choose("lexicon format", format, FORMATS)
    formats: set[str] = set()
    rows, rejects, skipped = [], [], Counter[str]()
    for outcome in _outcomes(paths, context, format, formats):
        if isinstance(outcome, Entry):
            origin = f"{outcome.file.rpartition(os.sep)[2]}:{outcome.line}"
            rows.append((*frames.to_row(outcome.analysis), outcome.tier.value, outcome[4], origin))
        elif isinstance(outcome, Reject):
            rejects.append(outcome)
        else:
            skipped[outcome.reason] += 1
    claims = pl.DataFrame(rows, schema=_CLAIM, orient="row")
    distinct = claims.unique(
        ["word", "segments", "canonical", "root"], keep="first", maintain_order=True
    )
    skipped["duplicate"] += len(claims) - len(distinct)
    ranked = distinct.with_columns(
        kind=pl.lit(Kind.CLAIM.value), rank=pl.int_range(pl.len()).over("word")
    )
    return Lexicon(ranked, rejects, skipped, sorted(formats))


def _outcomes(
    paths: Sequence[Path], context: Context, format: str | None, found: set[str]
) -> Iterator[Outcome]:
    others: list[Outcome] = []

    def morphynet_tables() -> Iterator[Table]:
        """Each table must be read while its file is open, so the others are read on the way."""
        for table in (table for path in paths for table in read_tables(path)):
            name = format or detect(table)
            found.add(name)
            if read := FORMATS[name].read:
                others.extend(progress.track(read(table, context), f"Reading {table.name}"))
            else:
                yield table

    yield from morphynet.read(morphynet_tables(), context)
    yield from others


def write_rejects(path: Path, rejects: Iterable[Reject]) -> None:
    """`file, line, reason, text`. The text comes last and as it stood, tabs and all."""

    def inert(text: str) -> str:
        # A spreadsheet would run a cell that starts like a formula.
        cells = printable(text).split("\t")
        return "\t".join(f"'{c}" if len(c) > 1 and c[0] in "=+-@" else c for c in cells)

    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write("file\tline\treason\ttext\n")
        for reject in rejects:
            file.write(
                inert(f"{reject.file}\t{reject.line}\t{reject.reason}\t{reject.text}") + "\n"
            )
