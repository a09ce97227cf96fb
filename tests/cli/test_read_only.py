"""What only reads needs no right to write, and a dry run writes nothing."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import typer.main

from morphgold import MorphgoldError, Workspace
from morphgold.cli.process import app
from tests.formats import stored

READING = """
import json, sys
from morphgold.cli import main
for command in json.loads(sys.argv[1]):
    try:
        main(["-C", "old", *command.split()])
    except SystemExit as stop:
        print("exit", stop.code)
"""
DRY_RUNS = {
    "verify": ["-l hi --all", "-l hi --retract", "-l hi --batch --wait"],
    "morpheme set": ["-l hi #ों --absent"],
    "morpheme merge": ["-l hi #ें #ों"],
    "morpheme retract": ["-l hi #ों"],
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("schema", ["first", "current"])
def test_a_read_only_workspace_can_be_read(tmp_path, schema):
    shutil.unpack_archive(stored.FOLDER / "0001.zip", old := tmp_path / "old")
    if schema == "current":
        Workspace(old).close()
    (tmp_path / "words").write_text("घरों\n")
    before = contents(old)
    for path in (old, *old.rglob("*")):
        path.chmod(0o555)
    commands = [
        *("status", "show घरों -l hi", "segment words -l hi", "backup copy.db"),
        *("export tsv -l hi -o out.tsv --no-track", "report -o report.html"),
        *("export tsv -l hi -o tracked.tsv", "correct घर घर -l hi"),
    ]
    # Root ignores permissions, unless it gives up that right.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    program = [*bound, sys.executable, "-c", READING, json.dumps(commands)]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    exits = [line for line in done.stdout.splitlines() if line.startswith("exit ")]
    assert exits == ["exit 0"] * 6 + ["exit 1"] * 2, done.stderr
    assert done.stderr.count("read-only") == 2 and not (tmp_path / "tracked.tsv").exists()
    assert "घर @@ों" in done.stdout and "घर @@ों" in (tmp_path / "out.tsv").read_text()
    assert contents(old) == before


def test_a_workspace_can_be_opened_for_reading(tmp_path, database_url):
    with Workspace.init(tmp_path, database_url=database_url) as workspace:
        workspace.correct("cats", "cat|s", lang="en")
    with Workspace(tmp_path, database_url=database_url, read_only=True) as reader:
        assert len(reader.gold("en")) == 1
        with pytest.raises(MorphgoldError, match="read-only"):
            reader.correct("dogs", "dog|s", lang="en")


def with_dry_run(command, name=""):
    for word, inner in getattr(command, "commands", {}).items():
        yield from with_dry_run(inner, f"{name} {word}".strip())
    if any("--dry-run" in parameter.opts for parameter in command.params):
        yield name


@pytest.mark.parametrize("command", list(with_dry_run(typer.main.get_command(app))))
def test_a_dry_run_writes_nothing(command, cli, tmp_path):
    shutil.unpack_archive(stored.FOLDER / "0001.zip", folder := tmp_path / "workspace")
    if command == "morpheme retract":
        cli("morpheme", "set", "#ों", "--gloss", "PL", "-l", "hi")
    before = contents(folder)
    for options in DRY_RUNS[command]:
        code, printed, messages = cli(*command.split(), *options.split(), "--dry-run")
        assert (code, bool(printed)) == (0, True), messages
        assert contents(folder) == before
