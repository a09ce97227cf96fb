"""A few decisions update a workspace's segmenter, and anything more trains it again."""

import shutil

import polars as pl
import pytest

from morphgold import Workspace
from morphgold.decompose import learning
from morphgold.decompose.archive import read_archive
from morphgold.pipeline.gold.proposals import proposals
from tests import invented
from tests.formats import stored
from tests.samples import write

WORDS = invented.words(100)
LABELLED, OTHERS = invented.split(WORDS, 150)
ROOTS = [word for word, segments, _ in WORDS if len(segments) == 1]
# The corpus has only the last, so it cannot tell that zo- is a prefix.
DERIVED = [f"zo{root}" for root in ROOTS[:3]]


@pytest.fixture(scope="module")
def _trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("updates")
    counts = "".join(f"{w}\t50\n" for w in [*(entry[0] for entry in WORDS), DERIVED[2]])
    with Workspace.init(folder, database_url="") as workspace:
        workspace.ingest_corpus(write(folder, "counts.tsv", counts), lang="xx")
        lexicon = write(folder, "gold.tsv", invented.tsv(LABELLED))
        workspace.ingest_lexicon(lexicon, lang="xx", depth="inflection")
        workspace.decompose("xx")
    return folder


@pytest.fixture
def trained(_trained, tmp_path):
    with Workspace(shutil.copytree(_trained, tmp_path / "workspace")) as workspace:
        yield workspace


@pytest.fixture
def trainings(monkeypatch):
    """The number of examples in each training of a ranker."""
    sizes, train = [], learning.train_ranker

    def counted(examples, *rest):
        sizes.append(len(examples))
        return train(examples, *rest)

    monkeypatch.setattr(learning, "train_ranker", counted)
    return sizes


def split(predictions, word):
    return "|".join(predictions.filter(word=word, rank=0)["segments"][0])


def model_of(workspace, lang="xx"):
    return workspace.path / "models" / f"{lang}.segmenter.zip"


def test_corrections_are_learned_and_unlearned_without_training(trained, trainings):
    before = trained.decompose("xx")
    assert split(before, DERIVED[2]) == DERIVED[2]
    for word in DERIVED[:2]:
        trained.correct(word, f"zo|{word[2:]}", lang="xx")
    after = trained.decompose("xx")
    assert split(after, DERIVED[2]) == f"zo|{ROOTS[2]}"
    unrelated = ~pl.col("word").str.starts_with("zo")
    assert after.filter(unrelated).equals(before.filter(unrelated))
    assert set(DERIVED[:2]) <= set(read_archive(model_of(trained))["checks"]["word"])
    for word in DERIVED[:2]:
        trained.retract(word, lang="xx")
    assert trained.decompose("xx").equals(before) and trainings == []


def test_a_statement_makes_it_stale_and_so_does_its_retraction(trained, trainings):
    before = trained.decompose("xx")
    trained.morphemes.set("zo#", lang="xx")
    assert split(trained.decompose("xx"), DERIVED[2]) == f"zo|{ROOTS[2]}"
    trained.morphemes.retract("zo#", lang="xx")
    assert trained.decompose("xx").equals(before) and trainings == []
    assert set(trained.status()["state"]) == {"current"}


def test_the_ranker_learns_decisions_once_they_are_a_real_share(trained, trainings):
    for word, segments, _ in OTHERS[:20]:
        trained.correct(word, "|".join(segments), lang="xx", depth="inflection")
    trained.run()
    assert trainings == [170]


def test_a_ranker_that_learned_a_decision_forgets_it_when_it_is_retracted(trained, trainings):
    before, word = model_of(trained).read_bytes(), OTHERS[0][0]
    trained.correct(word, f"{word[:2]}|{word[2:]}", lang="xx")
    trained.decompose("xx", retrain=True)
    trained.retract(word, lang="xx")
    trained.decompose("xx")
    assert trainings == [151, 150] and model_of(trained).read_bytes() == before


def test_a_new_import_or_corpus_trains_it_again(trained, trainings, tmp_path):
    lexicon = write(tmp_path, "more.tsv", invented.tsv(OTHERS[:1]))
    trained.ingest_lexicon(lexicon, lang="xx", depth="inflection")
    trained.decompose("xx")
    trained.ingest_corpus(write(tmp_path, "more.txt", "belukon\n"), lang="xx")
    trained.decompose("xx")
    assert trainings == [151, 151]


def test_proposals_split_the_stem_of_a_label_that_has_only_its_ending(trained):
    word = f"{DERIVED[0]}it"
    trained.correct(word, f"{DERIVED[0]}|it", lang="xx", depth="inflection")
    offered = proposals(trained._project, "xx", [word])[word]
    assert ("zo", ROOTS[0], "it") in [analysis.segments for analysis in offered[:5]]


def test_a_model_of_the_first_format_serves_until_something_changes(tmp_path):
    shutil.unpack_archive(stored.FOLDER / "0001.zip", tmp_path)
    with Workspace(tmp_path) as workspace:
        workspace.decompose("hi")
        assert proposals(workspace._project, "hi", ["घरों"])["घरों"][0].segments == ("घर", "ों")
        assert read_archive(model_of(workspace, "hi"))["format"] == 1
        workspace.correct("लड़कों", "लड़को|ं", lang="hi")
        workspace.decompose("hi")
        assert read_archive(model_of(workspace, "hi"))["format"] == 2
