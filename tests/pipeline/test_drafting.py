"""`pack draft`."""

import pytest

from morphgold.morphology.pack import read_pack
from tests import invented, samples


@pytest.fixture
def unlabelled(workspace, tmp_path):
    words = "\n".join(word for word, *_ in invented.words(60, prefixes=True))
    workspace.ingest_corpus(samples.write(tmp_path, "words.txt", words), lang="xx")
    return workspace


def test_a_draft_lists_what_the_corpus_shows_and_leaves_the_splits_as_they_are(unlabelled, cli):
    before = unlabelled.decompose("xx").filter(rank=0)
    code, _, message = cli("pack", "draft", "--lang", "xx")
    path = unlabelled.path / "packs" / "xx.toml"
    assert code == 0 and "packs/xx.toml" in message
    pack = read_pack(path)
    assert pack.script == "Latin" and not pack.paradigms
    assert {"it", "ume"} <= pack.suffix_set
    assert "|ume" in path.read_text("utf-8")
    after = unlabelled.decompose("xx").filter(rank=0)
    assert after["segments"].to_list() == before["segments"].to_list()


def test_an_edited_pack_is_replaced_only_by_force(unlabelled, cli, tmp_path):
    (unlabelled.path / "morphgold.toml").write_text("[languages.xx]\ndecompose = false\n")
    path = unlabelled.path / "packs" / "xx.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_text('name = "Mine"')
    code, _, message = cli("pack", "draft", "--lang", "xx")
    assert code == 1 and "--force" in message
    assert cli("pack", "draft", "--lang", "xx", "-o", tmp_path / "other.toml")[0] == 0
    assert read_pack(path).name == "Mine"
    assert cli("pack", "draft", "--lang", "xx", "--force")[0] == 0
    assert read_pack(path) == read_pack(tmp_path / "other.toml")


def test_a_draft_does_not_hide_a_shipped_pack_unasked(workspace, cli, tmp_path):
    workspace.ingest_corpus(samples.write(tmp_path, "hi.txt", "घर"), lang="hi")
    code, _, message = cli("pack", "draft", "--lang", "hi")
    assert code == 1 and "the pack that ships" in message
    assert not (workspace.path / "packs" / "hi.toml").exists()


def test_labels_reach_a_draft_unless_they_are_held_out(workspace, tmp_path):
    (workspace.path / "morphgold.toml").write_text("[languages.xx]\ndecompose = false\n")
    for suffix, held_out in (("ek", False), ("ur", True)):
        rows = "".join(f"{r}{suffix}\t{r} @@{suffix}\n" for r in ("balim", "torun", "домик"))
        file = samples.write(tmp_path, f"{suffix}.tsv", f"word\tsegments\n{rows}")
        workspace.ingest_lexicon(file, lang="xx", depth="full", held_out=held_out)
    affixes = workspace.draft_pack("xx")
    assert affixes.select("form", "role", "words", "listed").rows() == [("ek", "suffix", 3, True)]
    pack = read_pack(workspace.path / "packs" / "xx.toml")
    assert pack.suffix_set == {"ek"}
    assert pack.script is None  # It would set the words of the other script aside.
