"""Adding `MSeg` to the tokens of a CoNLL-U file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from morphgold.errors import InputError
from morphgold.morphology.script import nfc

Splitter = Callable[[list[str]], Mapping[str, Sequence[str]]]

_NOT_WORDS = ("PUNCT", "SYM")


def with_mseg(
    name: str, numbered: Iterable[tuple[int, str]], split: Splitter
) -> tuple[str, list[str]]:
    """The text, and the words that were marked. An `MSeg` that is there already stays.

    The parts of a multiword token are not marked, nor is a word with a character of the notation.
    """
    rows, wanted, inner = [], [], 0
    for line, text in numbered:
        cells = text.split("\t")
        rows.append(cells)
        if not text.strip() or text.startswith("#"):
            inner = 0
            continue
        if len(cells) != 10 or not (
            ids := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6})|(\.\d+))?", cells[0])
        ):
            raise InputError(name, line, f"expected the 10 columns of CoNLL-U, found {len(cells)}")
        is_word = cells[3] not in _NOT_WORDS and not re.search(r"[-=|\s]", cells[1])
        if (
            is_word
            and int(ids[1]) > inner
            and not ids[3]
            and not re.search(r"(^|\|)MSeg=", cells[9])
        ):
            wanted.append(cells)
        inner = int(ids[2] or inner)
    splits = split(sorted({nfc(cells[1]) for cells in wanted}))
    marked = []
    for cells in wanted:
        if segments := splits.get(nfc(cells[1])):
            others = [] if cells[9].strip() in ("_", "") else [cells[9].strip()]
            cells[9] = "|".join([*others, f"MSeg={'-'.join(segments)}"])
            marked.append(cells[1])
    return "".join("\t".join(cells) + "\n" for cells in rows), marked
