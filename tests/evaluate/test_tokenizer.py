import pytest

from morphgold.evaluate import tokenizer as metrics
from morphgold.morphology.analysis import Depth
from morphgold.morphology.notation import parse
from morphgold.tokenizers.base import RESERVED
from morphgold.tokenizers.plain import PlainTokenizer, specification, unigram_model

PIECES = [" घर", "ों", " ", "क", "ि", "ताब", " चल", "ना", "न"]
TOKENIZER = PlainTokenizer("unigram", specification(unigram_model([(p, -1.0) for p in PIECES])))


def values(scores):
    return {score.metric: score.value for score in scores}


def test_alignment():
    typed = {"घरों": ["घर|ों"], "किताब": ["किताब"], "चलना": ["चलन|ा", "चल|ना"]}
    gold = [
        [parse(word, text, Depth.INFLECTION) for text in texts] for word, texts in typed.items()
    ]
    assert values(metrics.alignment(TOKENIZER, gold)) == pytest.approx(
        {
            "boundary_f1": 4 / 6,  # क|ि|ताब has two cuts too many.
            "boundary_precision": 2 / 4,
            "boundary_recall": 1,
            "akshara_boundary_f1": 2 / 3,
            "needless_cuts": 1 / 8,
        }
    )


def test_efficiency_counts_bytes_as_tokens_and_as_breaks():
    assert len(RESERVED) + 1 + len(PIECES) == TOKENIZER.vocab_size
    assert values(metrics.efficiency(TOKENIZER, [" घरों चलना ख"])) == pytest.approx(
        {"fertility": 8 / 3, "broken_aksharas": 2 / 6, "bytes_per_token": 30 / 8, "round_trips": 1}
    )


def test_robustness():
    changes = [
        metrics.Misspelling("चलना", "चलन", "चलन", (0, 2), (0, 2)),
        metrics.Misspelling("घर", "घ", None, (0, 2), (0, 2)),
    ]
    assert values(metrics.robustness(TOKENIZER, changes)) == pytest.approx(
        {"jaccard": (1 / 3 + 0) / 2, "root_affected": 0}
    )


def test_misspellings_are_seeded_and_spare_the_root():
    analyses = [parse("unkind", "un# kind"), parse("walking", "walk #ing")]
    assert metrics.misspellings(analyses) == metrics.misspellings(analyses[::-1])
    for word, anywhere, outside, root, moved in metrics.misspellings(analyses):
        assert word not in (anywhere, outside)
        assert word[slice(*root)] == outside[slice(*moved)] in ("kind", "walk")
