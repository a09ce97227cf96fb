"""The page in Label Studio for a word: its layout, what goes into it, and what comes back."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from morphgold.verify.review.cards import Card
from morphgold.verify.review.replies import FLAGS, SEVERAL, Reply
from morphgold.verify.review.tasks import Task

MODEL_VERSION = "morphgold"
"""A prediction is preselected only if it has the project's."""

Json = Mapping[str, Any]

_CANDIDATE_KEYS = "12345qwe"
_FLAG_KEYS = "67890"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
NOTATION = (
    "To correct, type the morphs: batt|ing, bat + ing, or batt|ing = bat + ing. "
    "Where no root is named, it is the first morph."
)


def literal(text: str) -> str:
    """Label Studio takes `$` for the start of a variable, and has no way to escape it."""
    return _NOT_XML.sub(" ", text).replace("$", "\uff04")


def filled(template: str, marker: str, guidelines: str, **parts: object) -> str:
    """The marker tells whose project it is, whatever its title becomes."""
    rules = "".join(
        f'<Text name="rule{n}" value={quoteattr(literal(rule))}/>'
        for n, rule in enumerate(filter(str.strip, [*guidelines.splitlines(), NOTATION]))
    )
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    return text.format(marker=marker, guidelines=rules, **parts)


def layout(marker: str, guidelines: str, *, preselected: bool) -> str:
    flags = "".join(
        f'<Choice value="{label}" alias="{flag}" hotkey="{key}"/>'
        for (flag, label), key in zip(FLAGS.items(), _FLAG_KEYS, strict=True)
    )
    return filled("page.xml", marker, guidelines, flags=flags, first=1 + preselected)


def prediction(choices: Mapping[str, str]) -> Json:
    """What each control has selected when the page opens."""
    result = [
        {"from_name": control, "to_name": "word", "type": "choices", "value": {"choices": [alias]}}
        for control, alias in choices.items()
    ]
    return {"model_version": MODEL_VERSION, "result": result}


def to_task(card: Card) -> Json:
    task = card.task
    data = {
        "key": task.key,
        "word": task.word,
        "instruction": task.instruction,
        "candidates": [
            {"value": literal(choice), "hotkey": _CANDIDATE_KEYS[n - 1], "alias": f"c{n}"}
            for n, choice in enumerate(card.choices, 1)
        ],
        "proposal": task.proposal or "",
        "examples": "\n".join(card.examples) or "–",
        "relatives": " · ".join(card.relatives) or "–",
    }
    return {"data": data, "predictions": [prediction({"pick": "c1"})] if task.proposal else []}


def values(annotation: Json, control: str, field: str) -> list[str]:
    """The server stores results of any shape, so nothing about them is taken for granted."""
    given = []
    for result in annotation.get("result") or ():
        if isinstance(result, dict) and result.get("from_name") == control:
            value = result["value"].get(field) if isinstance(result.get("value"), dict) else ()
            given += value if isinstance(value, list) else [value] if value else []
    return list(map(str, given))


def blank_reply(annotation: Json, key: str, origin: str, reviewer: str) -> Reply:
    """What an annotation says on any page."""
    return Reply(
        key=key,
        reviewer=reviewer,
        origin=origin,
        time=datetime.fromisoformat(annotation["updated_at"]).timestamp(),
        note=" ".join(values(annotation, "note", "text")),
        skipped=bool(annotation.get("was_cancelled")),
        seconds=annotation.get("lead_time"),
    )


def to_reply(annotation: Json, task: Task, blank: Reply) -> Reply:
    aliases = values(annotation, "pick", "choices")
    picks = tuple(int(alias[1]) if re.fullmatch(r"c[1-9]", alias) else 0 for alias in aliases)
    text = "; ".join(values(annotation, "fix", "text"))
    flag = ", ".join(values(annotation, "flag", "choices"))
    picked = picks not in ((), (1,) if task.proposal else ())
    if values(annotation, "box", "text") and picked and flag != SEVERAL:
        text = ""  # The page hides the box once a candidate is picked.
    return replace(blank, picks=picks, text=text, flag=flag)
