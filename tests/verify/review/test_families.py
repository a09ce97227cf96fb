"""Review by family, through sheets."""

import openpyxl
import pytest

from morphgold import MorphgoldError
from morphgold.morphology import gold
from morphgold.morphology.analysis import Role
from morphgold.morphology.morphemes import Morpheme, read_statements
from morphgold.morphology.notation import parse
from morphgold.verify.review.families import Member, family, most_instructive_families
from tests import invented, samples
from tests.samples import standing


def statements(workspace, lang="hi"):
    rows = gold.standing(workspace._project.store.morphemes.of(lang))
    return [str(statement) for statement in read_statements(rows).values()]


def reviewed(workspace, lang="hi"):
    return set(workspace.gold(lang, min_tier="reviewed")["word"])


@pytest.fixture
def heen(without, sheet):
    return sheet(without, "hi", family="#हीन")


def test_a_family_shows_twenty_stems_split_at_its_morpheme(without, heen, sheet):
    assert len(heen.rows) == 20
    for word, row in heen.rows.items():
        assert (row["family"], row["candidate 1"].split()[0]) == ("#हीन", f"{word[:-3]}|हीन")
        assert "the suffix हीन" in row["instruction"]
    assert sheet(without, "hi", family="-हीन").rows == heen.rows
    assert without.review.status("hi").queues.rows() == [("family", 1, 0, 0)]
    assert without.review.clear("hi", queue="family") == 1
    assert without.review.status("hi").queues.rows() == [("family", 0, 0, 1)]


def test_what_each_row_of_a_family_says(without, heen):
    ticked, unticked, unknown, corrected, later = list(heen.rows)[:5]
    answers = {ticked: "1", unticked: "X", unknown: "?", corrected: corrected, later: ""}
    verdicts = heen("ana", **answers)
    assert verdicts.pop(corrected) in ("chosen", "corrected")
    assert verdicts == {ticked: "accepted", unticked: "unticked", unknown: "passed"}
    assert reviewed(without) == {ticked, corrected}
    assert standing(without, ticked, "hi") == (f"{ticked[:-3]}|हीन", "reviewed")
    assert statements(without) == [f"{unticked} lacks #हीन"]
    assert "|हीन" not in standing(without, unticked, "hi")[0]
    assert heen("ana", **answers) == {}

    heen("ana", **{ticked: "x", unticked: "1"})
    assert reviewed(without) == {unticked, corrected}
    assert statements(without) == [f"{ticked} lacks #हीन"]


def test_all_ticks_the_empty_rows_and_the_next_task_has_other_words(without, heen, sheet):
    first, second, *rest = heen.rows
    heen("ana", **{first: "x", second: "All"} | dict.fromkeys(rest, ""))
    assert reviewed(without) == {second, *rest}
    status = without.review.status("hi")
    assert status.queues.rows() == [("family", 0, 1, 0)]
    assert status.reviewers.select("decided", "unticked").rows() == [(19, 1)]
    stems = {word.removesuffix("ों") for word in sheet(without, "hi", family="#हीन").rows}
    assert len(stems) == 2
    assert stems.isdisjoint(heen.rows)


def test_a_denied_morpheme_closes_its_family(without, heen, sheet):
    first = next(iter(heen.rows))
    assert heen("ana", **{first: ("", "no-morpheme")}) == {first: "denied"}
    assert (statements(without), reviewed(without)) == (["#हीन is no suffix"], set())
    assert "#हीन" not in {row.get("family") for row in sheet(without, "hi").rows.values()}
    heen("ana", **{first: "1"})
    assert statements(without) == []


def test_an_unreadable_row_comes_back_alone(without, heen, sheet):
    garbled, *rest = heen.rows
    heen("ana", **{garbled: "zz|zz"} | dict.fromkeys(rest, "1"))
    mend = sheet(without, "hi", limit=0)
    assert list(mend.rows) == [garbled]
    assert "ana wrote “zz|zz”" in mend.rows[garbled]["instruction"]
    mend("ana", **{garbled: "1"})
    assert reviewed(without) == set(heen.rows)


def test_a_tick_against_an_untick_goes_to_an_adjudicator(without, heen, sheet):
    word = next(iter(heen.rows))
    heen("ana", **{word: "1"})
    heen("ben", **{word: "x"})
    settle = sheet(without, "hi", queue="adjudication")
    assert "whether it has #हीन" in settle.rows[word]["instruction"]
    settle("cy", **{word: word})
    assert without.review.status("hi").unsettled == []


def test_retracting_takes_statements_back_and_restores_those_they_replaced(without, heen):
    one, two, three = list(heen.rows)[:3]
    heen("ana", **{one: "x", two: "1"})
    heen("ben", **{three: "x"})
    heen("ana", **{one: "1", two: "x"})
    runs = without.review.runs("hi")
    assert runs.select("author", "words", "statements").rows() == [("ben", 0, 1), ("ana", 1, 1)]
    assert without.review.retract("hi", run=runs["run"].max()) == 2
    assert reviewed(without) == {two}
    assert statements(without) == [f"{three} lacks #हीन", f"{one} lacks #हीन"]
    assert without.review.retract("hi", reviewer="ana") == 2
    assert (reviewed(without), statements(without)) == (set(), [f"{three} lacks #हीन"])


def test_held_out_words_are_in_no_family(without, sheet, tmp_path):
    held = samples.write(tmp_path, "dev.tsv", "जलहीन\tजल @@हीन\nरसहीन\tरस @@हीन\nगुणहीन\tगुणहीन\n")
    without.ingest_lexicon(held, lang="hi", held_out=True)
    rows = sheet(without, "hi", family="#हीन").rows
    assert len(rows) == 19
    assert rows.keys().isdisjoint(["जलहीन", "रसहीन", "गुणहीन"])


def test_a_family_in_a_workbook(without, tmp_path):
    written = without.review.write_sheet("hi", output=tmp_path / "f.xlsx", family="#हीन")
    book = openpyxl.load_workbook(tmp_path / "f.xlsx")
    book["words"]["B2"], book["words"]["B3"] = 0, "all"
    book.save(tmp_path / "f.xlsx")
    without.review.read_sheet(tmp_path / "f.xlsx")
    assert reviewed(without) == set(written["word"][1:])


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ({"family": "#झझ"}, "no word of hi that may have the suffix झझ"),
        ({"family": "a b"}, "cannot name a morpheme"),
        ({"family": "#हीन", "root": "धन"}, "no other choice"),
        ({"queue": "family", "depth": "inflection"}, "at full depth"),
    ],
)
def test_an_order_for_a_family_that_cannot_be_met(without, sheet, order, cause):
    with pytest.raises(MorphgoldError, match=cause):
        sheet(without, "hi", **order)


def test_the_queues_of_words_and_of_families(workspace, sheet, tmp_path):
    entries = invented.words(80, prefixes=True)
    words = samples.write(tmp_path, "xx.txt", "".join(f"{e[0]}\n" for e in entries) * 3)
    workspace.ingest_corpus(words, lang="xx")
    truth = {word: f"{'|'.join(s)} = {'+'.join(c)}" for word, s, c in entries}

    def families(answer):
        return {row.get("family") or None for row in answer.rows.values()}

    assert families(sheet(workspace, "xx", queue="learn", limit=50)) == {None}
    workspace.review.clear("xx")
    two = families(sheet(workspace, "xx", queue="family", limit=2))
    assert len(two) == len(two - {None}) == 2
    workspace.review.clear("xx")

    first = sheet(workspace, "xx", limit=8)
    assert families(first) == {None}
    first("ana", **{word: truth[word] for word in first.rows})
    mixed = sheet(workspace, "xx", limit=30)
    assert len(mixed.rows) == 30
    assert {None} < families(mixed)
    mixed("ana", **{word: truth[word] for word in mixed.rows})
    assert reviewed(workspace, "xx") == {*first.rows, *mixed.rows}


def test_the_stems_of_inflection_only_imports_are_asked_about_once(without, sheet, tmp_path):
    rows = "word\tsegments\troot\nधनहीन\tधनहीन\tधनहीन\nधनहीनों\tधनहीन @@ों\tधनहीन\n"
    without.ingest_lexicon(samples.write(tmp_path, "g.tsv", rows), lang="hi", depth="inflection")
    answer = sheet(without, "hi", queue="learn", limit=500)
    assert "Split every morph" in answer.rows["धनहीन"]["instruction"]
    assert "धनहीनों" not in answer.rows
    answer("ana", धनहीन="धन|हीन", बलहीन="बल|हीन")
    without.review.clear("hi")
    assert (
        sheet(without, "hi", queue="learn", limit=500).rows.keys().isdisjoint(["धनहीनों", "बलहीनों"])
    )


def member(stem, likelihood, in_gold, ending=""):
    analysis = parse(f"{stem}ly{ending}", f"{stem} #ly {ending}")
    return Member(analysis, f"{stem}ly", 10, likelihood, in_gold)


def test_a_family_mixes_sure_unsure_and_missed_stems():
    kinds = {"s": (0.99, True), "u": (0.6, True), "m": (0.4, False)}
    members = [
        member(f"{kind}{letter}", *kinds[kind], ending)
        for kind in kinds
        for letter in "abcdefghijklmnopqrst"
        for ending in ("s", "")
    ]
    words = [m.analysis.word for m in family(Morpheme("ly", Role.SUFFIX), members).members]
    assert "".join(word[0] for word in words) == "s" * 5 + "u" * 5 + "m" * 10
    assert all(word.endswith("ly") for word in words)


def test_a_doubtful_family_comes_first_unless_it_has_been_asked_about():
    sure, doubtful = Morpheme("a", Role.SUFFIX), Morpheme("b", Role.SUFFIX)
    members = {
        morpheme: [member(f"{morpheme.form}{letter}", likelihood, True) for letter in "abcdefg"]
        for morpheme, likelihood in ((sure, 0.8), (doubtful, 0.6))
    }
    assert [f.morpheme for f in most_instructive_families(members, {})] == [doubtful, sure]
    assert next(most_instructive_families(members, {"#b": 60})).morpheme == sure


def test_retracting_a_person_takes_back_what_they_set_of_a_morpheme(without):
    without.morphemes.set("#हीन", lang="hi", gloss="without", author="ana")
    assert len(statements(without)) == 1
    assert without.review.retract("hi", reviewer="ana") == 0
    assert statements(without) == []


def test_a_family_leaves_out_a_word_that_is_built_on_another_member():
    splits = {"unkind": "un# kind", "unkindness": "un# kind #ness", "unfairly": "un# fair #ly"}
    members = [Member(parse(word, text), word, 10, 0.5, True) for word, text in splits.items()]
    shown = family(Morpheme("un", Role.PREFIX), members).members
    assert {member.stem for member in shown} == {"unkind", "unfairly"}
