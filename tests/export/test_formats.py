import polars as pl
import pytest

from morphgold import Workspace
from tests.samples import standing, write

LOOKUP = """\
batting\tbat ##ing
disengage\tdis## en## gage
archeologists\tarchaeo## ##logy ##ist ##s
eyewitnesses\teye ## wit ##ness ##s
czar\ttsar
ate\teat ##ed
"""


@pytest.fixture
def exported(workspace, tmp_path):
    workspace.ingest_lexicon(write(tmp_path, "lookup.tsv", LOOKUP), lang="en")
    workspace.ingest_corpus(write(tmp_path, "c.txt", "batting the batting, ate\n"), lang="en")

    def export(format, **options):
        workspace.export(format, lang="en", output=tmp_path / "out", **options)
        return (tmp_path / "out").read_text().splitlines()

    return export


def test_the_lookup_comes_back_as_the_papers_table(exported):
    expected = [line for line in LOOKUP.replace("##", "#").splitlines() if " " in line]
    assert sorted(exported("morphtable")) == sorted(expected)
    assert exported("morphtable", min_count=2) == ["batting\tbat #ing"]


def test_tsv(exported):
    assert exported("tsv")[:4] == [
        "word\tsegments\tcanonical\troot\tconfidence\ttier",
        "batting\tbatt @@ing\tbat @@ing\tbat\t0.9500\timported",
        "ate\t\teat @@ed\teat\t0.9500\timported",
        "archeologists\tarcheo @@log @@ist @@s\tarchaeo @@logy @@ist @@s\t\t0.9500\timported",
    ]
    shallow = "eyewitnesses\teyewitnesse @@s\teyewitness @@s\teyewitness\t0.9500\timported"
    assert shallow in exported("tsv", depth="inflection")
    assert len(exported("tsv", min_tier="reviewed")) == 1


def test_vocabulary_has_words_without_an_analysis(exported):
    assert exported("vocabulary", min_count=1) == ["word\tcount", "batting\t2", "ate\t1", "the\t1"]


def test_sigmorphon_is_canonical(exported):
    assert exported("sigmorphon", min_count=1) == ["batting\tbat @@ing", "ate\teat @@ed"]


def test_what_cannot_be_aligned_forbids_no_boundary(exported):
    assert exported("boundaries") == [
        "word\tboundaries",
        "batting\t4",
        "archeologists\t6,9,12",
        "disengage\t3,5",
        "eyewitnesses\t3,6,11",
    ]


@pytest.mark.parametrize(
    ("format", "columns"),
    [
        ("tsv", ["segments", "canonical", "root"]),
        ("sigmorphon", ["segments", "canonical"]),
        ("morphtable", ["segments", "canonical", "roles", "root"]),
        ("morfessor", ["segments"]),
        ("sutra", ["segments"]),
    ],
)
def test_what_is_written_is_read_back(workspace, exported, tmp_path, format, columns):
    exported(format)
    with Workspace.init(tmp_path / "again") as again:
        assert again.ingest_lexicon(tmp_path / "out", lang="en")["format"].item() == format
        before, after = (w.gold("en").sort("word") for w in (workspace, again))
    lost = {"morphtable": {"czar"}, "morfessor": {"ate"}, "sutra": {"ate"}}.get(format, set())
    before = before.filter(~pl.col("word").is_in(list(lost)))
    filled = pl.col(pl.List(pl.String)).list.filter(pl.element() != "")  # Only a table has joints.
    assert (
        before.select("word", *columns)
        .with_columns(filled)
        .equals(after.select("word", *columns).with_columns(filled))
    )


def test_mseg_is_added_to_a_treebank_and_nothing_else_changes(workspace, exported, tmp_path, cli):
    def token(number, form, misc="_", pos="VERB"):
        return "\t".join([number, form, "_", pos, *"_____", misc])

    lines = [
        "# text = Batting eyewitnesses ate",
        token("1", "Batting", "SpaceAfter=No"),
        token("2-3", "eyewitnesses"),
        token("2", "disengage"),
        token("3", "batting"),
        token("4", "ate"),
        token("5", "disengage", "MSeg=dis-engage"),
        token("6", ".", pos="PUNCT"),
        "",
        token("1", "disengage"),
        "",
    ]
    source = write(tmp_path, "in.conllu", "\r\n".join([*lines, ""]).encode("utf-16"))
    cli("export", "conllu", "--lang", "en", "--input", source, "-o", tmp_path / "out.conllu")
    lines[1] += "|MSeg=Batt-ing"
    lines[2], lines[9] = lines[2][:-1] + "MSeg=eye-wit-nesse-s", lines[9][:-1] + "MSeg=dis-en-gage"
    assert (tmp_path / "out.conllu").read_text().splitlines() == lines
    with Workspace.init(tmp_path / "again") as again:
        again.ingest_lexicon(tmp_path / "out.conllu", lang="en")
        assert standing(again, "eyewitnesses") == ("eye|wit|nesse|s", "imported")
    bad = write(tmp_path, "bad.conllu", "# fine\n1 batting\n")
    assert (
        "bad.conllu:2: expected the 10 columns"
        in cli("export", "conllu", "-l", "en", "--input", bad, "-o", tmp_path / "x")[2]
    )
