import os
import shutil

import pytest

from morphgold import MorphgoldError, Workspace
from tests.samples import ENGLISH, HINDI, HINDI_GOLD, write

SETTINGS = """
[languages.hi]
max_words = 40

[[corpora]]
lang = "hi"
sources = "text"

[[corpora]]
lang = "en"
sources = "en.txt"

[[lexicons]]
lang = "hi"
sources = "gold.tsv"
depth = "inflection"

[[exports]]
format = "tsv"
lang = "hi"
output = "out/hi.tsv"

[[tokenizers]]
kind = "sutra"
lang = "hi"
vocab_size = 400
output = "out/hi"

[[tokenizers]]
kind = "morphpiece"
lang = "en"
vocab_size = 380
output = "out/en"
"""


def prepare(folder):
    files = {"text/a.txt": HINDI, "en.txt": ENGLISH * 9, "gold.tsv": HINDI_GOLD}
    for name, content in (files | {"morphgold.toml": SETTINGS}).items():
        write(folder, name, content)
    return Workspace(folder)


@pytest.fixture
def built(tmp_path):
    with prepare(tmp_path / "built") as workspace:
        workspace.run()
        yield workspace


def stale(workspace):
    return dict(workspace.status().filter(state="stale").select("name", "reason").iter_rows())


def rebuilt(workspace):
    return set(workspace.run().filter(state="built")["name"])


def outputs(workspace):
    files = (p for name in ("out", "models") for p in (workspace.path / name).rglob("*"))
    return {p.relative_to(workspace.path): p.read_bytes() for p in files if p.is_file()}


def test_a_second_run_does_nothing(built):
    assert (stale(built), rebuilt(built)) == ({}, set())


def test_the_same_inputs_give_the_same_bytes(built, tmp_path):
    with prepare(tmp_path / "other") as other:
        assert set(stale(other)) > {"text", "gold", "out/hi"}
        other.run()
        assert outputs(other) == outputs(built)


def test_a_correction_makes_stale_only_what_read_it(built):
    built.correct("किताब", "कि|ताब", lang="hi")
    expected = dict.fromkeys(
        ("models/hi.segmenter.zip", "out/hi.tsv", "out/hi"), "the gold changed"
    )
    assert stale(built) == expected
    assert rebuilt(built) == set(expected)
    assert "किताब\tकि @@ताब" in (built.path / "out/hi.tsv").read_text()


def test_confirming_a_split_leaves_the_tokenizer_alone(built):
    built.correct("किताबें", "किताब|ें", lang="hi", depth="inflection")
    assert "out/hi" not in stale(built)


def test_changed_files_and_settings_are_noticed(built):
    write(built.path, "text/b.txt", "नया वाक्य।\n")
    write(built.path, "morphgold.toml", SETTINGS.replace("380", "390"))
    (built.path / "out/hi.tsv").unlink()
    assert stale(built) == {
        "text": "its files changed",
        "out/en": "its settings changed",
        "out/hi.tsv": "its files were changed or removed",
    }
    assert "gold" not in rebuilt(built)
    assert stale(built) == {}


def test_a_workspace_can_be_moved_and_its_files_touched(built, tmp_path):
    built.close()
    shutil.copytree(built.path, tmp_path / "moved")
    os.utime(tmp_path / "moved/gold.tsv", (0, 0))
    with Workspace(tmp_path / "moved") as moved:
        assert stale(moved) == {}


def test_a_commands_output_is_kept_up_to_date_until_it_is_edited_or_forgotten(built):
    for name in ("kept", "edited", "forgotten"):
        built.export("sigmorphon", lang="hi", output=built.path / name)
    built.export("sigmorphon", lang="hi", output=built.path / "snapshot", track=False)
    write(built.path, "edited", "my notes")
    built.forget(built.path / "forgotten")
    built.correct("किताब", "कि|ताब", lang="hi")
    assert rebuilt(built) & {"kept", "edited", "forgotten", "snapshot"} == {"kept"}
    assert (built.path / "edited").read_text() == "my notes"


def test_max_words_chooses_the_gold_set(built):
    words = built.gold("hi")
    assert words["word"].head(3).to_list() == ["हैं", "और", "ने"]
    assert len(words.filter(tier="predicted")) == 37  # One of them has an imported root.


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[[corpora]]\nlang = 'hi'\nsorces = 'x'", "corpora #1 sorces: unknown setting"),
        ("[languages.hi]\nmax_words = -1", "languages hi max_words: .*greater than 0"),
        (SETTINGS.replace("out/en", "out/hi"), "two entries have the output out/hi"),
        ("format = 2", "upgrade morphgold"),
        ("[languages", "not valid TOML"),
    ],
)
def test_faulty_settings_are_explained(tmp_path, settings, cause):
    write(tmp_path, "morphgold.toml", settings)
    with pytest.raises(MorphgoldError, match=rf"morphgold\.toml: .*{cause}"):
        Workspace(tmp_path)
