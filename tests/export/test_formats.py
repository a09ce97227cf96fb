import pytest

from tests.samples import write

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
