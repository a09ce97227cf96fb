from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from morphgold.tokenizers.merges import MergeLearner

UNITS = 4


def naive_merges(words, gammas):
    """SuTRA as the paper states it. A word is (count, [(token, whether a morph begins here)])."""
    merges = []
    for gamma in gammas:
        f, chi = Counter(), Counter()
        for count, word in words:
            for (left, _), (right, forbidden) in pairwise(word):
                f[left, right] += count
                chi[left, right] += count * forbidden
        scores = {pair: f[pair] * (1 - chi[pair] / f[pair]) ** gamma for pair in sorted(f)}
        if not any(scores.values()):
            break
        merges.append(max(scores, key=scores.get))
        words = [
            (count, merged(word, merges[-1], UNITS + len(merges) - 1)) for count, word in words
        ]
    return merges


def merged(word, pair, token):
    if len(word) > 1 and (word[0][0], word[1][0]) == pair:
        return [(token, word[0][1]), *merged(word[2:], pair, token)]
    return word and [word[0], *merged(word[1:], pair, token)]


def compiled_merges(words, gammas, batch):
    rows = [(t, i == 0, n, forbidden) for n, word in words for i, (t, forbidden) in enumerate(word)]
    learner, merges = MergeLearner(*map(np.array, zip(*rows, strict=True)), UNITS), []
    for start in range(0, len(gammas), batch):
        merges += learner.learn(gammas[start : start + batch])
        if len(merges) < start + batch:
            break
    return merges


WORD = st.lists(st.tuples(st.integers(0, UNITS - 1), st.booleans()), min_size=1, max_size=12)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(st.integers(1, 30), WORD), min_size=1, max_size=25),
    st.sampled_from([0.0, 1.0, 4.0]),
    st.integers(1, 60),
    st.integers(1, 60),
)
def test_the_kernel_equals_the_naive_version_merge_for_merge(words, gamma, steps, batch):
    gammas = np.linspace(gamma, 0, steps)
    assert compiled_merges(words, gammas, batch) == naive_merges(words, gammas.tolist())


def test_a_pair_that_crosses_boundaries_waits_until_gamma_has_fallen():
    words = [
        (90, [(0, False), (1, True)]),
        (10, [(0, False), (1, False)]),
        (5, [(2, False), (3, False)]),
    ]
    assert compiled_merges(words, np.array([4.0, 0.0]), 2) == [(2, 3), (0, 1)]
    assert compiled_merges(words, np.array([0.0, 0.0]), 2) == [(0, 1), (2, 3)]
