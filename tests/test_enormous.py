"""One enormous line or word. Each of these takes minutes in any step that is quadratic."""

import shutil
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold import MorphgoldError, Workspace, load_tokenizer
from morphgold.ingest import text
from morphgold.morphology.script import nfc
from tests import samples
from tests.formats import stored

ENORMOUS = {
    "syllables": "कि" * 100_000,
    "marks": "क" + "़्" * 150_000,
    "conjunct": "क्" * 100_000,
    "digits": "1" * 200_000 + "x",
    "nuktas": "ड़" * 50_000,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shutil.unpack_archive(stored.FOLDER / "0001.zip", folder := tmp_path_factory.mktemp("built"))
    with Workspace(folder, database_url="") as workspace:
        yield workspace


@pytest.mark.parametrize("kind", ENORMOUS)
def test_an_enormous_word_is_set_aside_left_whole_and_encoded(built, kind, tmp_path):
    word = ENORMOUS[kind]
    file = samples.write(tmp_path, "a.txt", content := f"घर {word}\n")
    assert built.ingest_corpus(file, lang="hi", name="enormous")["words"].item() == 1
    assert built.segment(word, lang="hi")["segments"].item() == nfc(word)
    for name in ("morph", "morphpiece", "morphtok"):
        built.tokenizers.encode(built.path / name, file, output=tmp_path / "ids.npy")
        assert (
            load_tokenizer(built.path / name).decode(np.load(tmp_path / "ids.npy")[:-1]) == content
        )


@given(st.lists(st.tuples(st.sampled_from("कa\u0338़्\u0301\u0323"), st.integers(1, 400))))
def test_sorting_long_runs_of_marks_first_does_not_change_the_normal_form(runs):
    written = "".join(character * count for character, count in runs)
    assert nfc(written) == unicodedata.normalize("NFC", written)


def test_a_line_past_the_limit_is_whole_as_text_and_refused_in_a_table(
    built, tmp_path, monkeypatch
):
    monkeypatch.setattr(text, "BLOCK", 50)
    monkeypatch.setattr(text, "MAX_LINE", 100)
    file = samples.write(tmp_path, "a.txt", content := f"word\troot\n{'घर  है ' * 40}\n")
    built.tokenizers.encode(built.path / "sutra", file, output=tmp_path / "ids.npy")
    assert (
        load_tokenizer(built.path / "sutra").decode(np.load(tmp_path / "ids.npy")[:-1]) == content
    )
    with pytest.raises(MorphgoldError, match=r"a\.txt:2: the line is longer than 100 bytes"):
        built.ingest_lexicon(file, lang="hi")


def test_a_message_stays_short(built):
    with pytest.raises(MorphgoldError, match=r"^'कि.*….*cannot be a word") as error:
        built.correct(ENORMOUS["syllables"], "a|b", lang="hi")
    assert len(str(error.value)) < 1000
