import json
import pickle
import shutil
import subprocess
import sys

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from morphgold import MorphgoldError, load_tokenizer

FRAGMENTS = [
    *("batting", "Batting", "BATTING", "bAtting", "bating", "years", "unkind", "yearbats", "uses"),
    *("kindness", "लड\u093cकियों", "ल\u095cकियों", "\u0931", "र\u093c", "स्त्री", "्", "ि", "e\u0301"),
    *(
        " ",
        "  ",
        "\t",
        "\n",
        "\r\n",
        "\0",
        "\u00a0",
        "\u200c",
        "\u200d",
        "\ufeff",
        "👩\u200d🔬",
        "漢",
        "İ",
    ),
    *("#", "#ing", "_bat", "▁", "Ġ", "<0x41>", "<|endoftext|>", "<|pad|>", "<|glued|>", "'", " ."),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=10).map("".join)


@pytest.fixture(scope="module", params=["sutra", "morphpiece"])
def folder(request):
    return request.getfixturevalue(f"{request.param}_folder")


@pytest.fixture(scope="module")
def loaded(folder):
    return load_tokenizer(folder), AutoTokenizer.from_pretrained(folder, trust_remote_code=True)


@settings(max_examples=600)
@given(TEXTS)
def test_every_text_comes_back_also_through_transformers(loaded, text):
    ours, theirs = loaded
    ids = ours.encode(text)
    assert ours.decode(ids) == text
    assert theirs(text)["input_ids"] == ids
    assert theirs.decode(ids, skip_special_tokens=True) == text
    assert not {theirs.eos_token_id, theirs.pad_token_id} & set(ids)


@pytest.fixture(scope="module")
def bare(sutra_folder):
    return tokenizers.Tokenizer.from_file(str(sutra_folder / "tokenizer.json"))


@settings(max_examples=600)
@given(TEXTS)
def test_a_bare_tokenizer_json_gives_the_same_ids(sutra, bare, text):
    assert bare.encode(text).ids == sutra.encode(text)
    assert bare.decode(sutra.encode(text)) == text


def test_sutra_loads_without_morphgold(sutra, sutra_folder):
    program = (
        "import sys; sys.modules['morphgold'] = None; from transformers import AutoTokenizer;"
        "print(AutoTokenizer.from_pretrained(sys.argv[1])('घर में')['input_ids'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, sutra_folder])
    assert json.loads(printed) == sutra.encode("घर में")


def test_saving_through_transformers_and_pickling_change_nothing(loaded, tmp_path):
    ours, theirs = loaded
    text = "Batting <|endoftext|> लड़कियों years"
    theirs.save_pretrained(tmp_path)
    again = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=True)
    assert again(text)["input_ids"] == load_tokenizer(tmp_path).encode(text) == ours.encode(text)
    for tokenizer in loaded:
        assert pickle.loads(pickle.dumps(tokenizer)).encode(text) == ours.encode(text)
    assert len(theirs) == ours.vocab_size


def test_what_is_no_text_or_no_id_is_refused(loaded):
    with pytest.raises(MorphgoldError, match="surrogate"):
        loaded[0].encode("a\ud800")
    with pytest.raises(MorphgoldError, match="token ids must lie"):
        loaded[0].decode([-1])


def test_a_tokenizer_from_a_newer_release_is_refused(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "t")
    (tmp_path / "t/morphgold.json").write_text('{"format": 2}')
    with pytest.raises(MorphgoldError, match="upgrade morphgold"):
        load_tokenizer(tmp_path / "t")
