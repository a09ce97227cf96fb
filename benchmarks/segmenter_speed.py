"""How long `decompose` takes on a large vocabulary beside Morfessor, and a saved model's speed.

    python benchmarks/segmenter_speed.py DATA [--lang gu] [--words 200000] [--no-labels]

DATA has text/LANG_*, gold/LANG.train.tsv and derivation/LANG.train.tsv.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from segmenter import morfessor_splits, read_gold

from morphgold import Workspace, load_segmenter

FIRST_ANSWER = "import sys, morphgold; morphgold.load_segmenter(sys.argv[1]).segment(sys.argv[2:])"


def seconds(*arguments: str | Path) -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", default="gu")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--labels", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--morfessor", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    data, lang = arguments.data, arguments.lang
    dictionary = data / f"derivation/{lang}.train.tsv"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Workspace.init(folder, database_url="") as workspace:
            settings = f"[languages.{lang}]\nmax_words = {arguments.words}\nmin_count = 1\n"
            (folder / "morphgold.toml").write_text(settings)
            workspace.ingest_corpus(sorted(data.glob(f"text/{lang}_*")), lang=lang, name="text")
            if arguments.labels:
                gold = data / f"gold/{lang}.train.tsv"
                workspace.ingest_lexicon(gold, lang=lang, depth="inflection")
            words = workspace.export("vocabulary", lang=lang, output=folder / "v")["word"].to_list()
        ours = seconds("-m", "morphgold", "-C", folder, "decompose", "--lang", lang)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        print(f"decompose, {len(words):,} words: {ours:.0f} s, {peak:.1f} GB", flush=True)

        # A dictionary's words are mostly too rare for the corpus, and long.
        new = sorted({row[0] for row in read_gold(dictionary)} - set(words))
        model = folder / f"models/{lang}.segmenter.zip"
        print(f"First answer: {seconds('-c', FIRST_ANSWER, model, new[0]):.1f} s")
        segmenter = load_segmenter(model)
        segmenter.segment(new[:1])
        for name, batch in (("new", new), ("repeated", new)):
            started = time.monotonic()
            segmenter.segment(batch)
            print(
                f"{len(batch) / (time.monotonic() - started):,.0f} {name} words a second",
                flush=True,
            )
    if arguments.morfessor:
        started = time.monotonic()
        morfessor_splits(words, words)
        theirs = time.monotonic() - started
        print(f"Morfessor, 4 epochs: {theirs:.0f} s, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
