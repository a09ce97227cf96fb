"""Against a real Label Studio."""

import stat

import httpx
import pytest

from morphgold import MorphgoldError
from morphgold.db.reviews import Reviews
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.verify.review import sync
from morphgold.verify.review.studio import Studio
from tests import invented, samples
from tests.samples import standing
from tests.services import free_port

pytestmark = pytest.mark.services


def tasks(sdk, lane="review"):
    projects = [project for project in sdk.projects.list() if project.title.endswith(lane)]
    return [task for project in projects for task in sdk.tasks.list(project=project.id)]


def result(text):
    return [{"from_name": "fix", "to_name": "word", "type": "textarea", "value": {"text": [text]}}]


def answer(sdk, word, text, lane="review", **more):
    (task,) = (task for task in tasks(sdk, lane) if task.data["word"] == word)
    return sdk.annotations.create(task.id, result=result(text), **more)


def test_pushing_again_sends_nothing_twice(english, sdk, cli):
    assert cli("review", "push", "--lang", "en", "--limit", 10, "--double-share", 0.3)[:2] == (
        0,
        "10 tasks sent: 10 learn\n",
    )
    assert english.review.push("en", limit=10).is_empty()
    sent = tasks(sdk)
    assert len({task.data["word"] for task in sent}) == len(sent) == 10
    assert sorted(task.overlap for task in sent) == [1] * 7 + [2] * 3


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (Studio, "create_project"),
        (Studio, "import_tasks"),
        (Studio, "set_reviewers"),
        (Reviews, "add_tasks"),
    ],
)
def test_a_push_can_be_cut_short_anywhere(english, sdk, monkeypatch, owner, step, after):
    real = getattr(owner, step)

    def cut_short(*arguments):
        if after:
            real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, cut_short)
        english.review.push("en", limit=6, double_share=0.5)
    english.review.push("en", limit=6, double_share=0.5)
    assert len(list(sdk.projects.list())) == 1
    assert sorted(task.overlap for task in tasks(sdk)) == [1, 1, 1, 2, 2, 2]


def test_a_double_task_that_was_answered_early_is_opened_again(english, sdk, monkeypatch):
    monkeypatch.setattr(sync, "_MOST_DOUBLED", 1)
    english.review.push("en", words=["years", "bats"], double_share=1)
    answer(sdk, "bats", "bat|s")
    assert [(task.overlap, task.is_labeled) for task in tasks(sdk)] == [(2, False), (1, True)]
    english.review.pull()
    assert [(task.overlap, task.is_labeled) for task in tasks(sdk)] == [(2, False), (2, False)]


def test_a_pull_that_is_cut_short_loses_nothing(english, sdk, monkeypatch):
    english.review.push("en", words=["years"])
    answer(sdk, "years", "year|s")

    def dying(self, changes):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Reviews, "update_tasks", dying)
        english.review.pull()
    assert english.review.pull()["word"].to_list() == ["years"]
    assert english.review.pull().is_empty()


def test_an_import_that_was_stored_late_is_not_doubled(english, sdk):
    english.review.push("en", words=["years", "bats"])
    first = tasks(sdk)
    sdk.projects.import_tasks(first[0].project, request=[{"data": task.data} for task in first])
    sdk.annotations.create(tasks(sdk)[2].id, result=result("year|s"))
    english.review.pull()
    assert standing(english, "years") == ("year|s", "reviewed")
    assert [task.data["word"] for task in tasks(sdk)].count("bats") == 1
    assert english.review.pull().is_empty()


def test_edits_skips_drafts_and_deleted_annotations(english, sdk, label_studio):
    english.review.push("en", words=["years", "bats", "uses"])
    annotation = answer(sdk, "years", "yea|rs")
    answer(sdk, "bats", "bat|s", was_cancelled=True)
    draft = f"{label_studio[1].url}/api/tasks/{tasks(sdk)[2].id}/drafts"
    httpx.post(
        draft, json={"result": result("use|s")}, headers=sdk.get_auth_headers()
    ).raise_for_status()
    assert samples.by_word(english.review.pull(), "verdict") == {
        "years": "corrected",
        "bats": "skipped",
    }

    sdk.annotations.update(annotation.id, result=result("year|s"))
    english.review.pull()
    assert english.gold("en", min_tier="reviewed")["segments"].to_list() == [["year", "s"]]
    sdk.annotations.delete(annotation.id)
    assert english.review.pull()["verdict"].to_list() == ["deleted"]
    assert standing(english, "years")[1] == "predicted"

    assert english.review.clear("en") == 3
    assert [task.data["word"] for task in tasks(sdk)] == ["bats", "uses"]  # They were begun.


def test_many_deleted_annotations_are_not_taken_for_retractions(english, sdk, monkeypatch, caplog):
    monkeypatch.setattr(sync, "MOST_DELETIONS", 1)
    english.review.push("en", words=["years", "bats"])
    annotations = [answer(sdk, "years", "year|s"), answer(sdk, "bats", "bat|s")]
    english.review.pull()
    for annotation in annotations:
        sdk.annotations.delete(annotation.id)
    english.review.pull()
    assert "their decisions are kept" in caplog.text
    assert len(english.gold("en", min_tier="reviewed")) == 2


def test_deleted_tasks_and_projects_keep_their_answers_and_come_back(english, sdk):
    english.review.push("en", words=["years", "bats", "uses"], double_share=0)
    answer(sdk, "years", "year|s")
    english.review.pull()
    for task in tasks(sdk)[::2]:
        sdk.tasks.delete(task.id)
    assert english.review.push("en", limit=0)["word"].to_list() == ["uses"]
    sdk.projects.delete(tasks(sdk)[0].project)
    assert english.review.push("en", limit=0)["word"].to_list() == ["bats", "uses"]
    assert standing(english, "years") == ("year|s", "reviewed")


def test_new_tasks_may_get_the_ids_of_withdrawn_ones(english, sdk):
    english.review.push("en", words=["years"])
    english.review.clear("en")
    english.review.push("en", words=["bats"])
    english.review.push("en", limit=0)
    answer(sdk, "bats", "bat|s")
    assert english.review.pull()["word"].to_list() == ["bats"]


def test_an_answer_is_read_against_what_its_author_saw(english, sdk, tmp_path):
    english.review.push("en", words=["years"])
    (task,) = tasks(sdk)
    english.ingest_lexicon(samples.write(tmp_path, "odd.tsv", "years\tye @@ars\n"), lang="en")
    english.review.push("en", limit=0)
    answer(sdk, "years", task.data["proposal"])
    assert english.review.pull()["verdict"].to_list() == ["accepted"]
    assert standing(english, "years") == (task.data["proposal"], "reviewed")


def test_sync_carries_decisions_over_to_relatives(workspace, sdk, tmp_path):
    entries = invented.words(60)
    text = " ".join(word for word, _, _ in entries)
    workspace.ingest_corpus(samples.write(tmp_path, "xx.txt", f"{text}\n" * 3), lang="xx")
    truth = {word: f"{'|'.join(segments)} = {forms[0]}" for word, segments, forms in entries}

    def accuracy():
        predicted = workspace.gold("xx", depth="inflection").filter(tier="predicted")
        rows = predicted.select("word", "segments", "root").iter_rows()
        return sum(f"{'|'.join(s)} = {r[0]}" == truth[w] for w, s, r in rows) / len(predicted)

    workspace.review.sync("xx", limit=40, depth="inflection")
    before = accuracy()
    for task in tasks(sdk):
        sdk.annotations.create(task.id, result=result(truth[task.data["word"]]))
    assert len(workspace.review.sync("xx", limit=5, depth="inflection")) == 40
    assert accuracy() > before + 0.05
    assert len(workspace.gold("xx", min_tier="llm_verified")) == 40
    assert len(tasks(sdk)) == 45


def test_watching_outlasts_an_outage(english, sdk, label_studio, monkeypatch, caplog):
    monkeypatch.setenv("LABEL_STUDIO_URL", f"http://127.0.0.1:{free_port()}")
    rounds = iter([label_studio[1].url])

    def between_rounds(seconds):
        monkeypatch.setenv("LABEL_STUDIO_URL", next(rounds))

    monkeypatch.setattr("morphgold.pipeline.review.methods.sleep", between_rounds)
    with pytest.raises(StopIteration):
        english.review.sync("en", limit=3, watch=True)
    assert "does not answer" in caplog.text
    assert len(tasks(sdk)) == 3


def test_answers_that_come_during_retraining_raise_no_warning(english, sdk, monkeypatch, caplog):
    english.review.push("en", words=["years", "bats"])
    answer(sdk, "years", "year|s")
    refresh = SegmenterTarget.refresh

    def while_a_reviewer_works(self):
        answer(sdk, "bats", "bat|s")
        return refresh(self)

    with monkeypatch.context() as patch:
        patch.setattr(SegmenterTarget, "refresh", while_a_reviewer_works)
        assert english.review.sync("en", limit=8)["word"].to_list() == ["years"]
    assert english.review.sync("en", limit=12)["word"].to_list() == ["bats"]
    assert "stale" not in caplog.text


def test_a_pull_says_what_returns_an_unreadable_answer(english, sdk, cli):
    english.review.push("en", words=["years"])
    answer(sdk, "years", "zz|zz")
    assert "the next `review push` returns them" in cli("review", "pull")[1]
    assert len(tasks(sdk, "")) == 1
    assert english.review.push("en", limit=0)["word"].to_list() == ["years"]


def test_editing_the_other_reviewers_answer_is_no_second_opinion(english, sdk):
    english.review.push("en", words=["years"], double_share=1)
    ana = sdk.users.create(email="ana.edited@example.com", username="ana.edited")
    annotation = answer(sdk, "years", "year|s", completed_by=ana.id, updated_by=ana.id)
    english.review.pull()
    sdk.annotations.update(annotation.id, result=result("year + s"))
    assert len(english.review.pull()) == 1
    status = english.review.status("en")
    assert (status.queues["open"].item(), status.agreement.words) == (1, 0)


def test_a_family_is_skipped_answered_deleted_and_sent_again(without, sdk):
    assert without.review.push("hi", family="#हीन", double_share=1)["word"].to_list() == ["#हीन"]
    assert without.review.push("hi", family="#हीन").is_empty()
    (task,) = tasks(sdk, "families")
    assert task.overlap == 2
    skip = sdk.annotations.create(task.id, result=[], was_cancelled=True)
    assert set(without.review.pull()["verdict"]) == {"skipped"}
    sdk.annotations.delete(skip.id)

    ticks = sdk.predictions.list(task=task.id)[0].result
    annotation = sdk.annotations.create(task.id, result=ticks[1:])
    assert without.review.pull()["verdict"].to_list() == ["unticked"] + ["accepted"] * 19
    assert without.review.runs("hi").select("words", "statements").rows() == [(19, 1)]
    sdk.annotations.delete(annotation.id)
    assert without.review.pull()["verdict"].to_list() == ["deleted"] * 20
    assert without.review.runs("hi").is_empty()

    sdk.projects.delete(task.project)
    assert without.review.push("hi", limit=0)["word"].to_list() == ["#हीन"]
    assert tasks(sdk, "families")[0].data == task.data
    assert without.review.clear("hi") == 1
    assert tasks(sdk, "families") == []


def test_the_key_stays_secret(english, sdk, label_studio, monkeypatch):
    served, account = label_studio
    assert stat.S_IMODE(served.account_file.stat().st_mode) == 0o600
    english.review.push("en", limit=1)
    stored = b"".join(path.read_bytes() for path in english.path.glob("morphgold.db*"))
    log = served.account_file.with_name("server.log").read_bytes()
    assert account.token.encode() not in stored + log
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "wrong-key")
    with pytest.raises(MorphgoldError, match="refused the key") as caught:
        english.review.pull()
    assert "wrong-key" not in str(caught.value)
    assert caught.value.__cause__ is None
