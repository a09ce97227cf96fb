"""Models at the size `cpu`, one for each tokenizer and seed, and GPT-2 against its known scores.

    python benchmarks/models.py DATA WORKSPACE lm suite --seeds 3   # after full_run.py
    python benchmarks/models.py DATA WORKSPACE hi-mr mr-hi gpt2

A model takes about a quarter of an hour on 2 cores with bf16. A stopped run goes on where it was.
"""

import argparse
import gzip
import zlib
from functools import partial
from pathlib import Path

import polars as pl

from morphgold import Workspace

LM_VOCABULARY, MT_VOCABULARY = 16_000, 8_000
HELD_OUT_VERSES = 1000
GPT2 = "openai-community/gpt2"
HARNESS_PASSAGES, PTB_LINES = 300, 250


def gpt2(workspace: Workspace, data: Path, seeds: int) -> pl.DataFrame:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    from morphgold.evaluate.lm import texts
    from morphgold.evaluate.lm.scoring import LanguageModel

    model, passages = LanguageModel.load(GPT2), texts.documents("lambada", data / "eval")
    parts = (passage.rpartition(" ") for passage in passages[:HARNESS_PASSAGES])
    pairs = [(before, f" {word}") for before, _, word in parts]
    harness = HFLM(GPT2, device=str(model.model.device), dtype="float32")
    theirs = harness.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs], True)
    both = list(zip(model.continuations(pairs), theirs, strict=True))
    same = sum(all(own.greedy) == right for own, (_, right) in both)
    gap = max(abs(sum(own.log_probabilities) - nats) for own, (nats, _) in both)
    print(f"the harness agrees on {same} of {len(both)} last words, within {gap:.1e} nats")
    print(*texts.last_words(model, passages), sep="\n", flush=True)
    lines = texts.documents("ptb", data / "eval")[0].splitlines(keepends=True)[:PTB_LINES]
    layouts = {
        "as it is": ["".join(lines)],
        "joined by blank lines": ["\n\n".join(map(str.strip, lines))],
        "joined by spaces": [" ".join(map(str.strip, lines))],
        "without <unk>": ["".join(lines).replace(" <unk>", "")],
        "each sentence alone": [line.strip() for line in lines],
    }
    for name, documents in layouts.items():
        _, perplexity = texts.likelihood(model, "ptb", documents, None)
        print(f"the start of PTB, {name}: {perplexity.value:.1f}", flush=True)
    scores = workspace.models.evaluate_lm(GPT2, tasks="ptb", data=data / "eval")
    return scores.drop("subject", "signature")


def trained(workspace: Workspace, kind: str, lang: str, size: int, **options: str) -> Path:
    output = workspace.path / "contests" / f"{lang.replace(',', '-')}-{kind}"
    if output.exists():
        return output
    return workspace.tokenizers.train(
        kind, lang=lang, vocab_size=size, output=output, track=False, **options
    )


def language_models(workspace: Workspace, data: Path, seeds: int) -> pl.DataFrame:
    return workspace.models.compare(
        "lm",
        [trained(workspace, kind, "en", LM_VOCABULARY) for kind in ("bpe", "morphpiece")],
        corpus=data / "text/en_wikipedia.txt.gz",
        test=[data / "eval/lm/wikitext.test.raw.txt.gz", data / "parallel/ntrex_test.en.gz"],
        lang="en",
        output=workspace.path / "contests/lm",
        seeds=seeds,
    ).table


def suite(workspace: Workspace, data: Path, seeds: int) -> pl.DataFrame:
    """Each evaluation of the MorphPiece paper, on the first seed's models."""
    scores = pl.concat(
        workspace.models.evaluate_lm(
            model, tasks="perplexity,glue,mteb,arxiv_s", data=data / "eval", learning_rate=3e-4
        )
        for model in sorted(workspace.path.glob("contests/lm/*-seed-0"))
    )
    return scores.pivot("subject", index="metric", values="value")


def split_verses(data: Path, folder: Path) -> None:
    """Whole chapters are held out, since neighbouring verses are much alike."""

    def lines(name: str) -> list[bytes]:
        return gzip.decompress((data / f"parallel/bible.{name}.gz").read_bytes()).splitlines(True)

    chapters = [verse.strip().rstrip(b"0123456789") for verse in lines("ids")]
    held = [zlib.crc32(chapter) % (len(chapters) // HELD_OUT_VERSES) == 0 for chapter in chapters]
    folder.mkdir(parents=True, exist_ok=True)
    for lang in ("hi", "mr"):
        for name, wanted in (("bible", False), ("verses", True)):
            own = (line for line, out in zip(lines(lang), held, strict=True) if out == wanted)
            (folder / f"{name}.{lang}").write_bytes(b"".join(own))


def translation(workspace: Workspace, data: Path, seeds: int, direction: str) -> pl.DataFrame:
    split_verses(data, folder := workspace.path / "contests")
    langs = direction.split("-")
    source, target = (
        [folder / f"bible.{lang}", *(data / f"parallel/{n}.{lang}.gz" for n in ("mkb", "tico19"))]
        for lang in langs
    )
    test, references = (
        [folder / f"verses.{lang}", data / f"parallel/ntrex_test.{lang}.gz"] for lang in langs
    )
    return workspace.models.compare(
        "mt",
        [
            trained(workspace, kind, "hi,mr", MT_VOCABULARY, depth="inflection")
            for kind in ("bpe", "sutra", "morph")
        ],
        source=source,
        target=target,
        test=test,
        test_target=references,
        lang=",".join(langs),
        output=folder / direction,
        seeds=seeds,
    ).table


PARTS = {
    "gpt2": gpt2,
    "lm": language_models,
    "suite": suite,
    "hi-mr": partial(translation, direction="hi-mr"),
    "mr-hi": partial(translation, direction="mr-hi"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    with (
        Workspace(arguments.workspace) as workspace,
        pl.Config(tbl_rows=-1, tbl_width_chars=200, fmt_str_lengths=60),
    ):
        for part in arguments.parts:
            print(part, PARTS[part](workspace, arguments.data, arguments.seeds), flush=True)


if __name__ == "__main__":
    main()
