import subprocess
import sys

import lightgbm
import numpy as np
import polars as pl
import pytest

from morphgold.decompose import paths
from morphgold.decompose.grounding import Grounding
from morphgold.decompose.kernels.forest import predict
from morphgold.decompose.ranker import Ranker, agrees
from morphgold.decompose.trees import read_forest
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.decompose.vowels import find_vowels
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology.analysis import Depth
from morphgold.morphology.pack import Pack
from tests import invented


def examples(entries, depth):
    labels = invented.labels(entries).with_columns(depth=pl.lit(depth.value))
    return paths.examples(labels, Depth.FULL)


@pytest.mark.parametrize("least_in_leaf", [5, 1000])
def test_a_forest_predicts_as_lightgbm_does(least_in_leaf):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(600, 4)).astype(np.float32)
    matrix[:, :2][random.random((600, 2)) < 0.2] = np.nan
    target = np.nan_to_num(matrix, nan=2) @ [1, -1, 1, -1]
    settings = {"verbosity": -1, "min_data_in_leaf": least_in_leaf, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(matrix, target), 10)
    matrix[::7, 2:] = np.nan  # These were never missing in training.
    forest = read_forest(booster.model_to_string())
    assert predict(forest, matrix).tolist() == booster.predict(matrix).tolist()


@pytest.mark.parametrize(
    ("segments", "canonical", "right"),
    [
        ("unhappi ness", "unhappy ness", True),
        ("un happi ness", "un happy ness", True),
        ("unhappi ness", "unhappi ness", False),
        ("un happiness", "un happiness", False),
        ("unhappiness", "unhappiness", False),
    ],
)
def test_a_path_agrees_with_a_partial_label_if_it_refines_it(segments, canonical, right):
    label = examples([("unhappiness", ["unhappi", "ness"], ["unhappy", "ness"])], Depth.PARTIAL)
    path = pl.DataFrame({"id": [0], "segments": [segments], "canonical": [canonical]})
    assert agrees(path, label).to_list() == [right]


def test_partial_labels_teach_their_cuts_and_forbid_no_others():
    words = invented.words(300, prefixes=True)
    labelled, unseen = invented.split(words, 500)
    coarse = [
        (word, [s[0] + s[1], s[2]], [forms[0] + forms[1], forms[2]])
        for word, s, forms in labelled[100:]
        if len(s) == 3
    ]
    prior = Unsupervised(Pack(), invented.counts(words))
    asked = [entry for entry in unseen if len(entry[1]) == 3][:200]

    def accuracy(depth):
        labels = pl.concat([examples(labelled[:100], Depth.FULL), examples(coarse, depth)])
        ranker = Ranker(labels.with_columns(id=pl.int_range(pl.len())), prior, Depth.FULL)
        ranker.train()
        first = ranker.rank(paths.queries([word for word, _, _ in asked])).filter(rank=0)
        return (first["segments"] == pl.Series(" ".join(s) for _, s, _ in asked)).mean()

    assert accuracy(Depth.FULL) < 0.5 and accuracy(Depth.PARTIAL) > 0.9


def test_ranking_needs_no_lightgbm():
    code = "import sys, morphgold.decompose.ranker; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lightgbm" not in imported


def test_vowels_are_found_from_words_alone():
    words = read_wordfreq("tr")["word"].head(2000)
    assert {letter for letter in find_vowels(words) if letter.isalpha()} - {"â", "î"} == set(
        "aeıioöuü"
    )


def test_the_first_answer_has_the_cuts_that_most_answers_share():
    ranked = pl.DataFrame(
        {
            "id": [0, 0, 0, 1, 1],
            "rank": [0, 1, 2, 0, 1],
            "segments": ["evlerde", "ev lerde", "ev ler de", "ev", "e v"],
            "confidence": [0.4, 0.35, 0.25, 0.7, 0.3],
        }
    )
    safest = paths.safest_first(ranked)
    assert safest["segments"].to_list() == ["ev lerde", "evlerde", "ev ler de", "ev", "e v"]
    assert safest["rank"].equals(ranked["rank"])


def test_a_word_list_is_saved_with_the_ranker_and_is_never_another_languages():
    prior = Unsupervised(Pack(), invented.counts(invented.words(20)).clear())
    labels = examples(invented.words(5), Depth.FULL)
    saved = Ranker(labels, prior, Depth.FULL, "tr").parts()
    assert "evler" in Grounding.from_parts(saved, prior, Depth.FULL).vocabulary(prior)["word"]
    assert Grounding.of(labels, prior, Depth.FULL, "mr").listed.is_empty()


def test_a_hyphen_ends_the_morph_before_it():
    label = examples([("co-opted", ["co", "-opt", "ed"], ["co", "opt", "ed"])], Depth.FULL)
    assert label["segments"].to_list() == ["co- opt ed"]


def test_the_first_corrections_improve_on_what_was_induced():
    words = invented.words(100, prefixes=True)
    prior = Unsupervised(Pack(), invented.counts(words))
    asked = paths.queries([word for word, _, _ in words])
    wanted = pl.Series(" ".join(surfaces) for _, surfaces, _ in words)
    before = prior.rank(asked).filter(rank=0)["segments"] == wanted
    wrong = [entry for entry, is_right in zip(words, before, strict=True) if not is_right]
    ranker = Ranker(examples(wrong[:: len(wrong) // 20], Depth.FULL), prior, Depth.FULL)
    ranker.train()
    after = ranker.rank(asked).filter(rank=0)["segments"] == wanted
    assert after.mean() > before.mean() + 0.05
