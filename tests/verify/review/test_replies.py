import pytest

from morphgold.morphology.notation import display, parse
from morphgold.morphology.pack import shipped_pack
from morphgold.verify.review import page
from morphgold.verify.review.replies import Reply, read_reply
from morphgold.verify.review.tasks import Task, dump_analyses

FIRST = "batt|ing = bat + ing"
CANDIDATES = dump_analyses(parse("batting", text) for text in ("bat #ing", "batting", "bat #ting"))


def read(queue="learn", **given):
    task = Task(word="batting", queue=queue, depth="full", candidates=CANDIDATES)
    reply = Reply(key=task.key, reviewer="ana", origin="", time=0, **given)
    verdict, decision, reason = read_reply(task, reply, shipped_pack("en"))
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
        ({"picks": (1,), "text": FIRST, "flag": "name"}, "flagged", "name"),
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
    assert read("adjudication", picks=(1,)) == ("chosen", f"{FIRST}; valid")


def test_results_of_any_shape_are_read():
    odd = [7, {"from_name": "other"}, {"from_name": "pick", "value": None}]
    fix = {"from_name": "fix", "value": {"text": "bat + ing"}}
    annotation = {"result": [*odd, fix], "updated_at": "2026-01-01T00:00:00Z"}
    reply = page.to_reply(annotation, "k", "", "ana")
    assert (reply.picks, reply.text) == ((), "bat + ing")
