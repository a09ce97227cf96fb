from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold import load_tokenizer
from morphgold.tokenizers.morphpiece_training import trimmed
from tests.samples import ENGLISH


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (" batting", "bat #ing"),
        (" unkind years", "un# kind year #s"),
        (" yearbats", "year # bat #s"),
        (" unused", "un# use #ed"),
        ("batting", "<|glued|> bat #ing"),
        (" Batting", "<|title|> bat #ing"),
        ("YEARS", "<|glued,upper|> year #s"),
        (" लड\u093cकियों", "लड़की #ियों"),
        (" ल\u095cकियों", "<|nukta|> लड़की #ियों"),
    ],
)
def test_table_words_are_encoded_as_morphs(morphpiece, text, pieces):
    assert morphpiece.pieces(text) == pieces.split()


@pytest.mark.parametrize("word", ["bating", "uses", "kindness"])
def test_what_could_not_be_decoded_goes_to_bpe(morphpiece, word):
    assert not any(map(morphpiece.is_morph, morphpiece.encode(f" {word}")))


def test_there_is_one_vocabulary_of_the_size_asked_for(morphpiece):
    assert morphpiece.vocab_size == 450


def test_morphs_that_are_in_no_table_are_spelled_by_the_pack(morphpiece):
    bat, ing = morphpiece.encode(" batting")
    use, ed = morphpiece.encode(" used")
    assert morphpiece.decode([bat, ed, use, ing]) == " batted using"


@given(st.lists(st.integers(0, 449), max_size=12))
def test_any_ids_that_a_model_emits_decode_to_text(morphpiece, ids):
    text = morphpiece.decode(ids)
    assert morphpiece.decode(morphpiece.encode(text)) == text


def test_trimming_drops_rare_morphs_but_not_rare_words():
    entries = {"cats": "cat #s", "dogged": "dog #ed", "dogs": "dog #s", "emus": "emu #s"}
    counts = Counter(cats=500, dogged=400, emus=2)
    assert set(trimmed(entries, counts, room=100, min_count=5)) == {"cats", "dogged", "dogs"}


def test_fusing_shortens_the_text_and_keeps_morphs_whole(morphpiece, folders):
    fused = load_tokenizer(folders("fused"))
    assert len(fused.encode(ENGLISH)) < len(morphpiece.encode(ENGLISH))
    assert any("+" in piece for piece in fused.pieces(ENGLISH))
    for word in (" batting", " Years", " unused"):
        assert "+".join(fused.pieces(word)) == "+".join(morphpiece.pieces(word))
