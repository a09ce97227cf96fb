"""What the head of a file suggests is held against the rest, and nothing is lost in silence."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import openpyxl
import pytest

from morphgold import MorphgoldError
from morphgold.decoding import read_text
from morphgold.ingest import text
from morphgold.ingest.corpus import read_corpus
from morphgold.ingest.lexicon import read_lexicon
from morphgold.ingest.lexicons.entries import Context
from morphgold.morphology.pack import Pack
from morphgold.shards import Shards
from tests.samples import HINDI, by_word, write

PROSE = "the cat sat on a mat\n" * 20


def read(tmp_path, content):
    write(tmp_path, "corpus", content)
    return read_corpus(["corpus"], "xx", Pack(), base=tmp_path, shards=Shards(tmp_path / ".s"))


def counts(tmp_path, content):
    return by_word(read(tmp_path, content).contents.words, "count")


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("head", "words"),
    [("word\n", 1100), ("word\n", 3000), ("#word\n", 3000), ("\n", 300_000)],
    ids=["short list", "long list", "hashtags", "blank lines"],
)
@pytest.mark.parametrize("end", [" ", "\n"], ids=["one line", "many lines"])
def test_text_after_a_head_that_looks_like_a_list_is_text(tmp_path, head, words, end):
    content = head * words + f"cats and dogs{end}" * 50_000 + "fin\n"
    corpus = read(tmp_path, content)
    expected = {"cats": 50_000, "and": 50_000, "dogs": 50_000, "fin": 1}
    expected |= {"word": words} if head.strip() else {}
    assert by_word(corpus.contents.words, "count") == expected
    assert corpus.summary["bytes"] == len(content)


def test_a_line_too_long_for_a_table_makes_a_list_text(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 50)
    monkeypatch.setattr(text, "MAX_LINE", 100)
    assert counts(tmp_path, "word\n" * 30 + "cat " * 90 + "\n") == {"word": 30, "cat": 90}


def test_lines_that_all_start_like_comments_are_text(tmp_path):
    assert counts(tmp_path, "#cats are nice\n#cats\n") == {"cats": 2, "are": 1, "nice": 1}


def test_a_title_with_a_number_does_not_make_a_frequency_list(tmp_path):
    assert counts(tmp_path, "Chapter 1\n" + "cats " * 90_000) == {"Chapter": 1, "cats": 90_000}


def test_text_after_a_frequency_list_is_refused(tmp_path):
    with pytest.raises(MorphgoldError, match="corpus:1101: expected a word and its count"):
        read(tmp_path, "word 5\n" * 1100 + "cats and dogs " * 50_000 + "\n")


@pytest.mark.parametrize(
    ("content", "report"),
    [
        ("cat\ncat\n# and a dog\n", "corpus:3: comments, which start with #, are left out (1 in"),
        ("cat 2\n#dog 3\n#owl 1\n", "corpus:2: comments, which start with #, are left out (2 in"),
        ("My own list\ncat 1\ncat 1\n", "corpus:1: lines above the first word and count"),
        ("A dog\nAn owl\nword,count\ncat,2\n", "corpus:1: lines above the header are left out (2"),
        ("word,count\ncat,2,a dog\n", "corpus:2: cells without a heading"),
        ("word,count\ncat,2\n,7\n", "corpus:3: counts without a word"),
        ("cat 1\ncat 1\nTotal 2\n", "corpus:3: totals"),
        (lzma.compress(b"cat cat\n") + b"a dog\n", "what follows the end of its compressed data"),
        (bz2.compress(b"cat cat\n") + b"a dog\n", "what follows the end of its compressed data"),
        (zipped(a="a dog\n") + zipped(b="cat cat\n"), "bytes before its last archive"),
    ],
    ids=range(10),
)
def test_what_is_not_counted_is_reported(tmp_path, caplog, content, report):
    assert counts(tmp_path, content) == {"cat": 2}
    assert report in caplog.text


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("padding", [0, 4, 20_000])
def test_every_stream_of_an_archive_is_read(tmp_path, caplog, pack, padding):
    content = (pack(b"a cat\n" * 30_000) + bytes(padding)) * 2
    assert (counts(tmp_path, content), caplog.text) == ({"a": 60_000, "cat": 60_000}, "")


@pytest.mark.parametrize("later", [PROSE, HINDI * 2], ids=["en", "hi"])
@pytest.mark.parametrize(
    ("first", "second"), [("utf-8", "utf-16-le"), ("utf-16", "utf-8"), ("utf-16-be", "utf-8")]
)
def test_a_change_of_encoding_is_reported(tmp_path, caplog, first, second, later):
    content = (PROSE * 20).encode(first) + (later * 2).encode(second)
    assert counts(tmp_path, content)["cat"] == 400
    assert f"corpus:401: is read as {first.upper()}, and seems to be something else" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_one_encoding_throughout_is_read_without_a_word(tmp_path, caplog, encoding):
    content = HINDI + "我们的文字没有空格" * 20 + "\n" + "ภาษาไทยไม่มีช่องว่าง" * 10 + "\n"
    assert counts(tmp_path, content.encode(encoding)) == counts(tmp_path, content)
    assert read_text(write(tmp_path, "small", content.encode(encoding))) == content
    assert caplog.text == ""


def test_a_small_file_that_is_not_utf8_is_placed(tmp_path):
    with pytest.raises(MorphgoldError, match="small:2: not valid UTF-8"):
        read_text(write(tmp_path, "small", b"tea\ncaf\xe9\n"))


def test_a_workbook_is_read_past_the_size_that_it_states(tmp_path):
    book = openpyxl.Workbook()
    for row in (("word", "count"), ("cat", 2), ("dog", 3)):
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet], changes = re.subn(b'ref="A1:B3"', b'ref="A1:B2"', members[sheet])
    assert (changes, counts(tmp_path, zipped(**members))) == (1, {"cat": 2, "dog": 3})


@pytest.mark.parametrize(
    ("content", "report"),
    [
        (
            "cats\tcat @@s\t100\n" * 2000 + "go\twent\tV;PST\n" * 100,
            "l:2001: is read as sigmorphon, and looks like unimorph",
        ),
        ("dogs,dog,s\nword,m1,m2\ncats,cat,s\n", "l:1: lines above the header are left out"),
    ],
    ids=["format", "header"],
)
def test_a_lexicon_that_belies_its_head_is_reported(tmp_path, caplog, content, report):
    assert (
        read_lexicon([write(tmp_path, "l", content)], Context(Pack())).claims["word"][0] == "cats"
    )
    assert report in caplog.text
