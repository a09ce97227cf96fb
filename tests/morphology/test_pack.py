import pytest

from morphgold import MorphgoldError
from morphgold.morphology.pack import Pack, read_pack, shipped_pack
from tests.samples import write


@pytest.mark.parametrize("lang", ["hi", "mr", "gu", "en"])
def test_shipped_packs_are_complete(lang):
    pack = shipped_pack(lang)
    assert pack.guidelines and pack.endings and pack.prefixes and pack.alternations
    assert all(pack.writes(prefix) for prefix in pack.prefix_set)


def test_any_other_language_gets_an_empty_pack():
    assert shipped_pack("sw") == Pack()
    with pytest.raises(MorphgoldError, match="not a language code"):
        shipped_pack("../hi")


@pytest.mark.parametrize(
    "line",
    [
        "bat ing batting",
        "use ed used",
        "fly s flies",
        "box s boxes",
        "happy ness happiness",
        "play ed played",
        "visit ing visiting",
    ],
)
def test_alternations_run_both_ways(line):
    stem, suffix, word = line.split()
    pack, surface = shipped_pack("en"), word.removesuffix(suffix)
    assert pack.join(stem, suffix) == word
    assert stem in [surface, *pack.restore(surface, suffix)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('script = "Klingon"', "not a Unicode script"),
        ('[[paradigms]]\nname = "n"\nforms = "|{case}"', "undefined set 'case'"),
        ('[[paradigms]]\nname = "n"\nforms = "-"\nstem = "("', "not a regular expression"),
        ('sufixes = "a"', "sufixes: unknown setting"),
        ('[closed]\nparticles = "x|{case}"', "'particles' uses the undefined set 'case'"),
        ('[closed]\nparticles = "|x"', "with no stem"),
        ('[closed.verbs]\n"to go" = "went"', "give one word"),
        ('[sandhi]\n"o" = "+u"', "sandhi 'o' is not written as"),
        ('[sandhi]\n"|o" = "u"', "is not written as"),
        ("format = 3", "upgrade morphgold"),
        ("script = ", "line 1"),
    ],
)
def test_a_faulty_pack_is_explained(tmp_path, text, cause):
    with pytest.raises(MorphgoldError, match=rf"xx\.toml: .*{cause}"):
        read_pack(write(tmp_path, "xx.toml", text + "\n"))


def test_a_closed_form_has_a_stem_its_endings_and_a_root():
    closed = {"words": "some|thing ten|s", "pronouns": {"I": "I me my|{Self}"}, "later": "me"}
    paradigms = [{"name": "nouns", "forms": "- |s"}]
    pack = Pack(closed=closed, sets={"Self": "Self"}, paradigms=paradigms)
    assert pack.closed_forms == {
        "something": (("some", "thing"), (), "something"),
        "tens": (("ten",), ("s",), "ten"),
        "i": (("i",), (), "i"),
        "me": (("me",), (), "i"),
        "myself": (("my",), ("self",), "i"),
    }


def test_a_pack_of_the_first_format_keeps_its_digest():
    assert (
        Pack(prefixes="un").digest
        == "04e32872cde5184e2c345d9f315969760cf75554450cb06668c13d1a52b872f8"
    )
