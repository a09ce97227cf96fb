"""Splitting words with no pack and no label."""

import numpy as np
import pytest

from morphgold.decompose.archive import read_archive, write_archive
from morphgold.decompose.induction.model import Induced
from morphgold.morphology import frames
from morphgold.morphology.analysis import Role

ODD_WORDS = ["a", "İstanbul", "x" * 100, "e-mail", "-", "1440s", "ि", "क़्या", "abc" * 33]


@pytest.mark.parametrize("counts", [{}, {"a": 1}, {"walk": 3, "walks": 0, "talks": 1}])
def test_any_vocabulary_gives_any_word_a_split_with_a_root(counts):
    proposals = Induced.learn(counts).propose(ODD_WORDS)
    assert proposals["id"].unique(maintain_order=True).to_list() == [*range(len(ODD_WORDS))]
    for number, *cells, rules in proposals.iter_rows():
        morphs = frames.unpack_morphs(cells)
        assert "".join(morph.surface for morph in morphs) == ODD_WORDS[number]
        assert Role.ROOT in {morph.role for morph in morphs}
        assert -np.inf < rules <= 0


def test_no_words_get_no_answers():
    model = Induced.learn({"walk": 1})
    assert model.propose([]).schema == model.propose(["walk"]).schema
    assert model.cut_probabilities([]).shape == (0,)


def test_a_saved_model_gives_the_same_answers(tmp_path):
    model = Induced.learn({"walk": 3, "walks": 2, "talks": 1})
    write_archive(tmp_path / "model.zip", model.parts())
    loaded = Induced.from_parts(read_archive(tmp_path / "model.zip"))
    assert loaded.propose(ODD_WORDS).equals(model.propose(ODD_WORDS))
