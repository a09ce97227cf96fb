"""What review by family and review by word reach for the same effort, through real sheets.

    python benchmarks/families.py DATA [--languages hi zu] [--queues learn family]

A word task counts as 1, and a family as 4. The simulated linguist knows the training files and
nothing else, and leaves every other word undecided, which costs the same effort. In a family
they untick a word if the morpheme is cut out wrongly, and else accept or correct it.

hi  The 20,000 commonest words of text/hi_*, with gold/hi.train.tsv loaded at depth inflection. The
    linguist knows derivation/hi.train.tsv, and the forms of its words. The scores are boundary
    recall on derivation/hi.dev.tsv, and F1 on the model-labelled sample/hi.dev.tsv.
zu  The words of gold/zu.train.tsv, with no pack and no labels. The linguist knows that file. The
    score is boundary F1 on gold/zu.dev.tsv.
"""

import argparse
import csv
import logging
import re
import shutil
import tempfile
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from morphgold import Workspace
from morphgold.morphology.align import align
from morphgold.morphology.morphemes import Morpheme
from morphgold.morphology.script import nfc
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.verify.review.families import COST

EFFORTS = {"learn": (248, 500, 1000), "family": (60, 124, 248, 500)}

Cuts = frozenset[int]
Row = dict[str, str]


class Truth(NamedTuple):
    required: Cuts
    allowed: Cuts | None
    """None if nothing is known of other cuts."""


def read(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in nfc(path.read_text(encoding="utf-8")).splitlines()[1:]]


def cuts(pieces: Iterable[str]) -> Cuts:
    return frozenset(list(accumulate(map(len, pieces)))[:-1])


def segmented(path: Path) -> dict[str, Cuts]:
    return {word: cuts(segments.split(" @@")) for word, segments, _ in read(path) if segments}


def hindi_splits(data: Path) -> dict[str, Cuts]:
    """The dictionaries go one step deep, so the steps are chained, and the endings added."""
    steps = {
        word: cuts(filter(None, pieces))
        for word, segments, canonical in read(data / "derivation/hi.train.tsv")
        if (pieces := segments.split(" @@") if segments else align(word, canonical.split(" @@")))
    }

    def deep(word: str) -> Cuts:
        if not steps.get(word):
            return frozenset()
        spans = pairwise([0, *sorted(steps[word]), len(word)])
        return steps[word] | {start + cut for start, end in spans for cut in deep(word[start:end])}

    splits = {word: deep(word) for word in steps}
    for word, segments, root in read(data / "gold/hi.train.tsv"):
        if segments and (word in steps or root in steps):
            shared = Prefix.similarity(word, root)
            inner = deep(word) | {cut for cut in deep(root) if cut < shared}
            splits[word] = inner | cuts(segments.split(" @@"))
    return splits


def read_sheet(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def candidates(row: Row) -> list[list[str]]:
    cells = (cell for column, cell in row.items() if column.startswith("candidate") and cell)
    return [cell.split()[0].split("|") for cell in cells]


def belongs(row: Row, right: Cuts) -> bool:
    """Whether the family's morpheme begins and ends at boundaries of the word."""
    surfaces = candidates(row)[0]
    restored = row["candidate 1"].partition("  (")[0].partition(" = ")[2].split(" + ")
    forms = restored if len(restored) == len(surfaces) and all(restored) else surfaces
    spans = pairwise(accumulate(map(len, surfaces), initial=0))
    morpheme, edges = Morpheme.parse(row["family"]), {0, *right, len(row["word"])}
    return any(
        form.lower() == morpheme.form.lower() and edges.issuperset(span)
        for form, span in zip(forms, spans, strict=True)
    )


def answer(row: Row, splits: dict[str, Cuts]) -> str:
    word, family = row["word"], row.get("family")
    if word not in splits:
        return "?" if family else "unsure"
    if family and not belongs(row, splits[word]):
        return "x"
    # As in Label Studio, a word of a family has only its first candidate.
    shown = candidates(row)[: 1 if family else None]
    pieces = [word[i:j] for i, j in pairwise([0, *sorted(splits[word]), len(word)])]
    return str(shown.index(pieces) + 1) if pieces in shown else "|".join(pieces)


def truths(data: Path, lang: str) -> dict[str, dict[str, Truth]]:
    if lang != "hi":
        gold = segmented(data / f"gold/{lang}.dev.tsv")
        return {"F1": {word: Truth(given, given) for word, given in gold.items()}}
    derived = segmented(data / "derivation/hi.dev.tsv")
    sample = {
        word: Truth(cuts(label.replace("~", "").split("|")), cuts(re.split("[|~]", label)))
        for word, label, _ in read(data / "sample/hi.dev.tsv")
    }
    return {"recall": {w: Truth(given, None) for w, given in derived.items()}, "F1": sample}


def score(workspace: Workspace, lang: str, truth: dict[str, Truth]) -> float:
    """F1, or recall where wrong cuts cannot be told."""
    guessed = dict(
        workspace.segment(list(truth), lang=lang, depth="full")
        .select("word", "segments")
        .iter_rows()
    )
    right = missed = wrong = 0
    for word, (required, allowed) in truth.items():
        made = cuts((guessed[word] or word).split(" @@"))
        right, missed = right + len(made & required), missed + len(required - made)
        wrong += 0 if allowed is None else len(made - allowed)
    if any(allowed is None for _, allowed in truth.values()):
        return right / (right + missed)
    return 2 * right / (2 * right + missed + wrong)


def offered(workspace: Workspace, lang: str, truth: dict[str, Truth]) -> float:
    """The share of word tasks that have a right split among their candidates."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace.review.write_sheet(lang, output=Path(scratch, "sheet.csv"), words=list(truth))
        rows = read_sheet(Path(scratch, "sheet.csv"))
    workspace.review.clear(lang)

    def is_right(pieces: list[str], required: Cuts, allowed: Cuts | None) -> bool:
        return required <= cuts(pieces) <= (allowed or required)

    return fmean(any(is_right(p, *truth[row["word"]]) for p in candidates(row)) for row in rows)


def prepare(data: Path, lang: str, folder: Path) -> dict[str, Cuts]:
    """Makes the workspace. Returns what the linguist knows."""
    with Workspace.init(folder, database_url="") as workspace:
        (folder / "morphgold.toml").write_text(f"[languages.{lang}]\nmax_words = 20_000\n")
        train = data / f"gold/{lang}.train.tsv"
        if lang == "hi":
            workspace.ingest_corpus(sorted(data.glob("text/hi_*")), lang=lang, name="text")
            workspace.ingest_lexicon(train, lang=lang, depth="inflection")
        else:
            (folder / "words.txt").write_text("\n".join(row[0] for row in read(train)), "utf-8")
            workspace.ingest_corpus(folder / "words.txt", lang=lang)
        workspace.decompose(lang)
    return hindi_splits(data) if lang == "hi" else segmented(train)


def review(
    workspace: Workspace, lang: str, queue: str, effort: int, splits: dict[str, Cuts]
) -> int:
    """Answers one sheet, and lets the segmenter learn. Returns the effort that it took."""
    with tempfile.TemporaryDirectory() as scratch:
        sheet, limit = Path(scratch, "sheet.csv"), effort // COST if queue == "family" else effort
        workspace.review.write_sheet(lang, output=sheet, queue=queue, limit=limit)
        rows = read_sheet(sheet)
        with sheet.open("w", encoding="utf-8") as file:
            answers = ((row["key"], row["word"], answer(row, splits)) for row in rows)
            csv.writer(file).writerows([("key", "word", "answer"), *answers])
        workspace.review.read_sheet(sheet, reviewer="simulated")
    SegmenterTarget.of(workspace._project, lang).refresh()
    families = [row.get("family") for row in rows]
    return COST * len(set(filter(None, families))) + sum(not family for family in families)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["hi", "zu"])
    parser.add_argument("--queues", nargs="+", choices=EFFORTS, default=["learn", "family"])
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for lang in arguments.languages:
        with tempfile.TemporaryDirectory() as scratch:
            splits = prepare(arguments.data, lang, Path(scratch, "start"))
            tests = truths(arguments.data, lang)
            with Workspace(Path(scratch, "start"), database_url="") as workspace:
                print(f"{lang}  right split offered {offered(workspace, lang, tests['F1']):.3f}")
            for queue in arguments.queues:
                folder = shutil.copytree(Path(scratch, "start"), Path(scratch, queue))
                with Workspace(folder, database_url="") as workspace:
                    spent = 0
                    for effort in (0, *EFFORTS[queue]):
                        if effort:
                            spent += review(workspace, lang, queue, effort - spent, splits)
                        work = workspace.review.status(lang).reviewers
                        counts = (
                            f"{c} {work[c].sum()}" for c in ("decided", "accepted", "unticked")
                        )
                        scores = (f"{k} {score(workspace, lang, t):.3f}" for k, t in tests.items())
                        cells = (lang, queue, f"effort {spent}", *counts, *scores)
                        print(*cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
