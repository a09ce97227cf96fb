import pytest

from morphgold.morphology.analysis import Depth
from morphgold.morphology.decisions import same
from morphgold.morphology.notation import display, parse
from morphgold.verify.review import page
from morphgold.verify.review.replies import Reply, read_reply
from morphgold.verify.review.tasks import Task, dump_analyses
from morphgold.verify.review.typed import read_typed, with_root

FIRST = "batt|ing = bat + ing"
CANDIDATES = dump_analyses(parse("batting", text) for text in ("bat #ing", "batting", "bat #ting"))


def read(queue="learn", **given):
    task = Task(word="batting", queue=queue, depth="full", candidates=CANDIDATES)
    reply = Reply(key=task.key, reviewer="ana", origin="", time=0, **given)
    verdict, decision, reason, _ = read_reply(task, reply)
    said = decision and "; ".join([*map(display, decision.analyses), decision.status])
    return verdict, said or reason


@pytest.mark.parametrize(
    ("given", "verdict", "said"),
    [
        ({"picks": (1,), "text": FIRST}, "accepted", f"{FIRST}; valid"),
        ({"text": FIRST}, "accepted", f"{FIRST}; valid"),
        ({"picks": (1,), "text": " bat+ing "}, "accepted", f"{FIRST}; valid"),
        ({"picks": (2,), "text": FIRST}, "chosen", "batting; valid"),
        ({"picks": (3,), "text": "bat|ting"}, "chosen", "bat|ting; valid"),
        ({"picks": (1,), "text": "batt।ing"}, "corrected", "batt|ing; valid"),
        ({"picks": (1,), "text": "= bat"}, "corrected", "? (root bat); valid"),
        ({"picks": (2,), "text": "b|at", "flag": "foreign"}, "flagged", "foreign"),
        ({"picks": (1,), "text": FIRST, "flag": "name"}, "flagged", f"{FIRST}; name"),
        ({"picks": (1,), "flag": "name"}, "flagged", f"{FIRST}; name"),
        ({"flag": "name"}, "flagged", "name"),
        ({"picks": (2,), "text": FIRST, "flag": "name"}, "flagged", "batting; name"),
        ({"picks": (2,), "text": FIRST, "flag": "several"}, "chosen", f"batting; {FIRST}; valid"),
        ({"picks": (1,), "text": FIRST, "flag": "several"}, "ambiguous", f"{FIRST}; valid"),
        ({"picks": (2,), "flag": "unsure"}, "unsure", None),
        ({"picks": (1,), "flag": "foreign", "skipped": True}, "skipped", None),
    ],
)
def test_what_a_reply_says(given, verdict, said):
    assert read(**given) == (verdict, said)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"picks": (2,), "text": "batt|ing"}, "something else was typed"),
        ({"picks": (1,), "text": "bat|ing"}, "does not spell"),
        ({"picks": (4,)}, "no candidate 4"),
        ({"flag": "odd"}, "not one of the flags"),
        ({"text": "x" * 10_000}, "characters"),
        ({}, "nothing was typed"),
    ],
)
def test_an_unreadable_reply_has_a_reason(given, reason):
    verdict, said = read(**given)
    assert verdict == "unreadable"
    assert reason in said


def test_an_adjudicator_has_to_choose():
    assert read("adjudication")[0] == "unreadable"
    assert read("adjudication", flag="name")[0] == "unreadable"
    assert read("adjudication", picks=(2,), flag="name") == ("flagged", "batting; name")
    assert read("adjudication", picks=(1,)) == ("chosen", f"{FIRST}; valid")


def test_results_of_any_shape_are_read():
    odd = [7, {"from_name": "other"}, {"from_name": "pick", "value": None}]
    fix = {"from_name": "fix", "value": {"text": "bat + ing"}}
    annotation = {"result": [*odd, fix], "updated_at": "2026-01-01T00:00:00Z"}
    task = Task(word="batting", queue="learn", depth="full", candidates=CANDIDATES)
    reply = page.to_reply(annotation, task, page.blank_reply(annotation, task.key, "", "ana"))
    assert (reply.picks, reply.text) == ((), "bat + ing")


@pytest.mark.parametrize(
    ("word", "text", "depth", "roles", "canonical", "roots"),
    [
        ("व्यापारी", "व्या|पार|ी", "full", "uuu", None, ()),
        ("व्यापारी", "व्या पार ी", "full", "uuu", None, ()),
        ("व्यापारी", "व्यापार + ई", "full", "uu", ("व्यापार", "ई"), ()),
        ("व्यापारी", "व्यापार #ी", "full", "rs", ("व्यापार", "ी"), ("व्यापार",)),
        ("लड़कों", "लड़क|ों", "inflection", "rs", None, ()),
        ("लड़कों", "लड़क|ों = लड़का", "full", "rs", ("लड़का", "ों"), ("लड़का",)),
        ("पानी", "पानी", "full", "r", ("पानी",), ("पानी",)),
    ],
)
def test_nothing_is_guessed_for_a_correction(word, text, depth, roles, canonical, roots):
    (typed,) = read_typed(word, text, Depth(depth), ())
    assert "".join(morph.role[0] for morph in typed.morphs) == roles
    assert (typed.canonical, typed.roots) == (canonical, roots)


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("text", ["लड़क|ों", "लड़क ों", "लड़का + ओं", "लड़का + ों", "लड़क|ों = लड़का"])
def test_typing_a_split_agrees_with_picking_it(text, depth):
    candidate = parse("लड़कों", "लड़क|ों = लड़का", depth)
    (typed,) = read_typed("लड़कों", text, depth, [candidate])
    assert same(typed, candidate)


def test_a_candidate_can_be_copied_with_its_root():
    candidate = parse("unkind", "un# kind")
    assert with_root(candidate) == "un|kind  (root kind)"
    assert read_typed("unkind", with_root(candidate), Depth.FULL, [candidate]) == (candidate,)
