from collections import Counter
from datetime import timedelta

import pytest

from morphgold import MorphgoldError
from morphgold.pipeline.llm import verification
from morphgold.verify.llm import batch
from morphgold.verify.llm.gemini import Gemini
from tests.verify.llm.conftest import verified


@pytest.fixture(autouse=True)
def _quick_polling(monkeypatch):
    monkeypatch.setattr(verification, "POLL_SECONDS", 0)


def times_asked(llm):
    return set(Counter(word for words in llm.asked for word in words).values())


def test_a_later_call_collects_what_an_earlier_one_submitted(workspace, llm, cli, due):
    llm.jobs_end = False
    assert "in a batch job" in cli("verify", "--lang", "xx", "--batch")[1]
    assert workspace.llm.verify("xx", batch=True).submitted == len(due)
    assert workspace.llm.verify("xx").verified == 0
    llm.jobs_end = True
    result = workspace.llm.verify("xx", batch=True)
    assert (verified(workspace), len(llm.jobs), times_asked(llm)) == (due, 1, {1})
    assert result.cost == pytest.approx(llm.cost() / 2)


def test_waves_retry_in_smaller_groups(workspace, llm, due):
    llm.faults(None, "truncated", "overloaded", "bad root")
    workspace.llm.verify("xx", batch=True, wait=True, wave_tokens=12_000)
    assert verified(workspace) == due and len(llm.jobs) > 1
    word = next(word for word in llm.asked[0] if word in due)
    assert [len(words) <= 5 for words in llm.asked if word in words] == [False, True]


def test_a_job_whose_creation_was_never_confirmed_is_found_and_not_repeated(workspace, llm, due):
    llm.faults("dropped")
    with pytest.raises(MorphgoldError, match="run the same command again"):
        workspace.llm.verify("xx", batch=True)
    workspace.llm.verify("xx", batch=True)
    assert (verified(workspace), len(llm.jobs)) == (due, 1)


def test_a_job_that_was_recorded_but_never_created_frees_its_words(
    workspace, llm, due, monkeypatch
):
    with monkeypatch.context() as crashing, pytest.raises(SystemExit):
        crashing.setattr(Gemini, "submit", lambda *_: exit())
        workspace.llm.verify("xx", batch=True)
    assert workspace.llm.verify("xx", batch=True).submitted == len(due) and llm.jobs == []
    monkeypatch.setattr(batch, "GRACE", timedelta(0))
    workspace.llm.verify("xx", batch=True, wait=True)
    assert (verified(workspace), times_asked(llm)) == (due, {1})


def test_a_refused_job_costs_nothing(workspace, llm):
    llm.faults("daily")
    with pytest.raises(MorphgoldError, match="daily quota"):
        workspace.llm.verify("xx", batch=True)
    assert workspace.llm.evaluate("xx")["cost"].item() == 0
    assert workspace.llm.verify("xx", batch=True, wait=True, limit=30).verified == 30


def test_the_budget_holds_across_waves(workspace, llm, due):
    llm.thinks_hard = True
    result = workspace.llm.verify("xx", batch=True, wait=True, budget=0.03, wave_tokens=6000)
    assert 0.02 < llm.cost() / 2 <= 0.03 and 0 < result.verified < len(due)
