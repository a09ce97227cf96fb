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
        ("format = 3", "upgrade morphgold"),
        ("script = ", "line 1"),
    ],
)
def test_a_faulty_pack_is_explained(tmp_path, text, cause):
    with pytest.raises(MorphgoldError, match=rf"xx\.toml: .*{cause}"):
        read_pack(write(tmp_path, "xx.toml", text + "\n"))
