import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold.decompose.affixes import mine_prefixes, mine_suffixes
from morphgold.decompose.imdp import find_atoms, otsu
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology.analysis import Role
from morphgold.morphology.pack import shipped_pack
from tests.samples import write


@pytest.mark.parametrize(
    ("lang", "vocabulary", "split", "root"),
    [
        ("hi", "लड़की लड़कियाँ लड़कियों", "लड़क|ियों", "लड़की"),
        ("hi", "चल चलना चलता चलेंगे", "चल|ेंगे", "चल"),
        ("hi", "पानी पानी पानियों", "पानी", "पानी"),
        ("mr", "घर घरे घराचा घरात", "घरा|त", "घर"),
        ("mr", "घर घरे घराचा घरात घरात घरातच", "घरा|त|च", "घर"),
        ("mr", "भारत भारतात भारताचा भार", "भारत", "भारत"),
        ("gu", "છોકરો છોકરા છોકરાઓ છોકરાઓને", "છોકર|ાઓને", "છોકરો"),
        ("en", "bat bats batted batting", "batt|ing", "bat"),
        ("en", "story stories", "storie|s", "story"),
        ("en", "kindnes kindnes kindness", "kindness", "kindness"),
        ("en", "the thing things", "thing", "thing"),
    ],
)
def test_sister_forms_decide_the_ending_and_the_root(lang, vocabulary, split, root):
    words = vocabulary.split()
    counts = pl.DataFrame({"word": words, "count": 20}).group_by("word").sum()
    (readings,) = Unsupervised(shipped_pack(lang), counts).readings([split.replace("|", "")])
    assert ("|".join(readings[0].segments), readings[0].root) == (split, root)
    assert sum(reading.probability for reading in readings) == pytest.approx(1, abs=0.02)


@pytest.fixture(scope="module")
def hindi_counts():
    return dict(read_wordfreq("hi").iter_rows())


def test_imdp_finds_atoms(hindi_counts):
    pack = shipped_pack("hi")
    atoms = find_atoms(hindi_counts, pack)
    assert (Role.ROOT, "भारत") in atoms and (Role.ROOT, "भारतीय") not in atoms


@given(st.lists(st.integers(0, 20), min_size=2, max_size=30).filter(lambda v: len(set(v)) > 1))
def test_otsu_leaves_the_least_variance_within_classes(values):
    def within(threshold):
        classes = ([v for v in values if (v >= threshold) is side] for side in (True, False))
        return sum(np.var(members) * len(members) for members in classes)

    assert within(otsu(values)) == pytest.approx(min(map(within, sorted(set(values))[1:])))


def test_affixes_are_mined_where_there_is_no_pack():
    words = read_wordfreq("en")["word"].head(40_000)
    assert {"s", "ing", "ed", "ly"} <= set(mine_suffixes(words)[:6])
    assert "ng" not in mine_suffixes(words)
    assert {"re", "un"} <= set(mine_prefixes(words))
    assert mine_suffixes(pl.Series([], dtype=pl.String)) == []


def test_with_no_pack_and_no_labels_every_word_is_worth_verifying(workspace, tmp_path, caplog):
    workspace.ingest_corpus(write(tmp_path, "cs.txt", "krásný krásná rosný ztráta\n"), lang="cs")
    workspace.decompose("cs")
    assert "cs has no labels and no paradigms" in caplog.text
    assert workspace.llm.estimate("cs").words == 4
