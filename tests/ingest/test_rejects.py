import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphgold import MorphgoldError
from morphgold.formulas import guarded, unguarded
from morphgold.ingest.lexicon import read_lexicon
from morphgold.ingest.lexicons.entries import Context, Reject
from morphgold.ingest.rejects import write_rejects
from morphgold.morphology.pack import Pack
from tests.samples import write

ROWS = st.text("=+-@'\" \t,;\r\n\u00a0a1", max_size=12)


def formulas_in(path):
    """The cells that a spreadsheet would run, whichever delimiter it takes."""
    content = path.read_bytes().decode()
    rows = (
        row for d in "\t,;" for row in csv.reader(io.StringIO(content, newline=""), delimiter=d)
    )
    cells = (cell.strip().partition("\t")[0].strip() for row in rows for cell in row)
    return [cell for cell in cells if len(cell) > 1 and cell[0] in "=+-@"]


def rejects_of(tmp_path, content):
    lexicon = read_lexicon([write(tmp_path, "lexicon", content)], Context(Pack()))
    write_rejects(tmp_path / "rejects.tsv", lexicon.rejects)
    return tmp_path / "rejects.tsv"


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("cell", ['"=1+1"', " =1+1", ' " +1+1"', "-1+1", '"@SUM(1+1)"'])
def test_no_rejected_cell_is_a_formula(tmp_path, delimiter, cell):
    rows = [("word", "segments"), ("cats", "cat|s"), (cell, "x"), ("dogs", cell)]
    path = rejects_of(tmp_path, "".join(delimiter.join(row) + "\n" for row in rows))
    assert formulas_in(path) == []
    texts = [line.split("\t", 3)[3] for line in path.read_text().splitlines()[1:]]
    assert list(map(unguarded, texts)) == [delimiter.join(row) for row in rows[2:]]


@given(ROWS)
def test_no_text_is_a_formula_and_any_comes_back(tmp_path, row):
    write_rejects(tmp_path / "rejects.tsv", [Reject(f"{row}.tsv", 1, "why", f"{row}1")])
    assert formulas_in(tmp_path / "rejects.tsv") == []
    assert unguarded(guarded(row)) == row


@pytest.mark.parametrize("delimiter", "\t,;")
def test_mended_rejects_load_under_their_header(tmp_path, delimiter):
    header = f"word{delimiter}segments"
    path = rejects_of(tmp_path, f'{header}\ncats{delimiter}cat|s\n"-ings"{delimiter}-ing|z\n')
    mended = path.read_text().replace("|z", "|s").replace("\ttext\n", f"\t{header}\n")
    claims = read_lexicon([write(tmp_path, "mended", mended)], Context(Pack())).claims
    assert claims.select("word", "segments", "origin").rows() == [("-ings", "-ing s", "mended:2")]


def test_mended_rejects_without_a_header_need_their_format(tmp_path):
    path = rejects_of(tmp_path, "cats\tcat @@s\n-ings\t-ing @@<s>\n")
    mended = write(tmp_path, "mended", path.read_text().replace("<s>", "s"))
    with pytest.raises(MorphgoldError, match=r"mended:1: holds rejected rows; .* --format"):
        read_lexicon([mended], Context(Pack()))
    claims = read_lexicon([mended], Context(Pack()), "sigmorphon").claims
    assert claims.select("word", "canonical").rows() == [("-ings", "-ing s")]
