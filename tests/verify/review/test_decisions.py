"""From answers to the gold. Sheets take the same path as Label Studio, and need no server."""

import pytest

from morphgold import MorphgoldError, Workspace
from tests import invented, samples
from tests.samples import standing


def test_answers_can_be_repeated_and_edited(database_url, tmp_path, sheet):
    with Workspace.init(tmp_path / "w", database_url=database_url) as workspace:
        workspace.ingest_corpus(samples.write(tmp_path, "en.txt", samples.ENGLISH), lang="en")
        answer = sheet(workspace, words=["batting", "years"])
        assert set(answer("ana", batting="bat + t + ing", years="year|s")) == {"batting", "years"}
        assert answer("ana", batting="bat + t + ing", years="year|s") == {}
        answer("ana", batting="bat + ing", years="unsure")
        assert standing(workspace, "batting") == ("batt|ing", "reviewed")
        assert workspace.gold("en", min_tier="reviewed")["word"].to_list() == ["batting"]
        assert workspace.show("batting", lang="en").evidence["standing"].sum() == 1
        assert workspace.review.status("en").unsettled == ["years"]


@pytest.mark.parametrize("second", ["quickly", "not-a-word"])
def test_a_disagreement_is_never_settled_silently(english, sheet, second):
    answer = sheet(english, words=["quickly"])
    answer("ana", quickly="quick|ly")
    answer("ben", quickly=second)
    assert standing(english, "quickly")[1] == "predicted"
    assert english.gold("en", min_tier="llm_verified").is_empty()

    settle = sheet(english, queue="adjudication")
    assert "quick|ly" in settle.rows["quickly"]["instruction"]
    settle("ana", quickly="quick + ly")
    assert standing(english, "quickly") == ("quick|ly", "adjudicated")
    status = english.review.status("en")
    assert (status.unsettled, status.agreement.exact_match) == ([], 0)
    assert status.reviewers.select("reviewer", "accuracy").rows() == [("ana", 1), ("ben", 0)]

    english.review.retract("en", run=english.review.runs("en")["run"].max())
    assert english.review.status("en").unsettled == ["quickly"]
    assert list(sheet(english, queue="adjudication").rows) == ["quickly"]


def test_a_later_review_reopens_an_adjudication(english):
    english.correct("quickly", "quick|ly", lang="en", author="ana", adjudicate=True)
    english.correct("quickly", "quickly", lang="en", author="ben")
    assert standing(english, "quickly") == ("quick|ly", "adjudicated")
    assert english.review.status("en").unsettled == ["quickly"]
    english.correct("quickly", "quick|ly", lang="en", author="ana", adjudicate=True)
    assert english.review.status("en").unsettled == []


def test_an_unreadable_correction_comes_back_with_its_reason(english, sheet):
    assert sheet(english, words=["batting"])("ana", batting="bat|ing") == {"batting": "unreadable"}
    assert standing(english, "batting")[1] == "predicted"
    mend = sheet(english, limit=0)
    assert "ana wrote “bat|ing”" in mend.rows["batting"]["instruction"]
    assert "does not spell" in mend.rows["batting"]["instruction"]
    mend("ana", batting="bat + ing")
    assert standing(english, "batting") == ("batt|ing", "reviewed")
    with pytest.raises(MorphgoldError, match="no word of en is waiting"):
        sheet(english, limit=0)


def test_retracting_a_reviewer_or_a_run(english, sheet):
    answer = sheet(english, words=["years", "bats"])
    answer("ana", years="year|s")
    answer("ben", bats="bat|s")
    answer("ana", years="yea|rs")
    assert english.review.retract("en", run=english.review.runs("en")["run"].max()) == 1
    assert standing(english, "years") == ("year|s", "reviewed")
    assert english.review.retract("en", reviewer="ana") == 1
    assert answer("ana", years="yea|rs") == {}
    assert english.gold("en", min_tier="reviewed")["word"].to_list() == ["bats"]
    assert english.review.status("en").reviewers["reviewer"].to_list() == ["ben"]
    with pytest.raises(MorphgoldError, match="did you mean 'ana'"):
        english.review.retract("en", reviewer="anna")


def test_queues_are_topped_up_and_never_repeat_a_word(english, sheet):
    first = sheet(english, limit=4)
    assert list(sheet(english, limit=4).rows) == list(first.rows)
    done = list(first.rows)[:2]
    first("ana", **dict.fromkeys(done, "1"))
    second = sheet(english, limit=4).rows
    assert len(second) == 4
    assert second.keys() & first.rows.keys() == first.rows.keys() - done


def test_words_by_root_and_by_affix(english, sheet):
    for word, analysis in (("bats", "bat #s"), ("batting", "bat #ing"), ("uses", "use #s")):
        table = samples.write(english.path, f"{word}.tsv", f"{word}\t{analysis}\n")
        english.ingest_lexicon(table, lang="en", format="morphtable")
    rows = sheet(english, root="bat").rows
    assert rows.keys() >= {"bats", "batting"}
    assert "batt|ing" in rows["bats"]["same root"]
    assert "bats" in rows["bats"]["examples"]
    english.review.clear("en")
    assert sheet(english, root="bat", affix="#s").rows.keys() == {"bats"}
    with pytest.raises(MorphgoldError, match="the affix 's#'"):
        sheet(english, affix="s#")


def test_doubted_imports_are_suspects_and_held_out_words_are_not_queued(
    english, morphynet_files, sheet, tmp_path
):
    english.ingest_morphynet(morphynet_files, lang="en")
    suspects = sheet(english, queue="suspect").rows
    assert (suspects["not"]["candidate 1"], suspects["not"]["candidate 2"]) == ("not", "no|t")
    held = samples.write(tmp_path, "dev.tsv", "friends\tfriend @@s\n")
    english.ingest_lexicon(held, lang="en", held_out=True)
    learned = sheet(english, queue="learn").rows
    assert "friend" in learned
    assert "friends" not in learned


def test_a_split_before_a_vowel_sign_is_offered(hindi, sheet):
    row = sheet(hindi, "hi", words=["लड़कों"], depth="inflection").rows["लड़कों"]
    assert "लड़क|ों = लड़का + ों" in row.values()
    assert "keep the stem whole" in row["instruction"]


def test_an_audit_scores_the_entries_as_they_were_drawn(workspace, tmp_path, sheet):
    entries = invented.words(12)[:40]
    wrong = {word for word, segments, _ in entries[:16] if len(segments) > 1}
    rows = [(w, [w], [w]) if w in wrong else (w, s, c) for w, s, c in entries]
    lexicon = samples.write(tmp_path, "gold.tsv", invented.tsv(rows))
    workspace.ingest_lexicon(lexicon, lang="xx", depth="inflection")
    assert workspace.review.status("xx").audit.is_empty()
    assert workspace.review.draw_audit("xx", size=20, seed=1).rows() == [("imported", 20)]
    with pytest.raises(MorphgoldError, match="still has open tasks"):
        workspace.review.draw_audit("xx")

    answer = sheet(workspace, "xx", queue="audit")
    assert not any("imported" in cell for row in answer.rows.values() for cell in row.values())
    answer("ana", **{w: f"{'|'.join(s)} = {c[0]}" for w, s, c in entries if w in answer.rows})
    right = len(answer.rows.keys() - wrong)
    assert 0 < right < 20
    for row in workspace.review.status("xx").audit.iter_rows(named=True):
        assert (row["words"], row["judged"], row["right"]) == (40, 20, right)
        assert row["low"] < 1 - len(wrong) / 40 < row["high"]


def test_a_name_keeps_the_split_that_was_selected(hindi, sheet):
    answer = sheet(hindi, "hi", words=["घरों"])
    answer("ana", घरों=("1", "name"))
    assert standing(hindi, "घरों", "hi") == ("घर|ों", "reviewed")
    assert hindi.gold("hi").filter(word="घरों")["status"].item() == "name"


def test_an_adjudicators_name_does_not_choose_a_split(english, sheet):
    answer = sheet(english, words=["quickly"])
    answer("ana", quickly="quick|ly")
    answer("ben", quickly="qui|ckly")
    assert sheet(english, queue="adjudication")("cy", quickly="name") == {"quickly": "unreadable"}
    assert standing(english, "quickly")[1] == "predicted"


def test_an_adjudicator_who_is_unsure_passes_the_word_on(english, sheet):
    sheet(english, words=["quickly"])("ana", quickly="unsure")
    sheet(english, queue="adjudication")("ben", quickly="unsure")
    again = sheet(english, queue="adjudication")
    assert "An adjudicator has left it open" in again.rows["quickly"]["instruction"]
    again("cy", quickly="quick|ly")
    assert standing(english, "quickly") == ("quick|ly", "adjudicated")


def test_clearing_loses_no_unreadable_correction_and_no_skipped_word(english, sheet):
    answer = sheet(english, queue="learn", limit=2)
    garbled, skipped = answer.rows
    answer("ana", **{garbled: "zz|zz", skipped: ("", "", "later")})
    assert garbled in sheet(english, limit=0).rows
    english.review.clear("en")
    rows = sheet(english, queue="learn").rows
    assert "ana wrote “zz|zz”" in rows[garbled]["instruction"]
    assert skipped in rows


@pytest.mark.parametrize(
    ("mended", "entry"), [("bat|ting", [("bat|ting", "reviewed")]), ("unsure", [])]
)
def test_a_decision_stands_until_its_unreadable_edit_is_mended(english, sheet, mended, entry):
    answer = sheet(english, words=["batting"])
    answer("ana", batting="bat + ing")
    assert answer("ana", batting="bat|ing") == {"batting": "unreadable"}
    assert standing(english, "batting") == ("batt|ing", "reviewed")
    sheet(english, limit=0)("ana", batting=mended)
    decided = english.gold("en", min_tier="reviewed")["word"]
    assert [standing(english, word) for word in decided] == entry


def test_the_store_gets_no_root_that_was_not_typed(hindi, sheet):
    sheet(hindi, "hi", words=["व्यापारी"], depth="full")("ana", व्यापारी="व्य|ापार|ी")
    claim = hindi._project.store.evidence.of("hi", ["व्यापारी"])
    assert claim.select("segments", "canonical", "roles", "root").rows() == [
        ("व्य ापार ी", None, "uuu", None)
    ]


@pytest.mark.parametrize("order", [("1", "ye|ars"), ("ye|ars", "1")])
def test_a_disputed_audit_word_waits_for_adjudication(workspace, tmp_path, sheet, order):
    workspace.ingest_lexicon(samples.write(tmp_path, "g.tsv", "years\tyear @@s\n"), lang="en")
    workspace.review.draw_audit("en")
    answer = sheet(workspace, queue="audit")

    def counts():
        return workspace.review.status("en").audit.select("judged", "right").row(0)

    answer("ana", years=order[0])
    assert counts() == (1, order[0] == "1")
    answer("ben", years=order[1])
    assert counts() == (0, 0)
    sheet(workspace, queue="adjudication")("cy", years="year|s")
    assert counts() == (1, 1)


@pytest.mark.parametrize(("given", "counts"), [(("1", "name"), (1, 1)), ("name", (0, 0))])
def test_an_audit_judges_a_name_by_its_split(workspace, tmp_path, sheet, given, counts):
    workspace.ingest_lexicon(samples.write(tmp_path, "g.tsv", "Annas\tAnna @@s\n"), lang="en")
    workspace.review.draw_audit("en")
    sheet(workspace, queue="audit")("ana", Annas=given)
    assert workspace.review.status("en").audit.select("judged", "right").row(0) == counts
