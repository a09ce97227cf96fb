"""Reading what a reviewer did with a task."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from morphgold.morphology.analysis import Analysis, AnalysisError, Depth, Status
from morphgold.morphology.decisions import Decision
from morphgold.morphology.depth import with_roles
from morphgold.morphology.notation import display, parse_several
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import MAX_WORD_LENGTH, nfc
from morphgold.verify.review.tasks import Task

SEVERAL, UNSURE = "several", "unsure"
FLAGS = {
    SEVERAL: "more than one is right",
    Status.NOT_A_WORD.value: "not a word",
    Status.FOREIGN.value: "foreign",
    Status.NAME.value: "name",
    UNSURE: "unsure",
}

_LONGEST_TEXT = 20 * MAX_WORD_LENGTH


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    CHOSEN = "chosen"
    CORRECTED = "corrected"
    FLAGGED = "flagged"
    AMBIGUOUS = "ambiguous"
    """Said to have several analyses, of which only one was given."""
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    SKIPPED = "skipped"
    DELETED = "deleted"


@dataclass(frozen=True, kw_only=True)
class Reply:
    """An annotation or a row of a sheet, as it came."""

    key: str
    reviewer: str
    origin: str
    time: float
    picks: tuple[int, ...] = ()
    """Candidates, counted from 1."""
    text: str = ""
    flag: str = ""
    note: str = ""
    skipped: bool = False
    deleted: bool = False
    seconds: float | None = None

    @property
    def given(self) -> str:
        """Two replies say the same if this is the same."""
        names = ("picks", "text", "flag", "note", "skipped", "deleted")
        said = {name: getattr(self, name) for name in names if getattr(self, name)}
        return json.dumps(said, ensure_ascii=False)


class Reading(NamedTuple):
    verdict: Verdict
    decision: Decision | None = None
    reason: str | None = None


def read_reply(task: Task, reply: Reply, pack: Pack) -> Reading:
    """A skip outranks a flag, a flag changed text, and changed text the picked candidate."""
    if reply.deleted or reply.skipped:
        return Reading(Verdict.DELETED if reply.deleted else Verdict.SKIPPED)
    if reply.flag == UNSURE:
        return Reading(Verdict.UNSURE)
    if reply.flag in (Status.NOT_A_WORD, Status.FOREIGN):
        return Reading(Verdict.FLAGGED, Decision(task.word, (), Status(reply.flag)))
    try:
        if reply.flag and reply.flag not in FLAGS:
            raise AnalysisError(f"{reply.flag!r} is not one of the flags {', '.join(FLAGS)}")
        analyses = _analyses(task, reply, pack)
        if reply.flag == Status.NAME:
            return Reading(Verdict.FLAGGED, Decision(task.word, analyses, Status.NAME))
        if not analyses and (task.proposal is None or not (reply.picks or reply.text.strip())):
            raise AnalysisError("no candidate was picked, and nothing was typed")
    except AnalysisError as error:
        return Reading(Verdict.UNREADABLE, reason=str(error))

    decision = Decision(task.word, analyses or task.analyses[:1])
    if reply.flag == SEVERAL and len(decision.analyses) == 1:
        return Reading(Verdict.AMBIGUOUS, decision)
    if task.proposal is not None and decision.analyses == task.analyses[:1]:
        return Reading(Verdict.ACCEPTED, decision)
    offered = set(decision.analyses) <= set(task.analyses)
    return Reading(Verdict.CHOSEN if offered else Verdict.CORRECTED, decision)


def _analyses(task: Task, reply: Reply, pack: Pack) -> tuple[Analysis, ...]:
    """Those that the reviewer chose or typed. None, if they left the page as it was."""
    if wrong := [n for n in reply.picks if not 1 <= n <= len(task.analyses)]:
        raise AnalysisError(f"there is no candidate {wrong[0]}")
    picked = tuple(task.analyses[n - 1] for n in reply.picks)
    typed = _typed(task, reply.text, pack)
    # The page submits the proposal as its text and as its pick, unless they are changed.
    untouched = task.analyses[:1] if task.proposal else ()
    if reply.flag == SEVERAL:
        return tuple(dict.fromkeys(picked + typed))
    picked, typed = (() if given == untouched else given for given in (picked, typed))
    if picked and typed and not set(picked) <= set(typed):
        raise AnalysisError(
            f"candidate {reply.picks[0]} was picked, and something else was typed; "
            "give one, or flag that more than one is right"
        )
    return typed or picked


def _typed(task: Task, text: str, pack: Pack) -> tuple[Analysis, ...]:
    """What spells a candidate is that candidate, with the roles that the short form leaves out."""
    if len(text) > _LONGEST_TEXT:
        raise AnalysisError(f"the correction has over {_LONGEST_TEXT:,} characters")
    shown = {display(analysis): analysis for analysis in task.analyses}
    if nfc(text.strip()) in shown:
        return (shown[nfc(text.strip())],)
    text = "".join(c if c.isprintable() or c in "\n\u200c\u200d" else " " for c in text)
    tagged = ":" in text or "#" in text
    parsed = (with_roles(a, pack) for a in parse_several(task.word, text, Depth(task.depth)))
    return tuple(a if tagged else shown.get(display(a), a) for a in parsed)
