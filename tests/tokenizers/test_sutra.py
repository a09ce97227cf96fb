from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold import MorphgoldError
from morphgold.ingest.counting import count_pretokens
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology.script import akshara_edges, aksharas, nfc, respell_nukta
from morphgold.tokenizers.plain import RESERVED, PlainTokenizer, bpe_model, specification
from morphgold.tokenizers.sutra import train_sutra
from morphgold.tokenizers.units import Units
from tests.samples import HINDI, table


def test_the_vocabulary_has_the_size_asked_for(sutra):
    assert sutra.vocab_size == 5000


def test_tokens_end_between_aksharas(sutra):
    for word in read_wordfreq("hi")["word"].head(3000):
        if word[0].isalpha() and not word.isascii():
            cuts = set(accumulate(map(len, sutra.pieces(f" {word}")[:-1])))
            assert cuts <= akshara_edges(f" {word}"), word


@given(st.lists(st.text("कसतर्््िीं़\u200d", min_size=1, max_size=9), min_size=1, max_size=8))
def test_the_first_merges_build_exactly_the_aksharas(words):
    words = [nfc(word) for word in words]
    units = Units((akshara for word in words for akshara in aksharas(word)), room=10_000)
    tokenizer = PlainTokenizer(
        "sutra", specification(bpe_model([*RESERVED, *units.tokens], units.merges))
    )
    for word in words:
        assert tokenizer.pieces(word) == aksharas(word)


def test_boundaries_hold_where_plain_bpe_crosses_them():
    pretokens = count_pretokens(" पढ़कर चलकर पढ़ना चलना\n" * 50)
    boundaries = table(
        "word boundaries", ("पढ़कर", "3"), ("चलकर", "2"), ("पढ़ना", "3"), ("चलना", "2")
    )
    assert train_sutra(pretokens, None, 600).pieces(" पढ़कर") == [" पढ़कर"]
    for schedule in ("linear", "exponential"):
        tokenizer = train_sutra(pretokens, boundaries, 600, schedule=schedule)
        assert tokenizer.pieces(" पढ\u093cकर") == [" पढ\u093c", "कर"]
        assert tokenizer.pieces(" प\u095dकर") == [" प\u095d", "कर"]


def test_both_spellings_of_nukta_are_cut_alike(sutra):
    words = [f" {w}" for w in read_wordfreq("hi")["word"].head(8000) if respell_nukta(w) != w]
    assert len(words) > 100
    for word in words:
        assert [nfc(piece) for piece in sutra.pieces(respell_nukta(word))] == sutra.pieces(word)


def test_the_order_of_the_input_does_not_matter():
    pretokens = count_pretokens(HINDI)
    first, second = (train_sutra(p, None, 420) for p in (pretokens, pretokens.reverse()))
    assert list(first.specification["model"]["vocab"]) == list(
        second.specification["model"]["vocab"]
    )


def test_too_small_a_vocabulary_is_explained():
    with pytest.raises(MorphgoldError, match="ask for at least 290"):
        train_sutra(count_pretokens(HINDI), None, 100)
