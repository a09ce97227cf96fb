"""The segmenter beside Morfessor and a plain CRF, on dev data, with learning curves.

    python benchmarks/segmenter.py DATA [--languages hi mr] [--plot curves.png]

DATA has gold/LANG.train.tsv, gold/LANG.dev.tsv and, for some languages, text/LANG_*.
"""

import argparse
import random
import tempfile
import time
from itertools import accumulate, pairwise
from pathlib import Path

import morfessor
import pycrfsuite

from morphgold import Workspace
from morphgold.morphology.align import align

INFLECTION = ("hi", "mr", "gu")
SIZES = ("0", "30", "90", "300", "1000", "3000", "all")


def read_gold(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def write_gold(path: Path, rows: list[list[str]]) -> Path:
    lines = ["word\tsegments\troot", *map("\t".join, rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def ngrams(word: str) -> list[list[str]]:
    padded = f"^^^^{word}$$$$"
    spans = [(left, right) for left in range(5) for right in range(5) if 0 < left + right <= 4]
    return [[f"{a},{b}:{padded[i - a : i + b]}" for a, b in spans] for i in range(4, len(word) + 4)]


def crf_splits(train: list[list[str]], words: list[str], scratch: Path) -> list[list[str]]:
    """A boundary tagger over character n-grams. It restores nothing."""
    trainer = pycrfsuite.Trainer(params={"c2": 0.3, "max_iterations": 80}, verbose=False)
    for word, segments, _ in train:
        if segments and (surfaces := align(word, segments.split(" @@"))):
            starts = set(accumulate(map(len, surfaces)))
            trainer.append(ngrams(word), ["B" if i in starts else "I" for i in range(len(word))])
    trainer.train(str(scratch / "crf"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(scratch / "crf"))
    splits = []
    for word in words:
        cuts = [i for i, tag in enumerate(tagger.tag(ngrams(word))) if i and tag == "B"]
        splits.append([word[i:j] for i, j in pairwise([0, *cuts, len(word)])])
    return splits


def morfessor_splits(vocabulary: list[str], words: list[str]) -> list[list[str]]:
    morfessor.utils.show_progress_bar = False
    random.seed(0)
    model = morfessor.BaselineModel()
    model.load_data([(1, word) for word in vocabulary])
    model.train_batch(max_epochs=4)
    return [model.viterbi_segment(word)[0] for word in words]


def measure(
    lang: str, scratch: Path, arguments: argparse.Namespace
) -> dict[tuple[str, int], float]:
    """Prints a row for each system and number of labels, and returns their main scores."""
    data, depth = arguments.data, "inflection" if lang in INFLECTION else "full"
    dev = data / "gold" / f"{lang}.dev.tsv"
    words = [row[0] for row in read_gold(dev) if " " not in row[0]]
    train = read_gold(data / "gold" / f"{lang}.train.tsv")
    random.Random(arguments.seed).shuffle(train)
    workspace = Workspace.init(scratch, database_url="")
    # Only the dev words need predictions, and `evaluate` makes those itself.
    (scratch / "morphgold.toml").write_text(f"[languages.{lang}]\nmax_words = 1\n")
    has_text = bool(texts := sorted(data.glob(f"text/{lang}_*")))
    if has_text:
        workspace.ingest_corpus(texts, lang=lang, name="text")
    scores = {}

    def report(
        system: str, labels: int, started: float, splits: list[list[str]] | None = None
    ) -> None:
        seconds, file = time.monotonic() - started, None
        if splits is not None:
            rows = [
                [word, " @@".join(split), ""] for word, split in zip(words, splits, strict=True)
            ]
            file = write_gold(scratch / "predicted.tsv", rows)
        found = workspace.evaluate_segmenter(lang, gold=dev, predictions=file, depth=depth)
        values = {row[0]: row[1:4] for row in found.scores.iter_rows()}
        main, low, high = values["boundary_f1" if depth == "inflection" else "morph_f1"]
        others = [
            f"{values[name][0]:.3f}" if splits is None and name in values else ""
            for name in ("root_accuracy", "calibration_error")
        ]
        cells = [
            lang,
            system,
            labels,
            f"{main:.4f} ({low:.3f}–{high:.3f})",
            *others,
            f"{seconds:.0f}",
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        scores[system, labels] = main

    if "morfessor" in arguments.systems:
        (scratch / "morphgold.toml").write_text(f"[languages.{lang}]\nmax_words = 30_000\n")
        vocabulary = [row[0] for row in train[:30_000]]
        if has_text:
            vocabulary = workspace.export("vocabulary", lang=lang, output=scratch / "v")[
                "word"
            ].to_list()
        (scratch / "morphgold.toml").write_text(f"[languages.{lang}]\nmax_words = 1\n")
        report("morfessor", 0, time.monotonic(), morfessor_splits(vocabulary, words))
    for size in arguments.sizes:
        labels = train if size == "all" else train[: int(size)]
        if labels:
            file = write_gold(scratch / "train.tsv", labels)
            workspace.ingest_lexicon(file, lang=lang, depth=depth)
        for system in arguments.systems:
            started = time.monotonic()
            if system == "crf" and labels:
                report(system, len(labels), started, crf_splits(labels, words, scratch))
            elif system not in ("crf", "morfessor") and (labels or has_text):
                workspace.decompose(lang, model=system)
                report(system, len(labels), started)
    workspace.close()
    return scores


def plot(results: dict[str, dict[tuple[str, int], float]], path: Path) -> None:
    import matplotlib.pyplot as plt

    columns = min(3, len(results))
    rows = -(-len(results) // columns)
    figure, grid = plt.subplots(rows, columns, figsize=(4 * columns, 3 * rows), squeeze=False)
    for axes, (lang, scores) in zip(grid.flat, results.items(), strict=False):
        for system, colour in (
            ("default", "C0"),
            ("crf", "C1"),
            ("seq2seq", "C2"),
            ("combined", "C3"),
        ):
            if points := [(n, score) for (name, n), score in scores.items() if name == system]:
                label = {"default": "morphgold", "crf": "plain CRF"}.get(system, system)
                axes.plot(*zip(*points, strict=True), "o-", color=colour, label=label)
        if ("morfessor", 0) in scores:
            axes.axhline(scores["morfessor", 0], color="grey", linestyle=":", label="Morfessor")
        axes.set_xscale("symlog", linthresh=30, linscale=0.5)
        metric = "boundary F1" if lang in INFLECTION else "morph F1"
        axes.set(title=lang, xlabel="labels", ylabel=metric, ylim=(0, 1), xlim=(-3, 1e5))
        axes.grid(alpha=0.3)
    grid.flat[0].legend(loc="lower right")
    figure.tight_layout()
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=[*INFLECTION, "cs", "mn", "en"])
    parser.add_argument("--sizes", nargs="+", default=SIZES, help="Numbers of labels, rising.")
    parser.add_argument(
        "--systems",
        nargs="+",
        default=["morfessor", "crf", "default"],
        choices=["morfessor", "crf", "default", "seq2seq", "combined"],
    )
    parser.add_argument("--seed", type=int, default=0, help="Chooses the labels.")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    print("| language | system | labels | F1 (95% interval) | root accuracy | ECE | seconds |")
    print("|---" * 7 + "|")
    results = {}
    for lang in arguments.languages:
        with tempfile.TemporaryDirectory() as scratch:
            results[lang] = measure(lang, Path(scratch), arguments)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
