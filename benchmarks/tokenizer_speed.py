"""Training and encoding speed, each beside its peers in the same run.

    python benchmarks/tokenizer_speed.py DATA WORKSPACE [--peers PYTHON]    # after full_run.py

PYTHON is that of an environment with tokenizers 1.0 and gigatoken, which cannot share ours.
Times are the best of three, and leave out starting Python and loading the tokenizer.
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import tokenizers

from morphgold import Workspace, load_tokenizer
from morphgold.db.purposes import Purpose
from morphgold.hub import download
from morphgold.morphology.split_tables import boundaries
from morphgold.pipeline.sources.texts import file_documents
from morphgold.pipeline.sources.token_ids import encode_documents
from morphgold.tokenizers.sutra import train_sutra

TYPES, SIZE = 200_000, 32_000
PEERS = """
import sys, time, gigatoken, tokenizers
lines = open(sys.argv[2], encoding="utf-8").readlines()
for name, load in (
    ("tokenizers 1.0", lambda: tokenizers.Tokenizer.from_file(sys.argv[1]).compile()),
    ("gigatoken", lambda: gigatoken.Tokenizer(sys.argv[1])),
):
    times = []
    for _ in range(3):
        tokenizer, started = load(), time.monotonic()
        tokenizer.encode_batch(lines)
        times.append(time.monotonic() - started)
    print(name, min(times), sep=",")
"""


def best(work: Callable[[object], object], prepare: Callable[[], object] = lambda: None) -> float:
    """What `prepare` makes is new each time, so that no cache is warm."""
    times = []
    for _ in range(3):
        prepared, started = prepare(), time.monotonic()
        work(prepared)
        times.append(time.monotonic() - started)
    return min(times)


def training(workspace: Workspace) -> None:
    """The peer gets each type once, which spares it the counting that SuTRA is spared."""
    language = workspace._project.language("gu")
    pretokens = language.pretokens.head(TYPES)
    splits = boundaries(language.to(Purpose.LEARN).entries(with_morphs=True), language.pack)
    words = pretokens["pretoken"].to_list()

    def peer(_: object) -> None:
        trainer = tokenizers.trainers.BpeTrainer(vocab_size=SIZE, show_progress=False)
        tokenizers.Tokenizer(tokenizers.models.BPE()).train_from_iterator(words, trainer)

    ours, theirs = best(lambda _: train_sutra(pretokens, splits, SIZE)), best(peer)
    print(
        f"{len(words):,} types: SuTRA {ours:.2f} s, BpeTrainer {theirs:.2f} s, {theirs / ours:.2f}×"
    )


def encoding(folder: Path, data: Path, scratch: Path, peers: str | None) -> None:
    text = scratch / "text.txt"
    text.write_bytes(gzip.decompress((data / "text/en_wikipedia.txt.gz").read_bytes()))
    gpt2 = str(download("openai-community/gpt2", ["tokenizer.json"]) / "tokenizer.json")
    lines = text.read_text(encoding="utf-8").splitlines(keepends=True)

    times = {
        "tokenizers 0.23": best(
            lambda t: t.encode_batch_fast(lines), lambda: tokenizers.Tokenizer.from_file(gpt2)
        ),
        "MorphPiece, file to file": best(
            lambda t: encode_documents(t, file_documents([text]), scratch / "ids.npy"),
            lambda: load_tokenizer(folder),
        ),
    }
    if peers:
        printed = subprocess.check_output([peers, "-I", "-c", PEERS, gpt2, text], text=True)
        times |= {name: float(s) for name, s in (line.split(",") for line in printed.splitlines())}
    for name, seconds in times.items():
        speed = text.stat().st_size / 1e6 / seconds
        print(f"{name}: {speed:.1f} MB/s, {times['tokenizers 0.23'] / seconds:.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--peers")
    arguments = parser.parse_args()
    print(f"{pl.thread_pool_size()} cores")
    with Workspace(arguments.workspace) as workspace, tempfile.TemporaryDirectory() as scratch:
        training(workspace)
        encoding(workspace.path / "tokenizers/en", arguments.data, Path(scratch), arguments.peers)


if __name__ == "__main__":
    main()
