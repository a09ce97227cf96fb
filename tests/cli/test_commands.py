import json
import re
import subprocess
import sys

import pytest
import typer.main

from morphgold import load_tokenizer
from morphgold.cli.process import app
from tests.samples import HINDI, HINDI_GOLD, write


def test_from_an_empty_folder_to_a_tokenizer(cli, tmp_path):
    assert cli("init")[0] == 0
    _, out, _ = cli("ingest", "corpus", write(tmp_path, "hi.txt", HINDI), "--lang", "hi")
    assert "set aside: 1 (another script)" in out
    gold = write(tmp_path, "gold.tsv", HINDI_GOLD)
    _, out, _ = cli(
        "ingest",
        "lexicon",
        gold,
        "--lang",
        "hi",
        "--depth",
        "inflection",
        "--no-redistribute",
        "--json",
    )
    assert json.loads(out)[0]["words"] == 4
    assert cli("decompose", "--lang", "hi")[0] == 0
    _, out, _ = cli(
        "segment", "--lang", "hi", write(tmp_path, "words", "किताबें\r\n\r\n".encode("utf-16"))
    )
    assert out.splitlines()[1:] == ["किताबें\tकिताब @@ें\tकिताब @@ें\tकिताब\t0.9500\timported", "\t" * 5]
    assert (
        cli(
            "tokenizer", "train", "sutra", "--lang", "hi", "--vocab-size", 400, "-o", tmp_path / "t"
        )[0]
        == 0
    )
    assert load_tokenizer(tmp_path / "t").vocab_size == 400
    assert "reviewed" in cli("correct", "किताब", "कि|ताब", "--lang", "hi", "--author", "asha")[1]
    assert "correction, asha" in cli("show", "किताब", "--lang", "hi")[1]
    assert (
        json.loads(cli("show", "किताब", "--lang", "hi", "--json")[1])["gold"][0]["tier"]
        == "reviewed"
    )
    assert json.loads(cli("status", "--json")[1])[-1]["reason"] == "the gold changed"
    assert "built" in cli("run")[1]
    assert cli("run")[1] == "Everything is up to date.\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ingest corpus missing.txt --lang hi", "missing.txt: no such file or folder"),
        ("ingest corpus indiccorp --lang en", "covers hi, mr, gu"),
        ("ingest corpus wordfreq --lang hi --limit lots", "limit: could not parse"),
        ("ingest remove nothing --lang hi", "unknown source 'nothing'"),
        ("decompose --lang mr", "nothing in 'mr' (it has hi)"),
        ("decompose --lang Hindi!", "not a language code"),
        ("export csv --lang hi -o x", "'tsv'"),
        ("export tsv --lang hi -o .", "is a folder"),
        ("segment --lang hi missing.txt", "missing.txt: cannot be read"),
        ("correct घरों घ|र --lang hi", "does not spell"),
        ("correct घरों --lang hi", "give an analysis"),
        ("show अनजान --lang hi", "not in the store"),
        ("tokenizer train sutra --lang hi --vocab-size 10 -o x", "too small"),
        ("demo", "exists with other settings"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_exit(hindi, cli, command, message):
    code, out, err = cli(*command.split())
    assert (code, out) == (1, "")
    assert err.splitlines()[-1].startswith("error: ") and message in err.splitlines()[-1]


def test_outside_a_workspace(cli):
    assert "run `morphgold init`" in cli("status")[2]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "morphgold", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ingest" in result.stdout
    assert not any(f" {name}\n" in result.stderr for name in ("polars", "sqlalchemy", "numpy"))


def test_segment_reads_standard_input_in_any_locale(hindi):
    command = [sys.executable, "-m", "morphgold", "-C", hindi.path, "segment", "--lang", "hi"]
    out = subprocess.check_output(
        command, input="किताबें\n".encode(), env={"LC_ALL": "C", "PYTHONUTF8": "0"}
    )
    assert out.decode().splitlines()[1].startswith("किताबें\tकिताब @@ें")


def test_help_lists_every_command_with_its_whole_summary(cli):
    printed = cli("--help")[1]
    listed = re.findall(r"^  ([a-z]+)  ", printed, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert listed[0] == "init"
    assert "offline, in a new workspace." in " ".join(printed.split())
