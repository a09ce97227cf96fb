"""Boundary F1 for languages that have no pack, with no labels and with a few, beside Morfessor.

    python benchmarks/cold_start.py DATA [--languages tr fi zu] [--sizes 0 100 1000] [--draft]

DATA has gold/LANG.train.tsv and gold/LANG.dev.tsv. The corpus is the 30,000 commonest words of
wordfreq, or the training words of a language that it lacks.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import wordfreq
from segmenter import morfessor_splits, read_gold, write_gold

from morphgold import Workspace


def corpus(lang: str, train: list[list[str]]) -> dict[str, int]:
    if lang not in wordfreq.available_languages():
        return {word: 1 for word, *_ in train if " " not in word}
    frequency = wordfreq.get_frequency_dict(lang)
    return {word: round(1e8 * frequency[word]) for word in wordfreq.top_n_list(lang, 30_000)}


def measure(lang: str, scratch: Path, arguments: argparse.Namespace) -> Iterator[tuple[str, float]]:
    dev = arguments.data / "gold" / f"{lang}.dev.tsv"
    train = read_gold(arguments.data / "gold" / f"{lang}.train.tsv")
    counts = corpus(lang, train)
    labels = [row for row in train if row[1]]
    random.Random(arguments.seed).shuffle(labels)
    listing = scratch / "words.tsv"
    listing.write_text("".join(f"{word}\t{n}\n" for word, n in counts.items()), encoding="utf-8")

    with Workspace.init(scratch, database_url="") as workspace:

        def f1(predictions: Path | None = None) -> float:
            report = workspace.evaluate_segmenter(
                lang, gold=dev, predictions=predictions, depth="full"
            )
            return next(row[1] for row in report.scores.iter_rows() if row[0] == "boundary_f1")

        if arguments.morfessor:
            words = [row[0] for row in read_gold(dev) if " " not in row[0]]
            splits = zip(words, morfessor_splits(list(counts), words), strict=True)
            rows = [[word, " @@".join(split), ""] for word, split in splits]
            yield "Morfessor, no labels", f1(write_gold(scratch / "morfessor.tsv", rows))
        workspace.ingest_corpus(listing, lang=lang)
        for size in arguments.sizes:
            if size:
                file = write_gold(scratch / "train.tsv", labels[:size])
                workspace.ingest_lexicon(file, lang=lang, depth="full")
            workspace.decompose(lang)
            yield (name := f"{size:,} labels" if size else "No labels"), f1()
            if arguments.draft:
                workspace.draft_pack(lang)
                workspace.decompose(lang)
                yield f"{name}, and the drafted pack", f1()
                (scratch / "packs" / f"{lang}.toml").unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["tr", "fi", "zu"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[0, 100, 1000], help="Rising.")
    parser.add_argument("--morfessor", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--draft", action="store_true", help="Score with a drafted pack too.")
    parser.add_argument("--seed", type=int, default=0, help="Chooses the labels.")
    arguments = parser.parse_args()
    columns = []
    for lang in arguments.languages:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(dict(measure(lang, Path(scratch), arguments)))
    print("| | " + " | ".join(arguments.languages) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for system in columns[0]:
        print(f"| {system} | " + " | ".join(f"{column[system]:.3f}" for column in columns) + " |")


if __name__ == "__main__":
    main()
