"""Stems are split by their links, and a decision moves only the words that share a morpheme."""

import polars as pl
import pytest

from morphgold.decompose.choices import choices
from morphgold.decompose.segmenter import Segmenter
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology import frames
from morphgold.morphology.notation import parse
from morphgold.morphology.pack import Pack, shipped_pack
from tests.samples import by_word


def reviewed(*typed):
    words = (text.partition(" =")[0].replace("|", "") for text in typed)
    return frames.to_frame(map(parse, words, typed)).with_columns(tier=pl.lit("reviewed"))


def splits(model, words):
    first = by_word(model.predict([word.replace("|", "") for word in words]).filter(rank=0))
    return [segments.replace(" ", "|") for segments in first.values()]


@pytest.fixture(scope="module")
def hindi():
    counts = read_wordfreq("hi").filter(pl.col("word").str.contains(r"^\p{Devanagari}+$"))
    return Segmenter.train(shipped_pack("hi"), counts, reviewed())


def test_a_stem_is_a_root_or_is_made_of_stems_and_affixes(hindi):
    wanted = ["किताब", "कारण", "भारत|ीय", "आवश्यक|ता|ओं", "राष्ट्र|पति", "समाज|वाद", "महा|विद्यालय"]
    assert splits(hindi, wanted) == wanted


def test_no_stem_is_its_own_base(hindi):
    ways = hindi.predict(["अकादमी", "अंसारी", "अंदरूनी"])
    assert ways.filter(pl.col("canonical").str.starts_with(pl.col("word") + " ")).is_empty()


def test_both_words_of_a_sandhi_are_restored(hindi):
    first = hindi.predict(["मानवाधिकार", "सूर्योदय"]).filter(rank=0)
    assert first["canonical"].to_list() == ["मानव अधिकार", "सूर्य उदय"]


@pytest.mark.parametrize(
    ("examples", "other"),
    [
        (("विद्या|लय", "पुस्तका|लय"), "संग्रहा|लय"),
        (("सूर्य|ोदय = सूर्य + उदय", "चंद्र|ोदय = चंद्र + उदय"), "नव|ोदय"),
        (("मदद|गार", "याद|गार"), "काम|गार"),
    ],
)
def test_two_examples_teach_an_affix_that_the_pack_lacks(hindi, examples, other):
    assert splits(hindi, [other]) != [other]
    assert splits(hindi.updated(reviewed(examples[0])), [other]) != [other]
    assert splits(hindi.updated(reviewed(*examples)), [other]) == [other]


def test_decisions_move_no_word_that_shares_no_morpheme_with_them(hindi):
    words = hindi.prior.table["word"][:15_000].to_list()
    taught = hindi.updated(reviewed("मदद|गार", "याद|गार", "अनुभव|हीन", "प्रधान|मंत्री"))
    moved = set(splits(taught, words)) - set(splits(hindi, words))
    assert "काम|गार" in moved
    assert all("|गार" in split or split.startswith(("प्रधान|", "अनुभव|")) for split in moved)


def test_a_label_of_depth_inflection_says_nothing_of_its_stem(hindi):
    shallow = reviewed("भारतीय", "केंद्रीय", "राष्ट्रीय", "स्थानीय")
    assert splits(hindi.updated(shallow), ["भारतीयों"]) == ["भारतीय|ों"]
    shallow = shallow.with_columns(depth=pl.lit("inflection"))
    assert splits(hindi.updated(shallow), ["भारतीयों"]) == ["भारत|ीय|ों"]


@pytest.mark.parametrize(
    ("statements", "wanted"),
    [
        ([("#ीय", "exists", "no")], "भारतीय"),
        ([("भारतीय", "exists", "yes")], "भारतीय"),
        ([("#गार", "exists", "yes")], "काम|गार"),
        ([("#गार", "has", "मददगार"), ("#गार", "has", "यादगार")], "काम|गार"),
        ([("वि#", "lacks", word) for word in ("विज्ञान", "विचित्र", "विचार", "विभाग")], "विक्रम"),
    ],
)
def test_statements_about_morphemes_teach(hindi, statements, wanted):
    assert splits(hindi, [wanted]) != [wanted]
    taught = hindi.updated(reviewed(), statements=statements)
    assert splits(taught, [wanted]) == [wanted]
    told = {value for _, facet, value in statements if facet != "exists"}
    assert set(taught.checks["word"]) == told


def test_two_examples_teach_without_a_pack():
    model = Segmenter.train(Pack(), read_wordfreq("en").head(20_000), reviewed())
    others = ["king|dom", "martyr|dom"]
    assert set(splits(model, others)).isdisjoint(others)
    assert splits(model.updated(reviewed("free|dom", "bore|dom")), others) == others


def test_a_reviewer_is_offered_splits_that_no_prediction_risks(hindi):
    offered = choices(hindi, ["मददगारों", "किताब", "क"], reviewed())
    ways = {word: ["|".join(a.segments) for a in analyses] for word, analyses in offered.items()}
    assert "मदद|गार|ों" in ways["मददगारों"][:5] and ways["किताब"][0] == "किताब"
    assert ways["क"] == ["क"]
    assert all(len(set(way)) == len(way) <= 8 for way in ways.values())
