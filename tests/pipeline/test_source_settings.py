"""A source keeps its settings until its user changes them by name."""

import shutil

import polars as pl
import pytest

from tests.samples import HINDI, write

PRIVATE = "word\tsegments\nपहाड़ों\tपहाड़ @@ों\n"
GUARDED = {"held_out": True, "redistribute": False, "license": "LDC"}


def guards(workspace):
    sources = (s for s in workspace._store.sources.of("hi") if s.name not in ("hi", "gold"))
    return {(s.held_out, s.redistribute, s.license) for s in sources}


@pytest.fixture
def private(hindi, tmp_path):
    hindi.ingest_lexicon(path := write(tmp_path, "private.tsv", PRIVATE), lang="hi", **GUARDED)
    return path


AGAIN = {
    "as it is": lambda path: ([path], {}),
    "edited": lambda path: ([write(path.parent, path.name, PRIVATE + "घरों\tघर @@ों\n")], {}),
    "copied": lambda path: ([shutil.copy(path, path.with_name("copy.tsv"))], {}),
    "saved anew": lambda path: ([write(path.parent, "b.tsv", PRIVATE.replace("\n", "\r\n"))], {}),
    "copied and joined": lambda path: (
        [write(path.parent, "c.tsv", "घर\tघ @@र\n"), shutil.copy(path, path.with_name("copy.tsv"))],
        {"name": "both"},
    ),
    "renamed": lambda path: ([path], {"name": "other"}),
    "joined": lambda path: ([path, write(path.parent, "c.tsv", "घर\tघ @@र\n")], {"name": "both"}),
}


@pytest.mark.parametrize("how", AGAIN)
def test_a_private_lexicon_stays_private(hindi, private, how):
    files, options = AGAIN[how](private)
    hindi.ingest_lexicon(files, lang="hi", **options)
    assert guards(hindi) == {(True, False, "LDC")}
    hindi.releases.create("1", output=hindi.path / "r", segmenter=False)
    assert "पहाड़ों" not in pl.read_parquet(hindi.path / "r/data/hi/*.parquet")["word"]


def test_the_settings_file_clears_nothing_that_it_does_not_name(hindi, private):
    entry = f"[languages.hi]\ndecompose = false\n[[lexicons]]\nlang = 'hi'\nsources = '{private}'\n"
    write(hindi.path, "morphgold.toml", entry)
    hindi.run()
    assert guards(hindi) == {(True, False, "LDC")}
    write(hindi.path, "morphgold.toml", f"{entry}held_out = false\n")
    hindi.run()
    assert guards(hindi) == {(False, False, "LDC")}


def test_each_setting_is_changed_by_its_name(hindi, private, cli):
    assert cli("ingest", "lexicon", private, "-l", "hi")[0] == 0
    assert guards(hindi) == {(True, False, "LDC")}
    assert "keeps" in cli("ingest", "lexicon", private, "-l", "hi", "--no-held-out")[2]
    assert guards(hindi) == {(False, False, "LDC")}
    cli("ingest", "lexicon", private, "-l", "hi", "--redistribute", "--license", "")
    assert guards(hindi) == {(False, True, None)}


def test_a_lexicon_keeps_its_depth(hindi, tmp_path):
    again = hindi.ingest_lexicon(tmp_path / "gold.tsv", lang="hi")
    assert again.select("depth", "changed").row(0) == ("inflection", False)


def test_a_corpus_keeps_its_limit(workspace, tmp_path):
    def counted(**options):
        return workspace.ingest_corpus(text, lang="hi", **options)["running_words"].item()

    text = write(tmp_path, "text.txt", HINDI * 50)
    assert counted(limit="2KB") == counted() < counted(limit="all") == counted()


def test_parallel_text_keeps_its_settings(workspace, tmp_path):
    files = [write(tmp_path, "a.hi", "घर\n"), write(tmp_path, "a.mr", "घर\n")]
    workspace.ingest_parallel(files, lang="hi,mr", redistribute=False, license="LDC")
    workspace.ingest_parallel(files, lang="hi,mr")
    assert [(s.redistribute, s.license) for s in workspace._store.sources.of()] == [(False, "LDC")]
