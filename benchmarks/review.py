"""Dev accuracy against the number of decisions, with the training gold as a simulated reviewer.

    python benchmarks/review.py DATA [--languages hi mr] [--plot curves.png]
    python benchmarks/review.py DATA --sync    # times 5,000 tasks through a real Label Studio

DATA has gold/LANG.train.tsv, gold/LANG.dev.tsv and text/LANG_*. The reviewer knows only the words
of the training gold, so both orders choose among those of them that are in the corpus.
"""

import argparse
import csv
import os
import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

import polars as pl

from morphgold import Workspace
from morphgold.pipeline.artifacts.target import Inputs
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.language import Language
from morphgold.verify.review import server
from morphgold.verify.review.studio import Studio

STEPS = {
    "morphgold": (100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1500, 2000),
    "random": (250, 500, 1000, 2000, 3000, 4000),
}
TASKS = 5000

Curve = dict[int, list[float]]


def known_answers(path: Path) -> dict[str, str]:
    """What the reviewer would type for each word."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:])
    return {
        word: segments.replace(" @@", "|") + (f" = {root}" if root else "")
        for word, segments, root in rows
    }


def simulate(data: Path, lang: str, order: str, seed: int, scratch: Path) -> dict[int, float]:
    answers = known_answers(data / "gold" / f"{lang}.train.tsv")
    workspace = Workspace.init(scratch, database_url="")
    workspace.ingest_corpus(sorted(data.glob(f"text/{lang}_*")), lang=lang, name="text")

    class Answerable(SegmenterTarget):
        def read(self, language: Language) -> Inputs:
            inputs = dict(super().read(language))
            known = inputs["vocabulary"].filter(pl.col("word").is_in(list(answers)))
            return inputs | {"vocabulary": known}

    def retrain() -> float:
        Answerable.of(workspace._project, lang).build()
        model, dev = scratch / f"models/{lang}.segmenter.zip", data / "gold" / f"{lang}.dev.tsv"
        report = workspace.evaluate_segmenter(lang, gold=dev, model=model, depth="inflection")
        return report["boundary_f1"]

    scores, done = {0: retrain()}, 0
    shuffled = workspace.gold(lang)["word"].to_list()
    random.Random(seed).shuffle(shuffled)
    for step in STEPS[order]:
        sheet = scratch / f"{step}.csv"
        which = {"words": shuffled[done:step]} if order == "random" else {"queue": "learn"}
        workspace.review.write_sheet(
            lang, output=sheet, limit=step - done, depth="inflection", **which
        )
        with sheet.open(encoding="utf-8-sig") as file:
            rows = [(r["key"], r["word"], answers[r["word"]]) for r in csv.DictReader(file)]
        with sheet.open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([("key", "word", "answer"), *rows])
        recorded = workspace.review.read_sheet(sheet, reviewer="simulated")
        for word, reason in recorded.drop_nulls("reason").select("word", "reason").iter_rows():
            print(f"  unreadable: {word}: {reason}")
        scores[step], done = retrain(), step
    workspace.close()
    return scores


def time_sync(data: Path, scratch: Path) -> None:
    """Beside the SDK's bare import of the same tasks, and its bare listing of them."""
    from label_studio_sdk import LabelStudio

    workspace = Workspace.init(scratch, database_url="")
    (scratch / "morphgold.toml").write_text("[languages.hi]\nmax_words = 40_000\n")
    workspace.ingest_corpus(sorted(data.glob("text/hi_*")), lang="hi", name="text")
    workspace.decompose("hi")
    os.environ.pop("LABEL_STUDIO_URL", None)  # It must not fill anyone's own server.

    def timed(name: str, work):
        started = time.monotonic()
        result = work()
        print(f"{name}: {len(result):,} in {time.monotonic() - started:.1f} s", flush=True)
        return result

    with workspace.review.serve(port=0):
        account = server.read_account(scratch / "label-studio")
        timed("push", lambda: workspace.review.push("hi", limit=TASKS))
        sdk = LabelStudio(base_url=account.url, api_key=account.token, timeout=600)
        with closing(Studio(account.url, account.token)) as studio:
            (project,) = studio.projects()
            tasks = list(studio.outline(project["id"]))
            studio.delete_tasks(project["id"], [task["id"] for task in tasks])
        pick = {
            "from_name": "pick",
            "to_name": "word",
            "type": "choices",
            "value": {"choices": ["c1"]},
        }
        bare = sdk.projects.create(
            title="bare", label_config=project["label_config"].replace("morphgold ", "")
        )
        plain = [{"data": task["data"], "predictions": [{"result": [pick]}]} for task in tasks]
        timed("bare import", lambda: sdk.projects.import_tasks(bare.id, request=plain) and plain)
        answered = [{"data": task["data"], "annotations": [{"result": [pick]}]} for task in tasks]
        sdk.projects.import_tasks(project["id"], request=answered)
        timed("pull", workspace.review.pull)
        timed("pull with nothing new", workspace.review.pull)
        timed(
            "bare listing",
            lambda: list(sdk.tasks.list(project=project["id"], fields="all", page_size=1000)),
        )


def plot(results: dict[str, dict[str, Curve]], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, grid = plt.subplots(1, len(results), figsize=(4 * len(results), 3), squeeze=False)
    for axes, (lang, orders) in zip(grid.flat, results.items(), strict=True):
        for order, curve in orders.items():
            axes.plot(
                list(curve), [sum(s) / len(s) for s in curve.values()], "o-", ms=3, label=order
            )
            axes.fill_between(
                list(curve), *([f(s) for s in curve.values()] for f in (min, max)), alpha=0.2
            )
        axes.set(title=lang, xlabel="decisions", ylabel="boundary F1")
        axes.grid(alpha=0.3)
    grid.flat[0].legend(loc="lower right", title="order")
    figure.tight_layout()
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["hi", "mr", "gu"])
    parser.add_argument("--seeds", type=int, default=2, help="Runs of the random order.")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--sync", action="store_true")
    arguments = parser.parse_args()
    if arguments.sync:
        with tempfile.TemporaryDirectory() as scratch:
            time_sync(arguments.data, Path(scratch))
        return
    results: dict[str, dict[str, Curve]] = {}
    for lang in arguments.languages:
        for order, seeds in (("morphgold", 1), ("random", arguments.seeds)):
            curve = results.setdefault(lang, {}).setdefault(order, {})
            for seed in range(seeds):
                with tempfile.TemporaryDirectory() as scratch:
                    for step, score in simulate(
                        arguments.data, lang, order, seed, Path(scratch)
                    ).items():
                        curve.setdefault(step, []).append(score)
            means = (f"{step}: {sum(s) / len(s):.3f}" for step, s in curve.items())
            print(lang, order, *means, sep="  ", flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
