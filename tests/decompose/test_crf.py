import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold.decompose.kernels import hashing, knowledge
from morphgold.decompose.kernels.crf import best_paths, marginals
from morphgold.decompose.kernels.templates import Cut, Edge

LENGTH = 5
SPAN = st.sets(st.integers(0, LENGTH), min_size=2, max_size=2).map(sorted)
EDGES = st.lists(st.tuples(SPAN, st.floats(-3, 3)), max_size=14).map(
    lambda edges: sorted([([0, LENGTH], 0.0), *edges], key=lambda edge: edge[0][1])
)


def all_paths(edges, start=0):
    if start == LENGTH:
        return [[]]
    leaving = [(n, span[1]) for n, (span, _) in enumerate(edges) if span[0] == start]
    return [[n, *rest] for n, end in leaving for rest in all_paths(edges, end)]


@given(EDGES)
def test_the_kernels_equal_a_listing_of_all_paths(edges):
    starts, ends = (np.array([span[side] for span, _ in edges]) for side in (0, 1))
    scores = np.array([score for _, score in edges])
    paths = [(scores[path].sum(), path) for path in all_paths(edges)]
    total = sum(math.exp(score) for score, _ in paths)
    through = [
        sum(math.exp(s) for s, path in paths if n in path) / total for n in range(len(edges))
    ]
    probabilities, summed_odds = marginals(starts, ends, np.exp(scores), LENGTH)
    assert [*probabilities, summed_odds] == pytest.approx([*through, total])
    best = sorted((score for score, _ in paths), reverse=True)[:4]
    assert best_paths(starts, ends, scores, LENGTH, 4)[0][-1, : len(best)] == pytest.approx(best)


@given(st.lists(st.text("abक", min_size=1, max_size=5), min_size=1, max_size=20))
def test_a_table_counts_beginnings_and_ends_as_a_list_does(words):
    cuts = [(word[: i + 1], word[i:]) for word in words for i in range(len(word))]
    for side, hashed in enumerate(hashing.edge_hashes(hashing.Strings.of(words))):
        texts = [cut[side] for cut in cuts]
        table = hashing.HashTable.of(hashing.salted(1, hashed), np.ones(len(texts), np.float32))
        asked = [*texts, "absent"]
        slots = [hashing.slot(table.keys, key) for key in hashing.salted(1, hashing.hashes(asked))]
        assert table.values[slots, 0].tolist() == [texts.count(text) for text in asked]


def test_no_two_templates_share_a_number():
    numbers = [*Cut.__members__.values(), *Edge.__members__.values()]
    assert len(set(numbers)) == len(numbers)


@given(st.lists(st.text("abs", min_size=1, max_size=4), min_size=1, max_size=20, unique=True))
def test_the_sisters_of_a_beginning_are_the_endings_that_make_it_a_word(words):
    endings, strings = ["", "s", "ab"], hashing.Strings.of(words)
    keys = hashing.salted(knowledge.BEGINNING, hashing.edge_hashes(strings)[0])
    table = hashing.HashTable.of(keys, np.ones(len(keys), np.float32))
    sisters = knowledge.find_sisters(table, strings, hashing.hashes(endings), 2)
    assert sisters[hashing.slots(table, keys)].tolist() == [
        sum((word[: i + 1] + ending in words) << k for k, ending in enumerate(endings))
        for word in words
        for i in range(len(word))
    ]
