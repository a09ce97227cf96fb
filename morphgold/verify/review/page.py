"""The page in Label Studio: its layout, what goes into it, and what comes back."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from morphgold.verify.review.cards import Card
from morphgold.verify.review.replies import FLAGS, SEVERAL, Reply

MODEL_VERSION = "morphgold"
"""A prediction is preselected only if it has the project's."""

Json = Mapping[str, Any]

_FLAG_KEYS = "67890"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
NOTATION = (
    "To correct, type the morphs: batt|ing, bat + ing, or batt|ing = bat + ing. "
    "A candidate's root is its first morph, unless it names another."
)


def _literal(text: str) -> str:
    """Label Studio takes `$` for the start of a variable, and has no way to escape it."""
    return _NOT_XML.sub(" ", text).replace("$", "\uff04")


def layout(marker: str, guidelines: str, *, preselected: bool) -> str:
    """The marker tells whose project it is, whatever its title becomes."""
    flags = "".join(
        f'<Choice value="{label}" alias="{flag}" hotkey="{key}"/>'
        for (flag, label), key in zip(FLAGS.items(), _FLAG_KEYS, strict=True)
    )
    rules = "".join(
        f'<Text name="rule{n}" value={quoteattr(_literal(rule))}/>'
        for n, rule in enumerate(filter(str.strip, [*guidelines.splitlines(), NOTATION]))
    )
    template = Path(__file__).with_name("page.xml").read_text(encoding="utf-8")
    return template.format(marker=marker, flags=flags, guidelines=rules, first=1 + preselected)


def to_task(card: Card) -> Json:
    task = card.task
    data = {
        "key": task.key,
        "word": task.word,
        "instruction": task.instruction,
        "candidates": [
            {"value": _literal(choice), "hotkey": str(n), "alias": f"c{n}"}
            for n, choice in enumerate(card.choices, 1)
        ],
        "proposal": task.proposal or "",
        "examples": "\n".join(card.examples) or "–",
        "relatives": " · ".join(card.relatives) or "–",
    }
    first = {
        "from_name": "pick",
        "to_name": "word",
        "type": "choices",
        "value": {"choices": ["c1"]},
    }
    prediction = {"model_version": MODEL_VERSION, "result": [first]}
    return {"data": data, "predictions": [prediction] if task.proposal else []}


def to_reply(annotation: Json, key: str, origin: str, reviewer: str, preselected: bool) -> Reply:
    """The server stores results of any shape, so nothing about them is taken for granted."""

    def values(control: str, field: str) -> list[str]:
        given = []
        for result in annotation.get("result") or ():
            if isinstance(result, dict) and result.get("from_name") == control:
                value = result["value"].get(field) if isinstance(result.get("value"), dict) else ()
                given += value if isinstance(value, list) else [value] if value else []
        return list(map(str, given))

    picks = tuple(int(c[1]) if re.fullmatch(r"c[1-9]", c) else 0 for c in values("pick", "choices"))
    text, flag = "; ".join(values("fix", "text")), ", ".join(values("flag", "choices"))
    picked = picks not in ((), (1,) if preselected else ())
    if values("box", "text") and picked and flag != SEVERAL:
        text = ""  # The page hides the box once a candidate is picked.
    return Reply(
        key=key,
        reviewer=reviewer,
        origin=origin,
        time=datetime.fromisoformat(annotation["updated_at"]).timestamp(),
        picks=picks,
        text=text,
        flag=flag,
        note=" ".join(values("note", "text")),
        skipped=bool(annotation.get("was_cancelled")),
        seconds=annotation.get("lead_time"),
    )
