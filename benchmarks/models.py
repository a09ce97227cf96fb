"""Models at the size `cpu`, one for each tokenizer, and GPT-2 against its published scores.

    python benchmarks/models.py DATA WORKSPACE gpt2 lm hi-mr mr-hi    # after full_run.py

A model takes about a quarter of an hour on 2 cores. A run that is stopped goes on where it was.
"""

import argparse
import gzip
import zlib
from pathlib import Path

import polars as pl

from morphgold import Workspace

LM_VOCABULARY, MT_VOCABULARY = 16_000, 8_000
HELD_OUT_VERSES = 1000


def gpt2(workspace: Workspace, data: Path) -> pl.DataFrame:
    scores = workspace.models.evaluate_lm(
        "openai-community/gpt2", tasks="lambada,ptb", data=data / "eval"
    )
    return scores.drop("subject", "signature")


def trained(workspace: Workspace, kind: str, lang: str, size: int, **options: str) -> Path:
    output = workspace.path / "contests" / f"{lang.replace(',', '-')}-{kind}"
    if output.exists():
        return output
    return workspace.tokenizers.train(
        kind, lang=lang, vocab_size=size, output=output, track=False, **options
    )


def language_models(workspace: Workspace, data: Path) -> pl.DataFrame:
    return workspace.models.compare(
        "lm",
        [trained(workspace, kind, "en", LM_VOCABULARY) for kind in ("bpe", "morphpiece")],
        corpus=data / "text/en_wikipedia.txt.gz",
        test=[data / "eval/lm/wikitext.test.raw.txt.gz", data / "parallel/ntrex_test.en.gz"],
        lang="en",
        output=workspace.path / "contests/lm",
    ).table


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


def translation(workspace: Workspace, data: Path, direction: str) -> pl.DataFrame:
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
    ).table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("parts", nargs="+", choices=["gpt2", "lm", "hi-mr", "mr-hi"])
    arguments = parser.parse_args()
    with (
        Workspace(arguments.workspace) as workspace,
        pl.Config(tbl_rows=-1, tbl_width_chars=200, fmt_str_lengths=60),
    ):
        for part in arguments.parts:
            run = {"gpt2": gpt2, "lm": language_models}.get(part)
            print(
                part,
                run(workspace, arguments.data)
                if run
                else translation(workspace, arguments.data, part),
                flush=True,
            )


if __name__ == "__main__":
    main()
