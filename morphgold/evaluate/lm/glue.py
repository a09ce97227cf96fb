"""GLUE without training: each label is a word that may follow a prompt, and the likeliest wins."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphgold.errors import InputError
from morphgold.evaluate.lm import data
from morphgold.evaluate.lm.scoring import LanguageModel
from morphgold.evaluate.statistics import Score, ratio_score
from morphgold.ingest.streams import Stream

Example = tuple[Sequence[str], int]


class GlueTask(NamedTuple):
    folder: str
    """A pattern for its name in GLUE's own archive."""
    fields: tuple[str, ...]
    """The Hub's names, then those in the archive."""
    templates: dict[str, str]
    """Each prompt, with the words for the labels in the Hub's order."""
    labels: tuple[str, ...] = ("0", "1")


_FOLLOWS = ("entailment", "not_entailment")
_PAIR = ("sentence1|#1 string", "sentence2|#2 string")

TASKS = {
    "cola": GlueTask(
        "cola",
        ("sentence",),
        {
            '"{0}"\nIs this a correct English sentence? Answer:': "no yes",
            'The grammar of the sentence "{0}" is': "wrong right",
            "{0}\nAn editor would say that this sentence is": "bad good",
        },
    ),
    "sst2": GlueTask(
        "sst*2",
        ("sentence",),
        {
            "Review: {0}\nThe sentiment of this review is": "negative positive",
            "{0} All in all, the film was": "bad good",
            'A critic wrote: "{0}"\nDid the critic like it? Answer:': "no yes",
        },
    ),
    "mrpc": GlueTask(
        "mrpc",
        _PAIR,
        {
            "{0}\n{1}\nDo these two sentences say the same? Answer:": "no yes",
            '"{0}" means that "{1}" This is': "false true",
            "First report: {0}\nSecond report: {1}\nThe two reports are": "different similar",
        },
    ),
    "qqp": GlueTask(
        "qqp",
        ("question1", "question2"),
        {
            "{0}\n{1}\nDo these two questions ask the same? Answer:": "no yes",
            'Whoever asks "{0}" wants to know "{1}" This is': "false true",
            "First question: {0}\nSecond question: {1}\nThe two questions are": "different similar",
        },
    ),
    "mnli": GlueTask(
        "mnli",
        ("premise|sentence1", "hypothesis|sentence2"),
        {
            '{0}\nDoes it follow that "{1}"? Answer:': "yes maybe no",
            '{0}\nSo the claim "{1}" is': "true possible false",
            'If "{0}" is true, then "{1}" is': "always sometimes never",
        },
        ("entailment", "neutral", "contradiction"),
    ),
    "qnli": GlueTask(
        "qnli",
        ("question", "sentence"),
        {
            '{1}\nDoes that answer the question "{0}"? Answer:': "yes no",
            "Question: {0}\nReply: {1}\nThis reply is": "right wrong",
            'The text "{1}" tells us "{0}" This is': "true false",
        },
        _FOLLOWS,
    ),
    "rte": GlueTask(
        "rte",
        _PAIR,
        {
            '{0}\nDoes it follow that "{1}"? Answer:': "yes no",
            '{0}\nSo the claim "{1}" is': "true false",
            "{0}\nSomeone concludes: {1}\nThey are": "right wrong",
        },
        _FOLLOWS,
    ),
    "wnli": GlueTask(
        "wnli",
        _PAIR,
        {
            '{0}\nDoes it follow that "{1}"? Answer:': "no yes",
            '{0}\nSo the claim "{1}" is': "false true",
            "{0}\nSomeone concludes: {1}\nThey are": "wrong right",
        },
    ),
}


def examples(name: str, folder: Path | None) -> list[Example]:
    task = TASKS[name]
    if folder is None:
        stream = Stream(
            "nyu-mll/glue", name, "validation_matched" if name == "mnli" else "validation"
        )
        rows = data.from_hub(
            stream, name, *(field.partition("|")[0] for field in task.fields), "label"
        )
        return [(texts, label) for *texts, label in rows]
    path = data.find(
        folder, *(f"{task.folder}/{file}" for file in ("dev.*", "dev_matched.*", "*.json*"))
    )
    header = (
        ("source", "label", "mark", "sentence")
        if name == "cola" and ".tsv" in path.suffixes
        else None
    )
    fields = (f"{field}|text_{letter}" for field, letter in zip(task.fields, "ab", strict=False))
    rows = data.records(path, *fields, "gold_label|label|quality|is_duplicate", header=header)
    numbers = {spelling: n for n, label in enumerate(task.labels) for spelling in (label, str(n))}
    if odd := {str(row[-1]).strip() for row in rows} - numbers.keys():
        raise InputError(
            path, None, f"has the label {min(odd)!r}, which is not one of {', '.join(task.labels)}"
        )
    return [(texts, numbers[str(label).strip()]) for *texts, label in rows]


def zero_shot(model: LanguageModel, name: str, rows: Sequence[Example]) -> Iterator[Score]:
    """Each template's accuracy and their mean, beside that of always giving the commonest label."""
    truth, right = np.array([label for _, label in rows]), []
    for number, (template, words) in enumerate(TASKS[name].templates.items(), 1):
        prompts = (template.format(*(text.strip() for text in texts)) for texts, _ in rows)
        judged = model.continuations(
            [(prompt, f" {word}") for prompt in prompts for word in words.split()]
        )
        chances = np.array([sum(word.log_probabilities) for word in judged]).reshape(len(rows), -1)
        right.append(chances.argmax(1) == truth)
        yield ratio_score(f"{name}_template_{number}", [(hit, 1) for hit in right[-1]])
    yield ratio_score(f"{name}_accuracy", [(share, 1) for share in np.mean(right, 0)])
    yield Score(f"{name}_majority", max(Counter(truth).values()) / len(truth))
