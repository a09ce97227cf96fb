import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold.morphology.analysis import Depth
from morphgold.morphology.notation import display, parse
from morphgold.morphology.pack import Pack
from morphgold.verify.llm.answers import Unusable, read_answers
from morphgold.verify.llm.prompt import Question
from tests.llm import correct


def judge(word, answer):
    text = json.dumps({"answers": [{"id": 1, "word": word} | answer]})
    [result] = read_answers(text, [Question(word, (parse(word, word),))], Depth.FULL, Pack())
    return (
        str(result) if isinstance(result, Unusable) else result.status or display(result.analysis)
    )


@pytest.mark.parametrize(
    ("word", "answer", "expected"),
    [
        ("नारे", correct("नार नारा root", "े े ending"), "नार|े = नारा + े"),
        ("लड\u093cके", correct("ल\u095cक ल\u095cका root", "े े ending"), "लड\u093cक|े = लड\u093cका + े"),
        ("લખ્યો", correct("લખ લખવું root", "્યો ્યો ending"), "લખ|્યો = લખવું + ્યો"),
        ("batting", correct("batt bat root", "ing ing ending"), "batt|ing = bat + ing"),
        ("नारे", {"verdict": "confirm", "candidate": 1}, "नारे"),
        ("नारे", {"verdict": "foreign"}, "foreign"),
        (
            "नारे",
            {"verdict": "confirm", "candidate": 2},
            "it confirms a candidate that does not exist",
        ),
        (
            "नारे",
            {"verdict": "confirm", "candidate": True},
            "it confirms a candidate that does not exist",
        ),
        ("नारे", correct("नारा नारा root", "े े ending"), "the morphs do not spell the word"),
        ("दर्\u200dया", correct("दर्या दरी root"), "the morphs do not spell the word"),
        ("नारे", correct("नार nārā root", "े े ending"), "the root is not in the word's script"),
        ("नारे", correct("नार નારો root", "े े ending"), "the root is not in the word's script"),
        ("नारे", correct("नार नार\0 root", "े े ending"), "the root is not in the word's script"),
        ("नारे", correct("नार किताब root", "े े ending"), "the root is implausible for the word"),
        (
            "batting",
            correct("batt bucket root", "ing ing ending"),
            "the root is implausible for the word",
        ),
        ("batting", correct("batting b root"), "the root is implausible for the word"),
        (
            "नारे",
            correct("नार नार ending", "े े root"),
            "the morphs are in an impossible order, or have no root",
        ),
        ("नारे", {"verdict": "replace"}, "the answer is malformed"),
        ("नारे", {"verdict": "unsure"}, "the LLM was unsure"),
    ],
)
def test_an_answer_is_checked(word, answer, expected):
    assert judge(word, answer) == expected


ATOMS = st.sampled_from(
    [None, 1, "1", "bats", "bat", "s", "", " ", "root", "ending", "confirm", "replace", "\ud800"]
)
FIELDS = st.sampled_from(["candidate", "morphs", "surface", "canonical", "kind", "verdict", "id"])
JSON = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner)
)
MORPHS = st.lists(st.fixed_dictionaries(dict.fromkeys(("surface", "canonical", "kind"), ATOMS)))


@given(
    st.dictionaries(FIELDS, JSON)
    | st.fixed_dictionaries({"verdict": st.just("replace"), "morphs": MORPHS})
)
def test_no_json_crashes_the_reader(answer):
    assert judge("bats", answer).encode()
