"""Full disks, kills and neighbours. `benchmarks/kills.py` kills every command at random."""

import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from morphgold import Workspace
from morphgold.atomic import atomic_file, atomic_folder
from morphgold.db.artifacts import Artifacts
from tests import samples


def visible(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "export tsv -l hi -o out/old --force",
        "tokenizer train sutra -l hi --vocab-size 3000 -o out/t",
        "release create 1 -o out/r",
        "report -o out/old --force",
        "backup out/copy.db",
        "ingest corpus wordfreq -l hi --name again",
    ],
)
def test_a_disk_that_takes_no_more_leaves_nothing_half_written(tmp_path, command, large):
    def limited():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    samples.write(tmp_path, "out/old", "as it was")
    before = large.status()
    arguments = [sys.executable, "-B", "-m", "morphgold", "-C", large.path, *command.split()]
    done = subprocess.run(
        arguments, cwd=tmp_path, preexec_fn=limited, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert re.search(r"error: .*/\S+: ", done.stderr), "it names no file"
    assert visible(tmp_path / "out") == {"old": b"as it was"}
    assert large.status().equals(before)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    with Workspace.init(tmp_path_factory.mktemp("large")) as workspace:
        samples.write(workspace.path, "morphgold.toml", "[languages.hi]\nmax_words = 5000\n")
        workspace.ingest_corpus("wordfreq", lang="hi")
        workspace.decompose("hi")
        workspace.tokenizers.train("sutra", lang="hi", vocab_size=400, output=workspace.path / "t")
        # A new process cannot write past the limit, and the log of the store is longer.
        with workspace._project.store.database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        yield workspace


def test_a_build_killed_after_its_file_is_still_kept_up_to_date(hindi, monkeypatch):
    hindi.export("tsv", lang="hi", output=hindi.path / "hi.tsv")
    hindi.correct("घरों", "घर|ों", lang="hi")

    def killed(self, artifact):
        if artifact.kind == "export":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Artifacts, "save", killed)
        hindi.run()
    assert hindi.status().filter(name="hi.tsv")["reason"].item() == "its last build did not end"
    hindi.correct("घरों", "घरो|ं", lang="hi")
    hindi.run()
    assert "घरो @@ं" in (hindi.path / "hi.tsv").read_text()


def test_the_drafts_of_a_killed_process_are_cleared_away(tmp_path):
    program = (
        "import os, sys, pathlib; from morphgold.atomic import atomic_file\n"
        "with atomic_file(pathlib.Path(sys.argv[1])) as draft: draft.touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "a[1]"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    with atomic_file(tmp_path / "a[1]") as first, atomic_file(tmp_path / "a[1]") as second:
        first.touch()
        second.touch()
    assert [path.name for path in tmp_path.iterdir()] == ["a[1]"]


@pytest.mark.parametrize("inside", [False, True])
def test_a_folder_keeps_the_files_that_are_not_rewritten(tmp_path, monkeypatch, inside):
    folder = samples.write(tmp_path, "t/weights", "kept").parent
    samples.write(folder, "vocabulary", "old")
    monkeypatch.chdir(folder if inside else tmp_path)
    with atomic_folder(folder) as draft:
        (draft / "vocabulary").write_text("new")
    assert visible(tmp_path) == {"t/weights": b"kept", "t/vocabulary": b"new"}
    assert os.path.samefile(os.curdir, folder if inside else tmp_path)  # noqa: PTH121


def test_a_failed_write_names_its_file(tmp_path):
    with (
        pytest.raises(OSError, match=r"No space.*wanted\.tsv'"),
        atomic_file(tmp_path / "wanted.tsv"),
    ):
        Path("/dev/full").write_bytes(b"x")


def test_an_interrupt_during_the_first_imports_is_quiet():
    program = (
        "import sys\n"
        "class Interrupting:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'typer': raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Interrupting())\n"
        "from morphgold.cli import main; main(['status'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
