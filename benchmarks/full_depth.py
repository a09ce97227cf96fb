"""The gold that a user gets for the 20,000 commonest words, at full depth, with and without labels.

    python benchmarks/full_depth.py DATA [--languages hi en] [--labels none all]

DATA has text/LANG_*, gold/, derivation/ and sample/. The labels of sample/ are model-labelled.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from segmenter import INFLECTION, read_gold, write_gold

from morphgold import Workspace


def measure(data: Path, lang: str, labels: str, scratch: Path) -> Iterator[tuple[str, float]]:
    depth = "inflection" if lang in INFLECTION else "full"
    with Workspace.init(scratch, database_url="") as workspace:
        (scratch / "morphgold.toml").write_text(f"[languages.{lang}]\nmax_words = 20_000\n")
        workspace.ingest_corpus(sorted(data.glob(f"text/{lang}_*")), lang=lang, name="text")
        if labels == "all":
            workspace.ingest_lexicon(data / f"gold/{lang}.train.tsv", lang=lang, depth=depth)
            if (dictionary := data / f"derivation/{lang}.train.tsv").exists():
                workspace.ingest_lexicon(dictionary, lang=lang, name="derivation", depth="partial")
        started = time.process_time()
        workspace.decompose(lang)
        seconds = time.process_time() - started

        # Through `segment`, so that labels, stems and predictions all have their say.
        sample = data / f"sample/{lang}.dev.tsv"
        entries = workspace.segment([row[0] for row in read_gold(sample)], lang=lang, depth="full")
        rows = [[word, split or word, ""] for word, split in entries["word", "segments"].rows()]
        shown = write_gold(scratch / "shown.tsv", rows)
        report = workspace.evaluate_segmenter(lang, gold=sample, predictions=shown)
        by_band = {row[:2]: row[2] for row in report.bands["band", "metric", "value"].rows()}
        yield "Sample, boundary F1", report["boundary_f1"]
        yield "The 200 commonest words, split rightly", by_band["1-200", "word_accuracy"]
        yield "Running text, split rightly", by_band["running text", "word_accuracy"]
        report = workspace.evaluate_segmenter(lang, gold=sample)
        yield "Sample, calibration error", report["calibration_error"]
        if (dictionary := data / f"derivation/{lang}.dev.tsv").exists():
            report = workspace.evaluate_segmenter(lang, gold=dictionary, depth="partial")
            yield "Dictionary words with all boundaries found", report["word_accuracy"]
        dev = data / f"gold/{lang}.dev.tsv"
        report = workspace.evaluate_segmenter(lang, gold=dev, depth=depth)
        yield "The dev gold, F1", report["boundary_f1" if lang in INFLECTION else "morph_f1"]
        yield "The dev gold, roots", report["root_accuracy"] if lang in INFLECTION else float("nan")
        yield "CPU seconds", seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=[*INFLECTION, "en"])
    parser.add_argument("--labels", nargs="+", default=["none", "all"], choices=["none", "all"])
    arguments = parser.parse_args()
    print("| language | labels | measure | value |\n" + "|---" * 4 + "|")
    for lang in arguments.languages:
        for labels in arguments.labels:
            with tempfile.TemporaryDirectory() as scratch:
                for name, value in measure(arguments.data, lang, labels, Path(scratch)):
                    print(f"| {lang} | {labels} | {name} | {value:.3f} |", flush=True)


if __name__ == "__main__":
    main()
