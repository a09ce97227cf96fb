import json
import subprocess
import sys
from pathlib import Path

import pytest

from morphgold import MorphgoldError

TOY = Path(__file__).with_name("toy_kind.py")


def test_a_kind_is_one_file_and_one_line(hindi):
    def run(*arguments):
        command = [sys.executable, "-m", "tests.tokenizers.toy_kind", "-C", hindi.path, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=TOY.parents[2])
        return " ".join((done.stdout + done.stderr).split())

    shown = run("tokenizer", "train", "--help")
    assert "superbpe, toy." in shown
    assert "toy: the fewest letters of a token. [default: 3]" in shown

    hindi.correct("कलमों", "कलम|ों", lang="hi")
    train = "tokenizer", "train", "toy", "-l", "hi", "--vocab-size", "400", "--min-tier", "reviewed"
    train += ("-o", hindi.path / "toy")
    assert "shortest: Input should be greater than 0" in run(*train, "--shortest", "0")
    assert run(*train, "--shortest", "5").endswith("trained")

    hindi.correct("दुकानों", "दुकान|ों", lang="hi")
    hindi.correct("पलों", "पल|ों", lang="hi")
    steps = json.loads(run("status", "--json"))
    assert [step["reason"] for step in steps if step["name"] == "toy"] == ["the gold changed"]
    assert run("tokenizer", "compare", " कलमों") == "toy 1 कलमों"


def test_an_unknown_kind_is_named(hindi):
    with pytest.raises(MorphgoldError, match="did you mean 'sutra'"):
        hindi.tokenizers.train("sutr", lang="hi", vocab_size=400, output=hindi.path / "t")


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "morphgold", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_imports_nothing_heavy():
    modules = imported_by("--help")
    assert "morphgold.tokenizers.kinds.sutra" in modules
    assert not modules & {"polars", "pydantic", "numba", "numpy", "tokenizers"}


def test_status_imports_no_compiler(hindi):
    options = {"lang": "hi", "vocab_size": 400, "min_tier": "imported"}
    for kind in ("sutra", "morphpiece"):
        hindi.tokenizers.train(kind, output=hindi.path / kind, **options)
    hindi.correct("कलमों", "कलम|ों", lang="hi")
    modules = imported_by("-C", hindi.path, "status")
    assert "morphgold.morphology.split_tables" in modules
    assert "numba" not in modules
