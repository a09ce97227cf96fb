import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold.morphology import frames
from morphgold.morphology.align import align
from morphgold.morphology.analysis import Analysis, AnalysisError, Depth, Morph, Role
from morphgold.morphology.depth import at_inflection, refines, with_roles
from morphgold.morphology.notation import display, parse, to_pieces
from morphgold.morphology.pack import Pack, shipped_pack

ENGLISH = shipped_pack("en")


def test_surfaces_must_spell_the_word():
    with pytest.raises(AnalysisError, match="does not spell 'batting'"):
        Analysis("batting", (Morph("bat", None), Morph("ing", None)))


def test_a_root_alone_is_not_an_unsplit_word():
    analysis = Analysis("गया", (), Depth.INFLECTION, ("जा",))
    assert (analysis.segments, analysis.boundaries) == (None, None)
    assert Analysis.whole("गया").boundaries == ()


@pytest.mark.parametrize(
    ("word", "forms", "surfaces"),
    [
        ("batting", "bat ing", ["batt", "ing"]),
        ("used", "use ed", ["us", "ed"]),
        ("unhappiness", "un happy ness", ["un", "happi", "ness"]),
        ("नारे", "नारा े", ["नार", "े"]),
        ("लड़कियों", "लड़की इयों", ["लड़क", "ियों"]),
        ("archeologists", "archaeo logy ist s", ["archeo", "log", "ist", "s"]),
        ("Years", "year s", ["Year", "s"]),
        ("overate", "over eat ed", ["over", "ate", ""]),
        ("ate", "eat ed", None),
        ("made", "make ed", None),
        ("men", "man s", None),
    ],
)
def test_align(word, forms, surfaces):
    assert align(word, forms.split()) == surfaces


@given(st.text("abcİि", min_size=1, max_size=9), st.lists(st.text("abcइ", max_size=4), max_size=5))
def test_whatever_is_aligned_spells_the_word(word, forms):
    surfaces = align(word, forms)
    assert surfaces is None or ("".join(surfaces) == word and len(surfaces) == len(forms))


@pytest.mark.parametrize(
    "typed",
    [
        "bat + ing",
        "bat+ing",
        "bat @@ing",
        "bat #ing",
        "bat-ing",
        "batt|ing = bat",
        "batt|ing = bat:root + ing:infl",
    ],
)
def test_the_notation_is_forgiving(typed):
    assert display(parse("batting", typed)) == "batt|ing = bat + ing"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("bat|ing", "does not spell"),
        ("dog + s", "looks nothing like"),
        ("bat:stem + ing", "unknown tag 'stem'"),
        ("batt|ing = b + at + ing", "different numbers"),
        ("=", "cannot read"),
    ],
)
def test_a_typing_mistake_is_named(typed, cause):
    with pytest.raises(AnalysisError, match=cause):
        parse("batting", typed)


@pytest.mark.parametrize(
    ("word", "typed", "shown", "root"),
    [
        ("photographers", "photo# #graph #er #s", "photographer|s", "photographer"),
        ("realising", "real #ise #ing", "realis|ing = realise + ing", "realise"),
        ("unkind", "un# kind", "unkind", "unkind"),
        ("overate", "over# eat #ed", "overeat + ed", "overeat"),
    ],
)
def test_depth_inflection_keeps_the_stem_whole(word, typed, shown, root):
    shallow = at_inflection(parse(word, typed), ENGLISH)
    assert (display(shallow), shallow.roots) == (shown, (root,))


@pytest.mark.parametrize(
    ("split", "root", "canonical"),
    [
        ("आ|ले", "ये", ("ये", "ले")),
        ("याची|ही", "हा", ("हा", "ही")),
        ("ge|mach|t", "machen", ("ge", "machen", "t")),
    ],
)
def test_a_root_goes_to_the_stem_even_if_an_ending_looks_more_like_it(split, root, canonical):
    assert (
        parse(split.replace("|", ""), f"{split} = {root}", Depth.INFLECTION).canonical == canonical
    )


def test_an_analysis_may_have_no_root_or_two():
    assert parse("archaeology", "archaeo# #logy").roots == ()
    assert parse("eyewitness", "eye:root + witness:root").roots == ("eye", "witness")


def test_a_full_analysis_refines_only_what_it_agrees_with():
    shallow = parse("players", "player|s", Depth.INFLECTION)
    assert refines(parse("players", "play #er #s"), shallow, ENGLISH)
    assert not refines(parse("players", "play #ers"), shallow, ENGLISH)


def test_unknown_roles_are_guessed_for_the_table():
    analysis = parse("undoing", "un|do|ing")
    assert {m.role for m in analysis.morphs} == {Role.UNKNOWN}
    assert to_pieces(with_roles(analysis, ENGLISH).morphs) == ["un#", "do", "#ing"]
    assert to_pieces(with_roles(parse("sunlight", "sun:root|light"), Pack()).morphs) == [
        "sun",
        "#light",
    ]


def test_analyses_survive_a_frame():
    analyses = [
        parse("eyewitnesses", "eye # wit #ness #s"),
        parse("ate", "eat + ed"),
        parse("overate", "over# eat #ed"),
        Analysis("गया", (), Depth.INFLECTION, ("जा",), "जाना", "V", "PST"),
        Analysis("null", (Morph("null", None),)),
    ]
    assert list(frames.analyses(frames.to_frame(analyses))) == analyses
