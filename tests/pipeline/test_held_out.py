"""Test words reach no model, and no score counts a word that was learned."""

import polars as pl
import pytest

from morphgold import MorphgoldError, Workspace, load_tokenizer
from morphgold.db.purposes import Purpose
from tests import invented
from tests.samples import by_word, write

WORDS = invented.words(60)
LABELLED = WORDS[::2]


def with_corpus(workspace):
    text = " ".join(word for word, _, _ in WORDS) + "\n"
    workspace.ingest_corpus(write(workspace.path, "text.txt", text * 2), lang="xx")
    return workspace


def lexicon(workspace, name, entries, **options):
    path = write(workspace.path, f"{name}.tsv", invented.tsv(entries))
    workspace.ingest_lexicon(path, lang="xx", depth="inflection", **options)


def released(folder, *splits):
    return pl.concat(pl.read_parquet(folder / f"data/xx/{split}.parquet") for split in splits)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    with Workspace.init(tmp_path_factory.mktemp("makers")) as makers:
        lexicon(with_corpus(makers), "gold", LABELLED)
        makers.releases.create("1", output=makers.path / "1", segmenter=False)
        return makers.path / "1"


def test_a_held_out_label_is_not_gold(workspace):
    lexicon(workspace, "dev", LABELLED, held_out=True)
    assert workspace.gold("xx").is_empty()


def test_a_model_is_withdrawn_when_its_labels_are_held_out(workspace, tmp_path):
    lexicon(with_corpus(workspace), "dev", LABELLED)
    workspace.decompose("xx")
    lexicon(workspace, "dev", LABELLED, held_out=True)
    assert "learned from dev" in workspace.status().filter(kind="segmenter")["reason"].item()
    assert workspace.gold("xx").is_empty()
    with pytest.raises(MorphgoldError, match="learned from every word"):
        workspace.evaluate_segmenter("xx")
    with Workspace.init(tmp_path / "innocent") as innocent:
        words = [word for word, _, _ in LABELLED]
        expected = with_corpus(innocent).segment(words, lang="xx")
        assert workspace.segment(words, lang="xx").equals(expected)
    assert len(workspace.export("tsv", lang="xx", output=tmp_path / "xx.tsv")) == len(WORDS)
    assert workspace.evaluate_segmenter("xx").learned == 0


def test_a_model_does_not_publish_a_private_lexicon_that_was_removed(workspace):
    lexicon(with_corpus(workspace), "private", LABELLED, redistribute=False)
    workspace.decompose("xx")
    workspace.remove_source("private", lang="xx")
    assert workspace.gold("xx").is_empty()


def test_a_model_does_not_publish_a_private_corpus_that_was_removed(workspace):
    private = write(workspace.path, "private.txt", "zorblax zorblaxes\n")
    with_corpus(workspace).ingest_corpus(private, lang="xx", redistribute=False)
    workspace.decompose("xx")
    workspace.remove_source("private", lang="xx")
    workspace.releases.create("1", output=workspace.path / "1", segmenter=False)
    assert set(released(workspace.path / "1", "train")["word"]) == {word for word, _, _ in WORDS}


def test_a_word_learned_in_another_case_is_not_scored(workspace):
    lexicon(with_corpus(workspace), "train", LABELLED)
    word, (stem, *endings), forms = LABELLED[1]
    lexicon(
        workspace, "dev", [(word.title(), [stem.title(), *endings], forms), WORDS[1]], held_out=True
    )
    workspace.decompose("xx")
    assert workspace.evaluate_segmenter("xx").learned == 1


def test_no_case_of_a_held_out_word_is_asked_about_or_shown(workspace):
    lexicon(with_corpus(workspace), "train", LABELLED)
    tests = [(w.title(), [s[0].title(), *s[1:]], c) for w, s, c in WORDS[:100]]
    lexicon(workspace, "dev", tests, held_out=True)
    workspace.decompose("xx")
    askable = workspace._project.language("xx").to(Purpose.ASK)
    assert set(askable.entries()["word"]) == {word for word, _, _ in WORDS[100:]}
    prompt = workspace.llm.estimate("xx", everything=True, words_per_request=500).prompt
    asked = workspace.review.write_sheet("xx", output=workspace.path / "sheet.csv")["word"]
    for word, _, _ in WORDS[:100]:
        assert f'"{word}"' not in prompt and word not in asked
    assert f'"{WORDS[101][0]}"' in prompt


def test_a_tokenizer_learns_from_a_releases_train_split_alone(workspace, release):
    folder = with_corpus(workspace).tokenizers.train(
        "morphtok", lang="xx", vocab_size=300, output=workspace.path / "t", release=release
    )
    table = str(load_tokenizer(folder).files())

    def listed(*splits):
        split = released(release, *splits).filter(pl.col("segments").list.len() > 1)
        return {f"'{word}'" in table for word in split["word"]}

    assert (listed("train"), listed("validation", "test")) == ({True}, {False})


def test_a_pull_can_hold_out_the_tests_and_pass_them_on(workspace, release, cli):
    tests = released(release, "validation", "test")
    assert cli("release", "pull", release, "--hold-out")[0] == 0
    assert not workspace.releases.pull(release)["changed"].item()
    workspace.releases.pull(release, name="again")
    assert set(workspace.gold("xx")["word"]) == set(released(release, "train")["word"])
    for name in ("again", "again held out", "again counts"):
        workspace.remove_source(name, lang="xx")
    workspace.decompose("xx")
    assert {by_word(workspace.gold("xx"), "tier")[word] for word in tests["word"]} == {"predicted"}
    report = workspace.evaluate_segmenter("xx")
    assert report.learned == 0 and f"words:{len(tests)}" in report.signature
    workspace.releases.create("2", output=workspace.path / "2", segmenter=False)
    assert released(workspace.path / "2", "validation", "test").equals(tests)

    workspace.releases.pull(release, hold_out=False)
    workspace.decompose("xx")
    assert len(workspace.gold("xx", min_tier="imported")) == len(LABELLED)
    workspace.releases.pull(release, hold_out=True)
    assert "learned from the tests" in workspace.status().filter(kind="segmenter")["reason"].item()
