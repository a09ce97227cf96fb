import json

import numpy as np
import pytest

from morphgold import MorphgoldError
from morphgold.evaluate.statistics import calibration_error, ratio_interval
from tests import invented
from tests.samples import write

GOLD = """\
word\tsegments\troot
लड़कियों\tलड़क @@ियों\tलड़की
घरों\tघर @@ों\tघर
चलना\tचल @@ना\tचल
पानी\tपानी\tपानी
गया\t\tजा
"""
PREDICTED = """\
word\tsegments\troot
लड़कियों\tलड़कि @@यों\tलड़की
घरों\tघर @@ों\tघर
पानी\tपा @@न @@ी\tपा
गया\tगया\tगया
"""


def evaluate(workspace, folder, gold, predicted, **options):
    files = {"gold": write(folder, "gold", gold), "predictions": write(folder, "out", predicted)}
    return workspace.evaluate_segmenter(options.pop("lang", "hi"), **files, **options)


def test_scores_that_were_worked_out_by_hand(workspace, tmp_path):
    report = evaluate(workspace, tmp_path, GOLD, PREDICTED, depth="inflection")
    assert (report["boundary_precision"], report["boundary_recall"]) == (1 / 4, 1 / 3)
    assert report["boundary_f1"] == 2 / 7
    assert report["akshara_boundary_f1"] == 0
    assert (report["word_accuracy"], report["root_accuracy"], report.missing) == (1 / 4, 2 / 5, 1)
    assert (1, "…|ियों", "…|यों") in report.errors.select("count", "gold", "predicted").rows()


def test_morph_f1_and_edit_distance_are_sigmorphons(workspace, tmp_path):
    gold = "unhappiness\tun @@happy @@ness\t010\ncats\tcat @@s\t100\n"
    predicted = "unhappiness\tun @@happi @@ness\ncats\tcats\n"
    report = evaluate(workspace, tmp_path, gold, predicted, lang="en")
    assert (report["morph_f1"], report["edit_distance"]) == (2 * 2 / (4 + 5), 1.0)
    assert "root_accuracy" not in report.scores["metric"]


def test_any_of_a_words_right_analyses_counts(workspace, tmp_path):
    gold = "undoing un do ing, undo ing\n"
    assert (
        evaluate(workspace, tmp_path, gold, "undoing undo ing\n", lang="en")["word_accuracy"] == 1
    )


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    rng = np.random.default_rng(0)
    intervals = [ratio_interval(rng.random(300) < 0.8, np.ones(300)) for _ in range(300)]
    assert 0.91 < np.mean([low <= 0.8 <= high for _, low, high in intervals]) < 0.99


def test_calibration_error():
    assert calibration_error([0.75] * 4, [1, 1, 1, 0]) == 0
    assert calibration_error([1.0, 1.0, 0.25, 0.25], [1, 0, 1, 0]) == pytest.approx(0.375)


def test_a_model_is_scored_on_held_out_words_and_disputes_planted_mistakes(
    workspace, cli, tmp_path
):
    words = invented.words(300)
    train, dev = invented.split(words, 700)
    mistakes = {w: (w, [w[:2], w[2:]], [w[:2], w[2:]]) for w, _, _ in train[:5]}
    workspace.ingest_corpus(
        write(tmp_path, "c", "".join(f"{w[0]}\t50\n" for w in words)), lang="xx"
    )
    labels = invented.tsv([*mistakes.values(), *train[5:]])
    workspace.ingest_lexicon(write(tmp_path, "train", labels), lang="xx", depth="inflection")
    with pytest.raises(MorphgoldError, match="nothing to score against"):
        workspace.evaluate_segmenter("xx")
    held_out = write(tmp_path, "dev", invented.tsv(dev + train[-7:]))
    workspace.ingest_lexicon(held_out, lang="xx", depth="inflection", held_out=True)
    workspace.decompose("xx")

    report = json.loads(cli("evaluate", "segmenter", "--lang", "xx", "--json")[1])
    scores = {row["metric"]: row for row in report["scores"]}
    assert (report["learned"], scores["boundary_f1"]["words"]) == (7, len(dev))
    assert scores["boundary_f1"]["value"] > 0.95 and scores["calibration_error"]["value"] < 0.05
    assert "7 words were left out" in cli("evaluate", "segmenter", "--lang", "xx")[1]

    assert set(workspace.disputes("xx", limit=5)["word"]) == set(mistakes)
    word, segments, _ = train[0]
    assert word in cli("evaluate", "disputes", "--lang", "xx")[1]
    workspace.correct(word, "|".join(segments), lang="xx", depth="inflection")
    assert word not in workspace.disputes("xx")["word"]


def test_against_partial_gold_a_finer_split_is_not_wrong(workspace, tmp_path):
    gold = (
        "word\tsegments\tcanonical\nunkindly\tun|kindly\t\nbedrooms\tbed|room|s\t\n"
        "unhappily\t\tunhappy|ly\n"
    )
    predicted = "unkindly\tun @@kind @@ly\nbedrooms\tbedroom @@s\nunhappily\tun @@happy @@ly\n"
    report = evaluate(workspace, tmp_path, gold, predicted, lang="en", depth="partial")
    assert report.scores["metric", "value", "words"].rows() == [
        ("boundary_recall", 2 / 3, 2),
        ("word_accuracy", 1 / 2, 2),
        ("canonical_accuracy", 1.0, 1),
    ]
    assert report.errors["example"].to_list() == ["bed|room|s, not bedroom|s"]


SAMPLE = "word\tlabel\trank\nhis\thi~s\t1\nnews\tnews\t200\nplayers\tplay~er|s\t201\n"
SAMPLED = "his hi s\nnews new s\nplayers player s\n"


def by_band(report, metric):
    return dict(report.bands.filter(metric=metric)["band", "value"].rows())


def test_an_optional_boundary_counts_neither_for_nor_against(workspace, tmp_path):
    report = evaluate(workspace, tmp_path, SAMPLE, SAMPLED, lang="en")
    assert (report["boundary_precision"], report["boundary_recall"]) == (1 / 2, 1)
    assert report["word_accuracy"] == 2 / 3
    # By Zipf's law, and with each band as heavy as all of its ranks.
    first, second = (sum(1 / rank for rank in range(*span)) for span in ((1, 201), (201, 2001)))
    weighted = (first * 200 / 201 + second) / (first + second)
    expected = {"1-200": 1 / 2, "201-2,000": 1, "running text": pytest.approx(weighted)}
    assert by_band(report, "word_accuracy") == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [("cats\tcat|z\t9", "does not spell"), ("cats\tcat|~s\t9", "empty"), ("a\ta\t0", "rank")],
)
def test_a_faulty_row_of_a_sample_is_named(workspace, tmp_path, row, cause):
    with pytest.raises(MorphgoldError, match=f"gold:5: .*{cause}"):
        evaluate(workspace, tmp_path, f"{SAMPLE}{row}\n", SAMPLED, lang="en")


def test_without_ranks_the_corpus_gives_the_bands(workspace, cli, tmp_path):
    gold = "his his\nnews news\nplayers player s\n"
    assert evaluate(workspace, tmp_path, gold, SAMPLED, lang="en").bands.is_empty()
    workspace.ingest_corpus(write(tmp_path, "counts", "his\t30\nplayers\t10\n"), lang="en")
    report = evaluate(workspace, tmp_path, gold, SAMPLED, lang="en")
    assert by_band(report, "word_accuracy") == {"1-200": 1 / 2, "beyond": 0, "running text": 1 / 4}
    files = ("--gold", tmp_path / "gold", "--predictions", tmp_path / "out")
    assert "running text" in cli("evaluate", "segmenter", "--lang", "en", *files)[1]
