"""The sentences of a corpus tell which words are related, and which are names."""

import random

import numpy as np
import pytest

from morphgold.decompose.chains.contexts import Contexts, cosines
from morphgold.morphology.pack import Names

LETTERS = "abcdefghij"
TOPICS = [[f"{a}{b}{c}" for b in LETTERS for c in LETTERS] for a in LETTERS]
NAMES = [f"name{letter}" for letter in LETTERS]
WORDS = ["the", "mr", "said", *(w for row in zip(*TOPICS, strict=True) for w in row), *NAMES]


def sentences(count):
    """Each is on one topic. The last name is never seen with the title."""
    draw = random.Random(0)
    for _ in range(count):
        name, words = draw.choice(NAMES), draw.choices(draw.choice(TOPICS), k=8)
        title = "Mr" if name != NAMES[-1] and draw.random() < 0.5 else ""
        yield f"{title} {name} said the {' '.join(words)}."


@pytest.fixture(scope="module")
def learned():
    return Contexts.learn(list(sentences(10_000)), WORDS, Names(after="Mr")).padded(len(WORDS))


def rows(words):
    return [WORDS.index(word) for word in words]


def test_words_of_one_topic_are_alike(learned):
    topic, first = learned[0], rows(TOPICS[0][:50])
    same, other = (cosines(topic[first], topic[rows(t[50:])]) for t in TOPICS[:2])
    assert np.mean(same > other) > 0.9


def test_a_name_is_known_by_being_used_as_other_names_are(learned):
    name = learned[2]
    assert name[WORDS.index(NAMES[-1])] > name[rows(TOPICS[0])].max()


def test_little_text_gives_no_vectors():
    assert not any(map(len, Contexts.learn(list(sentences(100)), WORDS, Names())))
