import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise

import pytest

from morphgold import MorphgoldError, Workspace
from tests.llm import ANSWER_FAULTS, KEY, confirm, correct
from tests.samples import HINDI, write
from tests.verify.llm.conftest import ATTACK, LABELLED, OTHERS, verified

WITH_GOLD = {entry[0] for entry in LABELLED}


def asked(llm):
    return Counter(word for words in llm.asked for word in words)


def test_every_word_is_verified_once_and_never_paid_for_again(workspace, llm, due):
    result = workspace.llm.verify("xx")
    assert verified(workspace) == due and result.verified == len(due)
    assert set(asked(llm).values()) == {1}
    assert result.cost == pytest.approx(llm.cost())
    requests = len(llm.asked)
    assert workspace.llm.verify("xx").verified == 0 and len(llm.asked) == requests
    row = workspace.show(due[-1], lang="xx").evidence.row(0, named=True)
    assert row["author"] == "gemini-3.5-flash-lite" and row["seen"]
    assert due[-1] in workspace._project.store.llm.reply(int(row["origin"].split()[1]))
    assert workspace.status()["reason"].to_list()[-1] == "the gold changed"
    assert workspace.llm.retract("xx") == len(due)
    assert "llm_verified" not in workspace.gold("xx")["tier"]


def test_the_prompt_leads_with_guidelines_and_holds_the_corpus_as_data(workspace, llm):
    workspace.llm.verify("xx", words_per_request=400)
    body = llm.bodies[0]
    assert body["systemInstruction"]["parts"][0]["text"].startswith("Guidelines:\nRoots end in")
    assert "answers" in body["generationConfig"]["responseJsonSchema"]["properties"]
    entries = {e["word"]: e for e in json.loads(body["contents"][0]["parts"][0]["text"])["words"]}
    assert ATTACK[:20] in entries[OTHERS[0][0]]["example"]
    checks = entries.keys() & WITH_GOLD
    assert checks and {key for word in checks for key in entries[word]} == {
        "id",
        "word",
        "candidates",
        "similar",
    }
    shown = {
        "".join(m.split(":")[0].split(">")[0] for m in s.split())
        for e in entries.values()
        for s in e["similar"]
    }
    assert shown <= WITH_GOLD - checks


def test_unsure_and_frequent_words_come_first(workspace):
    predicted = workspace.gold("xx").filter(tier="predicted")
    gain = (1.001 - predicted["confidence"]) * (predicted["count"] + 1).log1p()
    best = predicted.sort(gain, "word", descending=[True, False])["word"].head(5)
    assert workspace.llm.verify("xx", unsure_below=0.0).verified == 0
    workspace.llm.verify("xx", limit=5, unsure_below=0.0, everything=True)
    assert verified(workspace) == sorted(best)


def test_corrections_and_rejections_reach_the_gold_and_firm_ones_the_queue(workspace, llm):
    sure = workspace.segment([entry[0] for entry in OTHERS], lang="xx", depth="inflection")
    word, junk = sure.filter(sure["segments"].str.contains("@@")).sort("confidence")["word"].tail(2)
    answers = {word: correct(f"{word} {word[:-1]} root"), junk: {"verdict": "not-a-word"}}
    llm.answer = lambda entry: answers.get(entry["word"]) or confirm(entry)
    assert workspace.llm.verify("xx").disputed == 2
    assert workspace.segment(word, lang="xx").select("root", "tier").row(0) == (
        word[:-1],
        "llm_verified",
    )
    assert junk not in workspace.gold("xx")["word"]
    assert set(workspace.llm.queue("xx")["word"]) == {word, junk}
    workspace.correct(junk, junk, lang="xx")
    assert workspace.llm.queue("xx")["word"].to_list() == [word]
    assert junk in workspace.gold("xx")["word"]


FAULTS = [
    *ANSWER_FAULTS,
    "prose",
    "truncated",
    "unsafe",
    "blocked",
    "overloaded",
    "dropped",
    "garbled",
    "hang",
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_lets_nothing_wrong_in_and_is_retried(workspace, llm, fault):
    llm.faults(fault)
    result = workspace.llm.verify(
        "xx", limit=12, check_share=0, timeout=0.5 if fault == "hang" else 60
    )
    assert (result.verified, len(verified(workspace)), len(result.faults)) == (12, 12, 1)
    assert asked(llm)[llm.asked[0][0]] == 2
    assert workspace.gold("xx").filter(tier="llm_verified").height == 12


def test_a_word_that_blocks_its_request_is_cornered_and_left_open(workspace, llm, due):
    llm.fault = lambda words: "blocked" if due[7] in words else None
    assert workspace.llm.verify("xx").open == 1
    assert verified(workspace) == due[:7] + due[8:]
    assert [len(words) for words in llm.asked if due[7] in words][-1] == 1
    assert workspace.llm.queue("xx").rows()[0][:3] == (due[7], "open", "the request was blocked")
    assert workspace.llm.verify("xx").verified == 0
    llm.faults()
    assert workspace.llm.verify("xx", retry_open=True).verified == 1


def test_the_servers_delay_and_the_rate_limit_are_honoured(workspace, llm):
    llm.faults("slow down")
    workspace.llm.verify("xx", limit=60, requests_per_minute=300)
    gaps = [later - earlier for earlier, later in pairwise(llm.times)]
    assert gaps[0] >= 0.6 and sum(gaps[1:]) >= 0.2 * (len(gaps) - 2)


@pytest.mark.parametrize(
    ("fault", "message"),
    [("key", "refused the key"), ("no model", "does not know the model"), ("daily", "daily quota")],
)
def test_a_hopeless_refusal_stops_at_once(workspace, llm, cli, monkeypatch, fault, message):
    monkeypatch.setenv("GEMINI_API_KEY", "wrong-secret" if fault == "key" else KEY)
    llm.fault = lambda words: fault
    code, _, err = cli("verify", "--lang", "xx")
    assert code == 1 and message in err and len(llm.asked) <= 1
    stored = b"".join(path.read_bytes() for path in workspace.path.glob("morphgold.db*"))
    assert (
        "wrong-secret" not in err and b"wrong-secret" not in stored and KEY.encode() not in stored
    )


@pytest.mark.parametrize(
    ("fault", "message"), [("prose", "not the JSON"), ("overloaded", "in a row failed")]
)
def test_a_run_that_verifies_nothing_fails(workspace, llm, cli, fault, message):
    llm.fault = lambda words: fault
    code, _, err = cli("verify", "--lang", "xx")
    assert code == 1 and message in err and len(llm.asked) < 70
    assert verified(workspace) == []


@pytest.mark.parametrize("budget", [0.008, 0.03, 0.07])
def test_the_budget_holds_with_thinking_losses_and_requests_in_flight(workspace, llm, due, budget):
    llm.thinks_hard, llm.latency = True, 0.03
    llm.faults(*[None, "dropped"] * 3)
    result = workspace.llm.verify("xx", budget=budget, concurrency=8)
    assert 0.5 * budget < llm.cost() <= result.cost + 1e-12 <= budget
    assert result.stopped == "the budget is spent" and 0 < result.verified < len(due)


def test_a_budget_must_cover_a_request_at_known_prices(workspace, llm):
    with pytest.raises(MorphgoldError, match="budget does not cover"):
        workspace.llm.verify("xx", budget=0.0001)
    with pytest.raises(MorphgoldError, match="needs the prices of gemini-9"):
        workspace.llm.verify("xx", budget=1, model="gemini-9")
    assert llm.asked == []


def test_a_dry_run_needs_no_key_and_changes_nothing(workspace, llm, cli, due, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    estimate = json.loads(cli("verify", "--lang", "xx", "--dry-run", "--json")[1])
    assert estimate["words"] == len(due) and '"candidates"' in estimate["prompt"]
    assert 0 < 2 * estimate["batch_cost"] == estimate["cost"] < estimate["most"]
    assert "cost, about" in cli("verify", "--lang", "xx", "--dry-run")[1]
    assert llm.asked == [] and workspace.llm.evaluate("xx").is_empty()
    assert "set GEMINI_API_KEY" in cli("verify", "--lang", "xx")[2]


def test_accuracy_is_measured_beside_the_segmenters(workspace, llm, cli):
    truth = {w: [f"{a} {b}" for a, b in zip(s, c, strict=True)] for w, s, c in LABELLED}
    llm.answer = lambda entry: (
        correct(*(m + (" ending" if i else " root") for i, m in enumerate(truth[entry["word"]])))
        if entry["word"] in truth
        else confirm(entry)
    )
    assert "right on 100.0% of" in cli("verify", "--lang", "xx")[1]
    [row] = json.loads(cli("evaluate", "llm", "--lang", "xx", "--json")[1])
    assert (
        row["checks"] == len(asked(llm).keys() & WITH_GOLD) > 30 and row["segmenter_accuracy"] > 0.8
    )
    assert not WITH_GOLD & set(verified(workspace))


def test_an_llm_that_does_harm_is_stopped(workspace, llm, due):
    llm.answer = lambda e: correct(
        f"{e['word'][:-1]} {e['word'][:-1]} root", f"{e['word'][-1]} {e['word'][-1]} ending"
    )
    for _ in range(2):
        with pytest.raises(MorphgoldError, match=r"doing harm: of \d+ words .* it got 0 right"):
            workspace.llm.verify("xx", concurrency=1)
    assert len(llm.asked) <= 4
    workspace.llm.verify("xx", ignore_harm=True)
    assert len(verified(workspace)) >= len(due) - 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_pays_again_only_for_what_it_had_not_stored(workspace, llm, due, stop):
    llm.latency = 0.3
    command = [sys.executable, "-m", "morphgold", "-C", workspace.path, "verify", "--lang", "xx"]
    with subprocess.Popen(command, env=os.environ) as process:
        while len(llm.asked) < 4 and process.poll() is None:
            time.sleep(0.01)
        with pytest.raises(MorphgoldError, match="another `verify` of xx is running"):
            workspace.llm.verify("xx")
        process.send_signal(stop)
    stored, llm.latency = verified(workspace), 0
    assert process.returncode != 0 and 0 < len(stored) < len(due)
    workspace.llm.verify("xx")
    assert verified(workspace) == due
    assert {asked(llm)[word] for word in (due if stop == signal.SIGINT else stored)} == {1}


def test_an_openai_compatible_server(workspace, llm, due):
    llm.faults("truncated", "overloaded", "garbled", "missing")
    options = {"provider": "openai", "model": "local", "base_url": f"{llm.url}/v1"}
    assert workspace.llm.verify("xx", **options).cost is None
    assert verified(workspace) == due
    llm.faults("no model")
    workspace.llm.retract("xx", model="local")
    with pytest.raises(MorphgoldError, match="no such model or route"):
        workspace.llm.verify("xx", **options)


def test_the_records_work_on_every_database(database_url, llm, tmp_path):
    with Workspace.init(tmp_path / "w", database_url=database_url) as workspace:
        workspace.ingest_corpus(write(tmp_path, "hi.txt", HINDI), lang="hi")
        words = workspace.decompose("hi")["word"].n_unique()
        options = {"everything": True, "base_url": llm.url, "requests_per_minute": 1e6}
        llm.faults("missing")
        workspace.llm.verify("hi", limit=10, **options)
        for _ in range(2):
            workspace.llm.verify("hi", batch=True, **options)
        assert workspace.llm.evaluate("hi").select("verified", "checks").row(0) == (words, 0)
