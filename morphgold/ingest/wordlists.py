"""Word lists, with or without frequencies."""

import math
import re
from collections import defaultdict

import polars as pl

from morphgold.errors import InputError, MorphgoldError
from morphgold.ingest.table import SAMPLE, Header, Row, Table, is_comment
from morphgold.ingest.text import LongLineError

# Frequencies below one are shares of a text. They become counts in a text of this many words.
TEXT_SIZE = 100_000_000

_PHRASES = 0.05
"""The share of a word list's lines that may hold several words."""
_LONGEST_ENTRY = 200
_COMMENTS = "comments, which start with #,"

_HEADINGS = {
    **dict.fromkeys(("word", "words", "form", "token", "type"), "word"),
    **dict.fromkeys(("count", "counts", "frequency", "freq"), "count"),
}
_GROUPED = re.compile(r"\d{1,3}(?:[,' \u202f]\d{2,3})*[,' \u202f]\d{3}(?:\.0+)?")
_DOT_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_NUMBER = re.compile(r"\+?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def _number(cell: str) -> float | None:
    if len(cell) > 40:
        return None
    if _GROUPED.fullmatch(cell) and not cell.startswith("0"):
        return float(re.sub(r"[^\d.]", "", cell))
    if _DOT_GROUPED.fullmatch(cell) and cell.count(".") > 1:
        return float(cell.replace(".", ""))
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _entry(row: Row) -> tuple[str, str] | None:
    """The word and the number in `word count`, `count word` or `rank word count`."""
    cells = row.cells if len(row.cells) > 1 else row.cells[0].split()
    numeric = [_number(cell) is not None for cell in cells]
    if numeric[-1] and (len(cells) == 2 or (len(cells) == 3 and numeric[0])):
        return cells[-2], cells[-1]
    return (cells[1], cells[0]) if numeric == [True, False] else None


def read_word_list(table: Table) -> pl.DataFrame | None:
    """`word, count`, or None if the table is running text, which its last row may show."""
    if _has_counts(table):
        return _frequencies(table)
    return _bare_words(table) if _has_bare_words(table) else None


def starts_as_list(table: Table) -> bool:
    return not all(map(is_comment, table.sample)) and (_has_counts(table) or _has_bare_words(table))


def _has_counts(table: Table) -> bool:
    sample = [row for row in table.sample if not is_comment(row)]
    counted = sum(_entry(row) is not None for row in sample)
    return _header(table) is not None or counted > max(0.5 * len(sample), 0.8 * len(sample) - 3)


def _has_bare_words(table: Table) -> bool:
    sample = [row for row in table.sample if not is_comment(row)]
    return sum(map(_is_phrase, sample)) <= _PHRASES * len(sample) and not any(
        map(_is_prose, sample)
    )


def _header(table: Table) -> Header | None:
    return table.header(_HEADINGS, "word", "count")


def _is_phrase(row: Row) -> bool:
    return len(row.cells) > 1 or len(row.cells[0].split(maxsplit=1)) > 1


def _is_prose(row: Row) -> bool:
    return len(row.text) > _LONGEST_ENTRY


def _bare_words(table: Table) -> pl.DataFrame | None:
    """`word, count` with each line counted once, or None as soon as the table proves to be text."""
    words: list[str] = []
    comments, phrases = [], 0
    try:
        for row in table.rows():
            if is_comment(row):
                comments.append(row.line)
                continue
            words.append(row.text.strip())
            phrases += _is_phrase(row)
            if _is_prose(row) or phrases > _PHRASES * max(len(words), SAMPLE):
                return None
    except LongLineError:
        return None
    table.report_left_out(_COMMENTS, comments)
    return _counts(words, [1.0] * len(words))


def _frequencies(table: Table) -> pl.DataFrame:
    """`word, count`. Once the entries have begun, a row that is none is an error."""
    header = _header(table)
    words: list[str] = []
    cells: list[tuple[int, str]] = []
    left_out: dict[str, list[int]] = defaultdict(list)
    for row in table.rows(header):
        if is_comment(row):
            left_out[_COMMENTS].append(row.line)
            continue
        columns = header.columns if header else None
        entry = (row.cell(columns["word"]), row.cell(columns["count"])) if columns else _entry(row)
        if entry is None and not words:
            left_out["lines above the first word and count"].append(row.line)
            continue
        if entry is None or _number(entry[1]) is None:
            cause = f"expected a word and its count, found {row.text[:80]!r}"
            raise InputError(table.name, row.line, cause)
        if not entry[0]:
            left_out["counts without a word"].append(row.line)
        if header and len(row.cells) > len(header.row.cells):
            left_out["cells without a heading"].append(row.line)
        words.append(entry[0])
        cells.append((row.line, entry[1]))
    numbers = _numbers(table.name, cells)
    is_total = words and words[-1].lower().rstrip(":") in ("total", "sum", "grand total")
    if is_total and len(words) > 2 and math.isclose(numbers[-1], sum(numbers[:-1])):
        left_out["totals"].append(cells[-1][0])
        del words[-1], numbers[-1]
    for what, lines in left_out.items():
        table.report_left_out(what, lines)
    return _counts(words, numbers)


def _numbers(name: str, cells: list[tuple[int, str]]) -> list[float]:
    dotted = [(line, cell) for line, cell in cells if "." in cell]
    if dotted and all(_DOT_GROUPED.fullmatch(cell) for _, cell in dotted):
        line, cell = dotted[0]
        cause = f"{cell} may be thousands or a fraction; write counts without separators"
        raise InputError(name, line, cause)
    numbers = [_number(cell) or 0.0 for _, cell in cells]
    for (line, cell), number in zip(cells, numbers, strict=True):
        if number > 1e15:
            raise InputError(name, line, f"{cell} is too large to be a count")
    return numbers


def _counts(words: list[str], numbers: list[float]) -> pl.DataFrame:
    frame = pl.DataFrame([words, numbers], schema={"word": pl.String, "count": pl.Float64})
    scale = TEXT_SIZE if max(numbers, default=1) < 1 else 1
    count = (pl.col("count") * scale).round().clip(1).cast(pl.Int64)
    return frame.filter(pl.col("count") > 0, pl.col("word") != "").with_columns(count)


def read_wordfreq(lang: str) -> pl.DataFrame:
    import wordfreq

    # Asked for Marathi, wordfreq would answer with its nearest language, Hindi.
    code = re.split("[-_]", lang)[0]
    if code not in wordfreq.available_languages():
        raise MorphgoldError(f"wordfreq has no list for {lang!r}; ingest a text corpus instead")
    frequencies = wordfreq.get_frequency_dict(code)
    return _counts(list(frequencies), list(frequencies.values()))
