"""`verify` on 200,000 words, against a loopback server that fails one request in five.

    python -m benchmarks.verify DATA

The process is killed twice on the way. DATA has text/LANG_* for hi, mr and gu. Gujarati is
verified, with Marathi's words to make up the number.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polars as pl

from morphgold import Workspace
from morphgold.db.store import Store
from tests.llm import ANSWER_FAULTS, INVENTED, KEY, running_llm

FAULTS = [
    *ANSWER_FAULTS,
    "prose",
    "truncated",
    "blocked",
    "overloaded",
    "rate",
    "dropped",
    "garbled",
]
PAPER_SIZES = {"hi": 160_000, "mr": 200_000, "gu": 200_000}


def prepare(folder: Path, data: Path, url: str, words: int) -> dict[str, int]:
    """Returns how many words of each language are to be verified."""
    settings = f"[verify]\nbase_url = '{url}'\nrequests_per_minute = 1e7\nbackoff = 0.01\n"
    (folder / "morphgold.toml").write_text(settings + "[languages.hi]\nmax_words = 20_000\n")
    shares, cost = {}, 0.0
    with Workspace(folder, database_url="") as workspace:
        for lang in ("gu", "mr", "hi"):
            workspace.ingest_corpus(sorted(data.glob(f"text/{lang}_*")), lang=lang, name="text")
            workspace.decompose(lang)
            estimate = workspace.llm.estimate(lang, everything=True)
            cost += estimate.cost / estimate.words * PAPER_SIZES[lang]
            shares[lang] = min(estimate.words, words - sum(shares.values()))
    print(f"estimated cost of 560,000 words: ${cost:.0f}")
    return {lang: count for lang, count in shares.items() if count}


def stored(store: Store, lang: str) -> pl.DataFrame:
    return store.evidence.of(lang).filter(tier="llm_verified")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", type=int, default=200_000)
    arguments = parser.parse_args()
    rng, environment = random.Random(0), os.environ | {"GEMINI_API_KEY": KEY}
    with running_llm() as llm, tempfile.TemporaryDirectory() as folder:
        shares = prepare(Path(folder), arguments.data, llm.url, arguments.words)
        llm.fault = lambda words: rng.choice(FAULTS) if rng.random() < 0.2 else None
        store, kills = (
            Store(Path(folder, "morphgold.db")),
            [arguments.words // 100, arguments.words // 200],
        )
        started, paid_twice = time.monotonic(), 0
        for lang, count in shares.items():
            while True:
                done, mark = set(stored(store, lang)["word"]), len(llm.asked)
                command = f"-m morphgold -C {folder} verify --lang {lang} --all"
                command += f" --limit {count - len(done)}"
                process = subprocess.Popen(
                    [sys.executable, *command.split()], env=environment, stdout=subprocess.DEVNULL
                )
                while process.poll() is None:
                    if kills and len(llm.asked) >= kills[-1]:
                        kills.pop()
                        process.kill()
                        process.wait()
                    time.sleep(0.05)
                paid_twice += sum(word in done for words in llm.asked[mark:] for word in words)
                if process.returncode >= 0:
                    assert process.returncode == 0
                    break
        seconds, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)

        found = Counter()
        for lang, count in shares.items():
            claims, outcomes = stored(store, lang), store.llm.outcomes(lang)
            left_open = outcomes.filter(outcome="open")["word"].n_unique()
            invalid = pl.col("status").is_not_null() | pl.col("canonical").str.contains(INVENTED)
            found.update(
                {
                    "verified": claims["word"].n_unique(),
                    "left open with a reason": left_open,
                    "lost": max(0, count - claims["word"].n_unique() - left_open),
                    "stored twice": len(claims) - claims["word"].n_unique(),
                    "invalid": len(claims.filter(invalid)),
                }
            )
    words, processor = sum(shares.values()), usage.ru_utime + usage.ru_stime
    print(f"{words:,} words, {len(llm.asked):,} requests, killed {2 - len(kills)} times")
    print(*(f"{name}: {count:,}" for name, count in found.items()), sep="\n")
    print(f"asked again after being stored: {paid_twice}")
    print(
        f"a word: {1000 * processor / words:.2f} ms of CPU, {1000 * seconds / words:.2f} ms in all"
    )


if __name__ == "__main__":
    main()
