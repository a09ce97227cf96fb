"""One decision reaches every word that it is about, and no other."""

import random
import shutil

import polars as pl
import pytest

from morphgold import MorphgoldError, Workspace
from morphgold.db.purposes import Purpose
from morphgold.export.release import checks
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth
from morphgold.morphology.morphemes import NO, YES, Facet, Morpheme, Statement
from morphgold.morphology.notation import parse
from tests.samples import write

IMPORTS = """\
word\tsegments\troot
विद्यालय\tविद्यालय\tविद्यालय
विद्यालयों\tविद्यालय @@ों\tविद्यालय
अनुभवहीनता\tअनुभवहीनता\tअनुभवहीनता
बेरोजगारियों\tबेरोजगार @@ियों\tबेरोजगारी
दूतावास\tदूतावास\tदूतावास
घरों\tघर @@ों\tघर
गईं\t\tजा
चलते\tचल @@ते\tचल
"""
# What a model that is wrong in all the usual ways might say.
PREDICTED = """\
अनुभव अनुभवहीन अनुभवहीन|ों:infl महाविद्यालय विश्व विश्वविद्यालय|ों:infl विद्यालयीन दूतावास घर|ों:infl
कार कारण कार|ें:infl पान पान|ी:deriv पान|ी:deriv|दार:deriv शक्ति शक्तिहीन शक्तिहीन|ों:infl महीन
व्याप|ार:deriv व्याप|ार:deriv|ों:infl सफल|ता:deriv सफलता|ओं:infl चल|ता:infl चला|ना:infl चल|ा:infl
लड़क|ियां:infl नद|ियाँ:infl बेरोजगार राजनीतिक राजनीतिज्ञ राजनीतिः व्यापार|िक:deriv
विदेश विदेशी कहानी असफलता चलती
"""


@pytest.fixture(scope="module")
def _prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("composition")
    write(folder, "morphgold.toml", "[languages.hi]\ndecompose = false\n")
    analyses = []
    for text in PREDICTED.split():
        word = "".join(piece.partition(":")[0] for piece in text.split("|"))
        analyses.append(parse(word, text))
    counts = "".join(f"{a.word}\t{900 if a.word == 'पानी' else 10}\n" for a in analyses)
    with Workspace(folder) as workspace:
        workspace.ingest_corpus(write(folder, "counts.tsv", counts), lang="hi")
        workspace.ingest_lexicon(write(folder, "gold.tsv", IMPORTS), lang="hi", depth="inflection")
        rows = frames.to_frame(analyses).with_columns(rank=0, confidence=0.6, ending_confidence=0.8)
        workspace._store.predictions.replace("hi", rows)
    return folder


@pytest.fixture
def hi(_prepared, tmp_path):
    with Workspace(shutil.copytree(_prepared, tmp_path / "workspace")) as workspace:
        yield workspace


def splits(workspace, **options):
    """Each word's split and tier. `segment` reads only a part of the store, and has to agree."""
    entries = workspace.gold("hi", **options)
    bulk = {
        w: ("|".join(filter(None, s or ())), t)
        for w, s, t in entries["word", "segments", "tier"].rows()
    }
    if "min_tier" not in options:
        for word, expected in bulk.items():
            if word in ("विश्वविद्यालयों", "बेरोजगारियों", "शक्तिहीनों", "पानीदार", "अनुभवहीनता"):
                row = workspace.segment(word, lang="hi", **options)
                assert (row["segments"].item().replace(" @@", "|"), row["tier"].item()) == expected
    return bulk


def changes(workspace, act, **options):
    before = splits(workspace, **options)
    act()
    return {w: now for w, now in splits(workspace, **options).items() if now != before.get(w)}


@pytest.mark.parametrize("depth", [None, "full"])
def test_a_stem_reaches_its_forms_its_derivatives_and_its_compounds(hi, depth):
    assert changes(hi, lambda: hi.correct("विद्यालय", "विद्या|लय", lang="hi"), depth=depth) == {
        "विद्यालय": ("विद्या|लय", "reviewed"),
        "विद्यालयों": ("विद्या|लय|ों", "imported"),
        "विद्यालयीन": ("विद्या|लय|ीन", "predicted"),
        "महाविद्यालय": ("महा|विद्या|लय", "predicted"),
        "विश्वविद्यालयों": ("विश्व|विद्या|लय|ों", "predicted"),
    }


def test_a_retraction_undoes_it(hi):
    before = hi.gold("hi", depth="full")
    hi.correct("अनुभवहीन", "अनुभव|हीन", lang="hi")
    assert splits(hi)["अनुभवहीनता"] == ("अनुभव|हीन|ता", "predicted")
    hi.retract("अनुभवहीन", lang="hi")
    assert hi.gold("hi", depth="full").equals(before)


def test_a_form_gives_its_stem_and_the_stems_own_decision_outranks_that(hi):
    hi.correct("विद्यालयों", "विद्या|लय|ों", lang="hi")
    assert splits(hi)["विद्यालय"] == ("विद्या|लय", "imported")
    hi.correct("विद्यालय", "विद्य|ालय = विद्या + आलय", lang="hi")
    assert splits(hi)["महाविद्यालय"][0] == "महा|विद्य|ालय"
    assert splits(hi)["विद्यालयों"] == ("विद्या|लय|ों", "reviewed")


def test_a_suffix_that_an_ending_swallows_is_kept_in_the_canonical_form(hi):
    hi.correct("बेरोजगार", "बे|रोजगार", lang="hi")
    row = hi.segment("बेरोजगारियों", lang="hi").row(0)
    assert row[1:4] == ("बे @@रोजगार @@ियों", "बे @@रोजगार @@ी @@ियों", "रोजगार")


def test_a_stem_may_lose_its_last_vowel_but_not_its_last_morph(hi):
    hi.correct("राजनीति", "राज|नीति", lang="hi")
    hi.correct("व्यापारी", "व्यापार|ी", lang="hi")
    rows = hi.segment(["राजनीतिक", "राजनीतिज्ञ", "राजनीतिः", "व्यापारिक"], lang="hi")
    assert rows["canonical"].to_list() == [
        *("राज @@नीति @@क", "राज @@नीति @@ज्ञ", "राजनीतिः", "व्यापार @@िक")
    ]


def test_a_likeness_of_letters_is_no_reason(hi):
    def decide():
        for word, analysis in (("कार", "कार"), ("चला", "चल|ा:infl"), ("पान", "पान")):
            hi.correct(word, analysis, lang="hi")

    assert set(changes(hi, decide, depth="full")) == {"कार", "चला", "पान", "चलते"}
    assert splits(hi, depth="full")["चलते"] == ("चल|ते", "imported")  # Its stem is vouched for now.


def test_confirming_a_verb_form_leaves_its_sisters_alone(hi):
    assert set(changes(hi, lambda: hi.correct("चलता", "चल|ता", lang="hi"))) == {"चलता"}


def test_without_a_pack_an_unknown_suffix_may_follow_a_stem(workspace):
    workspace.ingest_corpus(write(workspace.path, "tr.txt", "yolcu yolculuk yolcuk\n"), lang="tr")
    workspace.correct("yolcu", "yol|cu", lang="tr")
    rows = workspace.segment(["yolculuk", "Yolculuk"], lang="tr")
    assert rows["segments"].to_list() == ["yol @@cu @@luk", "Yol @@cu @@luk"]


def test_a_root_is_whole_in_any_case(workspace):
    workspace.correct("moth", "moth", lang="en")
    guessed = frames.to_frame([parse("Mothers", "Moth:root|er:deriv|s:infl")])
    workspace._store.predictions.replace(
        "en", guessed.with_columns(rank=0, confidence=0.6, ending_confidence=0.8)
    )
    workspace.morphemes.set("mother", lang="en", role="root")
    assert workspace.segment("Mothers", lang="en")["segments"].item() == "Mother @@s"


def test_a_model_that_agrees_with_an_imported_stem_does_not_lower_its_tier(hi):
    hi.ingest_lexicon(write(hi.path, "s.tsv", "word\tsegments\nविद्यालय\tविद्या @@लय\n"), lang="hi")
    agreeing = frames.to_frame([parse("विद्यालयों", "विद्या:root|लय:root|ों:infl")])
    hi._store.predictions.replace(
        "hi", agreeing.with_columns(rank=0, confidence=0.6, ending_confidence=0.8)
    )
    assert splits(hi, depth="full")["विद्यालयों"] == ("विद्या|लय|ों", "imported")


def test_a_release_does_not_trade_an_import_for_a_guess(hi):
    hi.correct("अनुभवहीन", "अनुभव|हीन", lang="hi")
    rows = released(hi, "1").filter(pl.col("word").is_in(["अनुभवहीनता", "अनुभवहीनों"]))
    assert rows["tier", "reached"].rows() == [("imported", "word"), ("predicted", "stem")]


def test_a_guessed_role_is_not_reviewed(hi):
    hi.correct("व्यापारी", "व्या|पार|ी", lang="hi")
    hi.correct("अधिकार", "अधि|कार", lang="hi")
    tiers = dict(hi.morphemes.list("hi")["morpheme", "tier"].rows())
    assert (tiers["व्या"], tiers["अधि#"]) == ("imported", "imported")


def test_a_suffix_that_is_spelled_like_an_ending_still_composes(hi):
    hi.correct("सफलता", "सफल|ता", lang="hi")
    assert splits(hi)["सफलताओं"][0] == "सफल|ता|ओं"
    assert splits(hi, depth="inflection")["सफलताओं"][0] == "सफलता|ओं"


def test_an_imported_stem_composes_unless_it_is_held_out_or_private(hi):
    path = write(hi.path, "stems.tsv", "word\tsegments\nविद्यालय\tविद्या @@लय\n")
    hi.ingest_lexicon(path, lang="hi", held_out=True, priority=-1)
    assert splits(hi)["विद्यालयों"][0] == "विद्यालय|ों"
    hi.ingest_lexicon(path, lang="hi", held_out=False, redistribute=False)
    assert splits(hi)["विद्यालयों"] == ("विद्या|लय|ों", "imported")
    assert released(hi, "1").filter(word="विद्यालयों")["segments"].to_list() == [["विद्यालय", "ों"]]


def test_an_imported_homograph_does_not_overrule_the_model(hi):
    clipping = "word\tsegments\tcanonical\nकार\tक @@ार\tमोटरक @@ार\n"
    hi.ingest_lexicon(write(hi.path, "odd.tsv", clipping), lang="hi")
    assert [splits(hi)[word][0] for word in ("कार", "कारें")] == ["क|ार", "कार|ें"]


def test_at_full_depth_an_entry_is_as_sure_as_its_weakest_part(hi):
    assert splits(hi, depth="full", min_tier="imported") == {}
    full = hi.gold("hi", depth="full")
    assert full.filter(word="दूतावास")["tier", "confidence"].row(0) == ("predicted", 0.6)
    hi.correct("घर", "घर", lang="hi")
    hi.correct("दूतावास", "दूतावास", lang="hi", depth="inflection")
    assert splits(hi, depth="full", min_tier="imported") == {
        "घर": ("घर", "reviewed"),
        "घरों": ("घर|ों", "imported"),
    }
    assert splits(hi)["दूतावास"] == ("दूतावास", "reviewed")


def test_a_guess_does_not_hide_an_import_from_those_who_want_no_guesses(hi):
    hi.correct("अनुभवहीन", "अनुभव|हीन", lang="hi")
    assert splits(hi, min_tier="imported")["अनुभवहीनता"] == ("अनुभवहीनता", "imported")


def test_another_case_of_a_reviewed_word_is_not_reviewed(workspace):
    workspace.correct("years", "year|s", lang="en")
    assert workspace.segment("Years", lang="en")["segments", "tier"].row(0) == (
        "Year @@s",
        "imported",
    )


def test_show_names_what_an_entry_rests_on(hi, cli):
    hi.correct("विद्यालय", "विद्या|लय", lang="hi", author="asha", note="a compound")
    steps = hi.show("विद्यालयों", lang="hi").steps
    assert steps.drop("at").rows() == [
        ("word", "विद्यालय|ों", "imported", "gold", None),
        ("stem", "विद्या|लय", "reviewed", "asha", "a compound"),
    ]
    printed = cli("show", "महाविद्यालय", "-l", "hi")[1]
    assert "rests on" in printed and "asha" in printed and "guess" in printed


def released(workspace, version):
    workspace.releases.create(version, output=workspace.path / version, segmenter=False)
    return pl.read_parquet(workspace.path / version / "data/hi/*.parquet").sort("word")


def test_a_release_says_how_each_row_was_reached_and_a_pull_keeps_that(hi, tmp_path):
    hi.correct("विद्यालय", "विद्या|लय", lang="hi")
    hi.morphemes.set("#ार", lang="hi", absent=True)
    reached = dict(released(hi, "1")["word", "reached"].rows())
    expected = {"विद्यालय": "word", "विद्यालयों": "stem", "व्यापार": "morpheme", "कारण": "model"}
    assert {word: reached[word] for word in expected} == expected
    with Workspace.init(tmp_path / "theirs") as theirs:
        theirs.releases.pull(hi.path / "1")
        assert released(theirs, "2").filter(word="विद्यालयों")["reached"].item() == "stem"


STATEMENTS = {
    "a suffix": (
        {"name": "हीन", "role": "suffix", "function": "derivational"},
        {
            "अनुभवहीन": "अनुभव|हीन",
            "अनुभवहीनों": "अनुभव|हीन|ों",
            "शक्तिहीन": "शक्ति|हीन",
            "शक्तिहीनों": "शक्ति|हीन|ों",
        },
    ),
    "a prefix": ({"name": "अ#"}, {"असफलता": "अ|सफलता"}),
    "no suffix": ({"name": "#ार", "absent": True}, {"व्यापार": "व्यापार", "व्यापारों": "व्यापार|ों"}),
    "no derivational suffix": ({"name": "#ता:deriv", "absent": True}, {"सफलता": "सफलता"}),
    "a root": ({"name": "पानी", "role": "root"}, {"पानी": "पानी", "पानीदार": "पानी|दार"}),
    "not in a word": ({"name": "#ी", "without": "पानी"}, {"पानी": "पानी", "पानीदार": "पानी|दार"}),
    "a gloss": ({"name": "#ों", "gloss": "PL.OBL"}, {}),
}


@pytest.mark.parametrize("kind", STATEMENTS)
def test_a_statement_shows_its_effect_has_it_and_can_be_retracted(hi, kind):
    options, expected = STATEMENTS[kind]
    before = hi.gold("hi", depth="full")
    preview = hi.morphemes.set(lang="hi", dry_run=True, **options)
    assert dict(preview.words["word", "after"].rows()) == expected
    assert hi.gold("hi", depth="full").equals(before)
    changed = changes(hi, lambda: hi.morphemes.set(lang="hi", **options), depth="full")
    assert changed == {word: (split, "predicted") for word, split in expected.items()}
    assert not hi.morphemes.set(lang="hi", **options).made
    assert set(hi.morphemes.retract(options["name"], lang="hi").words["word"]) == set(expected)
    assert hi.gold("hi", depth="full").equals(before)


def test_a_denied_ending_leaves_an_imported_stem_open(hi):
    hi.morphemes.set("#ों", lang="hi", absent=True)
    assert hi.gold("hi").filter(word="घरों")["root", "depth", "tier"].row(0) == (
        ["घरों"],
        "inflection",
        "imported",
    )


def test_a_short_suffix_needs_a_base_that_is_another_word_and_about_as_common(hi):
    hi.morphemes.set("पानी", lang="hi", role="root")
    hi.morphemes.set("#ी", lang="hi")
    rows = hi.segment(["विदेशी", "कहानी", "पानी"], lang="hi")
    assert rows["canonical"].to_list() == ["विदेश @@ी", "कहानी", "पानी"]


@pytest.mark.parametrize("seed", range(6))
def test_any_statements_leave_a_sound_gold(hi, seed):
    rng, store = random.Random(seed), hi._store
    rows = hi.morphemes.list("hi")["morpheme", "examples"].rows()
    said = []
    for name, examples in rng.sample(rows, 14):
        morpheme = Morpheme.parse(name)
        alike = [other for other, _ in rows if Morpheme.parse(other).role is morpheme.role]
        choices = [
            *((Facet.EXISTS, answer) for answer in (YES, NO, NO)),
            (Facet.LACKS, examples[0]),
            (Facet.SAME_AS, rng.choice(alike)),
        ]
        said.append(Statement(morpheme, *rng.choice(choices)))
    store.morphemes.append("hi", store.runs.add("hi", "correction"), said)
    shown = hi._project.language("hi").to(Purpose.SHOW)
    for depth in (None, *Depth):
        entries = shown.entries(depth=depth)
        assert list(checks.malformed(entries)) == []
        assert "reviewed" not in entries["tier"] and "morpheme" in entries["reached"]
    assert shown.inventory.morphemes["morpheme"].is_unique().all()


def test_a_word_that_lacks_a_second_root_keeps_its_ending(hi):
    stem = write(hi.path, "stem.tsv", "word\tsegments\troot\nअनुभवहीन\tअनुभव @@हीन\tअनुभव @@हीन\n")
    hi.ingest_lexicon(stem, lang="hi")
    assert splits(hi)["अनुभवहीनों"][0] == "अनुभव|हीन|ों"
    hi.morphemes.set("हीन", lang="hi", without="अनुभवहीन")
    assert splits(hi)["अनुभवहीनों"][0] == "अनुभवहीन|ों"


def test_a_decision_about_a_word_outranks_a_statement(hi):
    hi.correct("व्यापार", "व्याप|ार", lang="hi")
    hi.correct("शक्तिहीन", "शक्तिहीन", lang="hi")
    hi.morphemes.set("#ार", lang="hi", absent=True)
    hi.morphemes.set("#हीन", lang="hi")
    now = splits(hi)
    assert [now[word][0] for word in ("व्यापार", "व्यापारों", "शक्तिहीन", "शक्तिहीनों")] == [
        *("व्याप|ार", "व्याप|ार|ों", "शक्तिहीन", "शक्तिहीन|ों")
    ]


def test_of_two_statements_on_one_point_the_later_holds(hi, caplog):
    for name, absent in (("#हीन:deriv", False), ("#हीन", True), ("#हीन:deriv", False)):
        hi.morphemes.set(name, lang="hi", absent=absent, author="ravi" if absent else "asha")
        assert ("@@" in hi.segment("शक्तिहीन", lang="hi")["segments"].item()) != absent
    hi.morphemes.set("#हीन:deriv", lang="hi", absent=True, author="ravi")
    assert "asha had decided that #हीन:deriv is a suffix" in caplog.text


def test_a_merge_makes_one_morpheme_with_two_spellings(hi):
    hi.morphemes.set("#ियां", lang="hi", gloss="PL")
    hi.morphemes.merge("#ियां", "#ियाँ", lang="hi", author="asha")
    assert hi.segment("लड़कियां", lang="hi")["canonical"].item() == "लड़क @@ियाँ"
    [row] = hi.morphemes.list("hi", search="ियां")["morpheme", "allomorphs", "gloss", "words"].rows()
    assert row == ("#ियाँ", ["ियां"], "PL", 2)
    assert set(hi.morphemes.show("ियां", lang="hi").words["word"]) == {"लड़कियां", "नदियाँ"}
    with pytest.raises(MorphgoldError, match="already, or a spelling of it"):
        hi.morphemes.merge("#ियाँ", "#ियां", lang="hi")
    hi.morphemes.retract("#ियां", lang="hi", author="asha")
    assert hi.morphemes.list("hi", search="ियां")["morpheme"].to_list() == ["#ियां"]


def test_morphemes_that_are_spelled_alike_are_told_apart(hi):
    def words(name=None, **options):
        return set(hi.morphemes.show(name, lang="hi", **options).words["word"])

    assert (words("#ता:infl"), words("#ता:deriv")) == ({"चलता"}, {"सफलता"})
    assert words("कार") == {"कार", "कारें"}
    hi.morphemes.set("पान:2", lang="hi", words="पान", gloss="betel leaf")
    assert (words(gloss="Betel"), words("पान")) == ({"पान"}, {"पान", "पानी", "पानीदार"})
    with pytest.raises(MorphgoldError, match="no morpheme"):
        words(gloss="bet")


def test_the_inventory_says_who_vouches(hi):
    hi.correct("अनुभवहीन", "अनुभव|हीन", lang="hi", author="asha")
    rows = {
        name: rest
        for name, *rest in hi.morphemes.list("hi")["morpheme", "tier", "vouched_by"].rows()
    }
    assert rows["#हीन"] == ["reviewed", ["asha"]]
    assert rows["#ों"] == ["imported", ["gold"]]
    assert rows["दूतावास"] == ["predicted", []]


def test_the_inventory_is_exported_as_text_and_kept_up_to_date(hi):
    hi.export("morphemes", lang="hi", output=(path := hi.path / "morphemes.tsv"))
    hi.morphemes.set("#ों", lang="hi", gloss="=1+1", note="two\tlines\nhere")
    assert hi.run()["state"].to_list() == ["built"]
    table = pl.read_csv(path, separator="\t", quote_char=None)
    assert table["morpheme"].to_list() == hi.morphemes.list("hi")["morpheme"].to_list()
    assert table.filter(morpheme="#ों")["gloss", "note"].row(0) == ("'=1+1", "two lines here")


def test_the_commands_show_the_effect_and_explain_mistakes(hi, cli):
    code, printed, _ = cli("morpheme", "set", "हीन", "--role", "suffix", "-l", "hi")
    assert code == 0 and "changes the analysis of 4 words" in printed and "शक्ति|हीन" in printed
    assert "#हीन is a suffix" in cli("morpheme", "show", "हीन", "-l", "hi")[1]
    assert "#हीन" in cli("morpheme", "list", "--role", "suffix", "-l", "hi")[1]
    mistakes = {
        "set नया": "say which with --role",
        "set घर --function derivational": "only an affix has a function",
        "set #ों --role root": "cannot name a morpheme of the role root",
        "set क|ख --role root": "cannot name a morpheme",
        "merge #ों घर": "is a suffix, and घर a root",
        "show #ोंं": "did you mean '#ों'",
        "retract घर": "no decision about घर",
    }
    for command, cause in mistakes.items():
        code, _, message = cli("morpheme", *command.split(), "-l", "hi")
        assert (code, cause in message) == (1, True), message
