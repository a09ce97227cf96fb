"""Kill each writing command at random moments, run it again, and compare with an undisturbed run.

    python benchmarks/kills.py DATA [--kills 200]

DATA has gold/hi.train.tsv and text/hi_stories.txt.gz. `verify` has its own benchmark, and the
tests cut `review push` and `pull` short at each step.
"""

import argparse
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from morphgold import Workspace
from morphgold.files import file_digest
from morphgold.morphology.frames import frame_digest

# Each starts from what the one before it left.
COMMANDS = (
    "ingest corpus {data}/text/hi_stories.txt.gz -l hi",
    "ingest lexicon labels.tsv -l hi --depth inflection",
    "decompose -l hi",
    "export tsv -l hi -o out/hi.tsv",
    "tokenizer train sutra -l hi --vocab-size 3000 -o out/sutra",
    "correct घरों घरो|ं -l hi",
    "run",
    "tokenizer encode out/sutra {data}/text/hi_stories.txt.gz -o out/ids.npy",
    "release create 1.0 -o out/release",
    "release pull out/release",
)


def state(folder: Path) -> object:
    """All that a user can see of a workspace, but for times and numbers of runs."""
    with closing(sqlite3.connect(folder / "morphgold.db")) as store:
        faults = (
            store.execute("PRAGMA integrity_check").fetchall(),
            store.execute("PRAGMA foreign_key_check").fetchall(),
        )
    with Workspace(folder, database_url="") as workspace:
        gold = frame_digest(workspace.gold("hi").select("word", "tier", "confidence", "count"))
        status = workspace.status().rows()
        evidence = len(workspace._project.store.evidence.of("hi"))
    files = {
        str(p.relative_to(folder)): file_digest(p) for p in folder.glob("out/**/*") if p.is_file()
    }
    return faults, gold, status, evidence, files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    arguments = parser.parse_args()
    data, rng, failures = arguments.data.resolve(), random.Random(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        before, work = Path(scratch, "before"), Path(scratch, "work")
        Workspace.init(before, database_url="").close()
        labels = (data / "gold/hi.train.tsv").read_bytes().splitlines(keepends=True)
        (before / "labels.tsv").write_bytes(b"".join([labels[0], *labels[1::200]]))

        def attempt(command: str, seconds: float | None = None, *, fresh: bool = True) -> bool:
            """Whether it ran to its end."""
            if fresh:
                shutil.rmtree(work, ignore_errors=True)
                shutil.copytree(before, work)
            words = [
                sys.executable,
                "-m",
                "morphgold",
                *(w.format(data=data) for w in command.split()),
            ]
            try:
                subprocess.run(words, cwd=work, timeout=seconds, check=True, capture_output=True)
            except subprocess.TimeoutExpired:  # It was sent SIGKILL.
                return False
            return True

        for command in COMMANDS:
            attempt(command)  # This compiles what it needs.
            started = time.monotonic()
            attempt(command)
            seconds, wanted, kills, wrong = time.monotonic() - started, state(work), 0, 0
            while kills < arguments.kills // len(COMMANDS):
                # The first part is Python starting, and the writing comes last.
                if not attempt(command, seconds * (1 - 0.6 * rng.random() ** 2)):
                    attempt(command, fresh=False)
                    kills, wrong = kills + 1, wrong + (state(work) != wanted)
            print(f"{command}: {kills} kills, {wrong} with another result", flush=True)
            failures += wrong
            shutil.rmtree(before)
            shutil.copytree(work, before)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
