"""Splitting words with no pack and no label."""

import math
from itertools import accumulate, compress, pairwise, product
from random import Random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morphgold.decompose.archive import read_archive, write_archive
from morphgold.decompose.induction.gaps import Gaps
from morphgold.decompose.induction.invented.corpus import invent
from morphgold.decompose.induction.lattice import CutLattice
from morphgold.decompose.induction.model import Induced
from morphgold.decompose.induction.network import weigh
from morphgold.morphology import frames
from morphgold.morphology.analysis import Role
from morphgold.morphology.pack import Pack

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


def roots(count):
    rng = Random(0)
    shapes = (rng.choice(["CVC", "CVCVC", "CVCCVC"]) for _ in range(count))
    letters = {"C": "bcdfghjklmnprstvyz", "V": "aeiou"}
    return ["".join(rng.choice(letters[kind]) for kind in shape) for shape in shapes]


def harmonious(root):
    a, i = ("e", "i") if root[-2] in "ei" else ("a", "ı")
    return product([root], ["", f"l{a}r"], ["", f"{i}m", f"{i}z"], ["", f"d{a}", f"k{i}n"])


def prefixing(root):
    return product(["ngi", "u", "si", "ba"], ["", "ya", "zo"], [root], ["a", "ile", "e"])


def vocabulary(forms):
    """A third of the forms of each root, and some that were left out, with their morphs."""
    every = [[m for m in morphs if m] for root in roots(200) for morphs in forms(root)]
    Random(0).shuffle(every)
    return {"".join(morphs): 1 for morphs in every[: len(every) // 3]}, every[-200:]


@pytest.fixture(scope="module")
def suffixing():
    return Induced.learn(vocabulary(harmonious)[0])


@pytest.mark.parametrize("forms", [harmonious, prefixing])
def test_chains_of_affixes_are_found_in_new_words_from_a_bare_list(forms):
    counts, unseen = vocabulary(forms)
    best = Induced.learn(counts).propose(["".join(morphs) for morphs in unseen], most=1)
    right = best.filter(best["segments"] == pl.Series(map(" ".join, unseen)))
    assert len(right) > 0.7 * len(unseen)
    pattern = "^rs*$" if forms is harmonious else "^p+rs$"
    assert right["roles"].str.contains(pattern).mean() > 0.9


def test_the_order_of_the_counts_does_not_matter(suffixing):
    counts, unseen = vocabulary(harmonious)
    words = ["".join(morphs) for morphs in unseen]
    backwards = Induced.learn(dict(reversed(counts.items())))
    assert backwards.propose(words).equals(suffixing.propose(words))


def test_a_word_is_split_alike_in_any_company_and_case(suffixing):
    word = roots(1)[0] + "larda"
    alone = suffixing.cut_probabilities([word])
    together = suffixing.cut_probabilities(["ab", word.upper(), "c"])
    assert together[2:-1] == pytest.approx(alone, abs=1e-4)
    assert alone[0] == pytest.approx(1)


def test_the_cut_probabilities_are_those_of_the_proposals(suffixing):
    sums = np.zeros(6)
    for segments, rules in suffixing.propose(["kalımz"], 32)["segments", "rules"].iter_rows():
        sums[[0, *accumulate(map(len, segments.split()[:-1]))]] += math.exp(rules)
    assert sums == pytest.approx(suffixing.cut_probabilities(["kalımz"]), abs=0.01)


@pytest.mark.parametrize(
    ("key", "split"), [("prefixes", "wux {}"), ("suffixes", "{} wux"), ("clitics", "{} wux")]
)
def test_an_affix_that_the_corpus_lacks_is_cut_once_the_pack_lists_it(suffixing, key, split):
    splits = [split.format(root) for root in ("tobrek", "mangol", "felisun")]
    words = [split.replace(" ", "") for split in splits]
    listed = Induced.learn(vocabulary(harmonious)[0], Pack(**{key: "wux"}))
    assert listed.propose(words, 1)["segments"].to_list() == splits
    assert suffixing.propose(words, 1)["segments"].to_list() != splits


def test_listing_the_affixes_that_were_learned_changes_nothing(suffixing):
    counts = vocabulary(harmonious)[0]
    listed = Induced.learn(counts, Pack(suffixes="lar ler da de"))
    assert listed.propose(list(counts)).equals(suffixing.propose(list(counts)))


def test_no_morph_begins_with_a_virama_or_a_nukta_and_no_root_with_a_vowel_sign():
    stems = ["कर", "चल", "पढ", "लड", "सड", "बढ"]
    words = [stem + end for stem in stems for end in ("", "़", "़ा", "्या", "ों", "ता")]
    proposals = Induced.learn(dict.fromkeys(words, 1)).propose(words, 20)
    morphs = [m for row in proposals.iter_rows() for m in frames.unpack_morphs(row[1:-1])]
    assert not {morph.surface[0] for morph in morphs} & set("़्ं")
    assert {morph.role for morph in morphs if morph.surface[0] in "ाो"} == {Role.SUFFIX}


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(1, 6), min_size=1, max_size=3), st.integers(0, 99))
def test_the_lattice_agrees_with_trying_every_split(lengths, seed):
    gaps = Gaps(["x" * length for length in lengths])
    scores = np.random.default_rng(seed).normal(size=(3, len(gaps))).astype(np.float32)
    lattice = CutLattice(gaps, scores)
    best, probabilities = lattice.best(4), lattice.cut_probabilities()
    for word, (first, last) in enumerate(zip(gaps.firsts, gaps.lasts, strict=True)):
        weights = {}
        for cuts in product([False, True], repeat=last - first - 1):
            edges = (first, *compress(range(first + 1, last), cuts), last)
            total = sum(float(scores[min(j - i, 3) - 1, i]) for i, j in pairwise(edges))
            weights[edges[:-1]] = math.exp(total)
        chances = {starts: w / sum(weights.values()) for starts, w in weights.items()}
        ways = np.flatnonzero(best.word == word)
        top = sorted(chances.values(), reverse=True)[:4]
        assert np.exp(best.log_probability[ways]) == pytest.approx(top)
        assert [chances[tuple(best.start[best.way == way])] for way in ways] == pytest.approx(top)
        for gap in range(first, last):
            expected = sum(chance for starts, chance in chances.items() if gap in starts)
            assert probabilities[gap] == pytest.approx(expected, abs=1e-5)


def test_an_invented_language_spells_its_words_and_follows_from_its_seed():
    corpus = invent(seed=3, size=200)
    assert corpus == invent(seed=3, size=200)
    assert set(corpus.counts) <= set(corpus.splits)
    for word, pieces in corpus.splits.items():
        assert "".join(form for _, form in pieces) == word
        assert Role.ROOT in dict(pieces)


@pytest.mark.slow
def test_training_gives_weights_that_find_the_cuts_it_was_shown():
    from morphgold.decompose.induction import training

    shown = training.labelled_gaps(seed=2)
    gaps = Gaps(["x" * n for n in shown.after[shown.before == 0].tolist()])
    cut, _ = weigh(training.train(shown, steps=40), shown.cues.float().numpy(), gaps)
    is_cut = shown.truth[:, 0].numpy()[gaps.inner]
    assert np.mean((cut[gaps.inner] > 0) != is_cut) < 0.7 * is_cut.mean()
