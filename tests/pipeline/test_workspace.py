import shutil

import pytest

from morphgold import MorphgoldError, load_tokenizer
from tests.samples import HINDI, HINDI_GOLD, by_word, write


def test_ingesting_twice_changes_nothing(hindi, tmp_path):
    before = hindi.show("किताबें", lang="hi")
    copy = shutil.copy(tmp_path / "hi.txt", tmp_path / "copy.txt")
    assert not hindi.ingest_corpus(tmp_path / "hi.txt", lang="hi")["changed"].item()
    assert hindi.ingest_corpus(copy, lang="hi")["name"].item() == "hi"
    write(tmp_path, "gold.tsv", HINDI_GOLD.replace("\n", "\r\n"))
    assert not hindi.ingest_lexicon(tmp_path / "gold.tsv", lang="hi", depth="inflection")[
        "changed"
    ].item()
    after = hindi.show("किताबें", lang="hi")
    assert after.count == before.count == 6 and after.evidence.equals(before.evidence)


def test_two_files_of_one_name_are_two_sources(hindi, tmp_path):
    assert (
        hindi.ingest_corpus(write(tmp_path, "b/hi.txt", HINDI), lang="hi")["name"].item() == "hi-2"
    )
    assert hindi.show("किताबें", lang="hi").count == 8


def test_a_changed_lexicon_retracts_what_it_no_longer_says(hindi, tmp_path):
    changed = write(tmp_path, "gold.tsv", HINDI_GOLD.replace("किताब @@ें", "किता @@बें"))
    hindi.ingest_lexicon(changed, lang="hi", depth="inflection")
    history = hindi.show("किताबें", lang="hi").evidence
    assert history.select("kind", "standing").rows() == [
        ("claim", False),
        ("retraction", False),
        ("claim", True),
    ]
    assert len(hindi.show("लड़कियों", lang="hi").evidence) == 1
    hindi.remove_source("gold", lang="hi")
    assert hindi.gold("hi").is_empty()


def test_a_command_stores_all_of_its_files_or_none(workspace, tmp_path):
    files = [
        write(tmp_path, "good.txt", HINDI),
        write(tmp_path, "bad.txt", HINDI.encode() + b"\xff"),
    ]
    with pytest.raises(MorphgoldError, match=r"bad\.txt:5"):
        workspace.ingest_corpus(files, lang="hi")
    assert workspace.status().is_empty()


def test_held_out_labels_reach_nothing(hindi, tmp_path):
    def products():
        folder = hindi.tokenizers.train("sutra", lang="hi", vocab_size=400, output=tmp_path / "t")
        return (
            hindi.decompose("hi").rows(),
            hindi.gold("hi").rows(),
            load_tokenizer(folder).specification,
        )

    before = products()
    dev = write(tmp_path, "dev.tsv", "word\tsegments\nकिताब\tकि @@ताब\n")
    hindi.ingest_lexicon(dev, lang="hi", held_out=True)
    assert products() == before
    assert hindi.show("किताब", lang="hi").evidence["held_out"].to_list() == [True]


def test_segment_gives_every_line_a_row_in_order(hindi):
    hindi.decompose("hi")
    lines = ["ल\u095cकियों", "", "पहाड़ों", " गईं ", "hello", "किताबें\tघरों", "123", "क" * 500, "लड़कियों"]
    rows = hindi.segment(lines, lang="hi", depth="inflection")
    gone = rows["segments"][3]  # Its source gives only a root, and the model the split.
    assert gone.replace(" @@", "") == "गईं"
    assert rows.select("segments", "root", "tier").rows() == [
        ("लड़क @@ियों", "लड़की", "imported"),
        (None, None, None),
        ("पहाड़ @@ों", "पहाड़", "predicted"),
        (gone, "जा", "predicted"),
        ("hello", "hello", "predicted"),
        ("किताब @@ें घर @@ों", "किताब घर", "predicted"),
        ("123", "123", "predicted"),
        ("क" * 500, "क" * 500, "predicted"),
        ("लड़क @@ियों", "लड़की", "imported"),
    ]
    assert hindi.segment([], lang="hi").is_empty()


def test_no_machine_overrides_a_reviewer(hindi):
    row = hindi.correct("लड़कियों", "लड़की + यों", lang="hi", author="asha", note="my view")
    assert row.select("segments", "tier").row(0) == ("लड़कि @@यों", "reviewed")
    hindi.decompose("hi")
    assert by_word(hindi.gold("hi"))["लड़कियों"] == ["लड़कि", "यों"]
    recorded = hindi.show("लड़कियों", lang="hi").evidence.row(-1, named=True)
    assert (recorded["author"], recorded["note"]) == ("asha", "my view")
    assert recorded["seen"] == "लड़क|ियों = लड़की + ियों"


def test_corrections_repeat_replace_conflict_and_retract(hindi, caplog):
    def correct(split, author, **options):
        row = hindi.correct("घरों", split, lang="hi", author=author, **options)
        return row.select("segments", "confidence", "tier").row(0)

    correct("घ|रों", "asha")
    assert correct("घर|ों", "asha") == correct("घर|ों", "asha") == ("घर @@ों", 0.99, "reviewed")
    assert len(hindi.show("घरों", lang="hi").evidence) == 3
    assert correct("घरो|ं", "ravi")[1] == 0.5
    assert "asha decided otherwise" in caplog.text
    assert correct("घर|ों", "lead", adjudicate=True) == ("घर @@ों", 1.0, "adjudicated")
    assert hindi.retract("घरों", lang="hi", author="lead")["tier"].item() == "predicted"


def test_a_flagged_word_leaves_the_gold_set(hindi, tmp_path):
    hindi.correct("कूल", lang="hi", status="foreign")
    assert "कूल" not in hindi.export("vocabulary", lang="hi", output=tmp_path / "v")["word"]
    assert hindi.show("कूल", lang="hi").status == "foreign"
    assert hindi.segment("कूल", lang="hi")["confidence"].item() == 0


def test_a_language_needs_no_pack_and_a_user_can_add_one(workspace, tmp_path):
    text = "talo talossa talosta auto autossa autosta kala kalassa kalasta sana sanassa sanasta\n"
    workspace.ingest_corpus(write(tmp_path, "fi.txt", text * 9), lang="fi")
    workspace.decompose("fi")
    assert workspace.segment("talossa", lang="fi")["segments"].item() == "talo @@ssa"
    write(workspace.path, "packs/fi.toml", '[[paradigms]]\nname = "nouns"\nforms = "- |s|sa |s|ta"')
    assert workspace.status()["reason"].to_list() == [None, "the language pack changed"]
    workspace.run()
    assert workspace.segment("talossa", lang="fi")["segments"].item() == "talo @@s @@sa"


def test_a_repeated_correction_records_a_new_note_and_keeps_an_old_one(hindi):
    def notes(note):
        hindi.correct("घरों", "घर|ों", lang="hi", note=note)
        return hindi.show("घरों", lang="hi").evidence.filter("standing")["note"].to_list()

    assert [notes(n) for n in ("first", "second", None)] == [["first"], ["second"], ["second"]]


@pytest.mark.parametrize(
    ("word", "typed", "root"),
    [
        ("घरों", "घर|ों", "घर"),
        ("व्यापारी", "व्या|पार|ी", None),
        ("लड़कियों", "लड़क|ियों", None),
        ("लड़कियों", "लड़क|ियों = लड़की", "लड़की"),
    ],
)
def test_a_root_that_would_be_a_guess_is_not_reviewed(hindi, word, typed, root):
    assert hindi.correct(word, typed, lang="hi")["root", "tier"].row(0) == (root, "reviewed")


def test_two_who_type_the_same_root_in_other_ways_agree(hindi):
    hindi.correct("लड़कों", "लड़का + ओं", lang="hi", author="asha")
    assert (
        hindi.correct("लड़कों", "लड़क|ों = लड़का", lang="hi", author="ravi")["tier"].item() == "reviewed"
    )


def test_calling_a_word_a_name_settles_no_dispute_about_its_split(hindi):
    for author, split in (("asha", "घर|ों"), ("ravi", "घरो|ं")):
        hindi.correct("घरों", split, lang="hi", author=author)
    with pytest.raises(MorphgoldError, match="give its analysis too"):
        hindi.correct("घरों", lang="hi", status="name", adjudicate=True, author="lead")
