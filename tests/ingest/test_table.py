"""Evaluation sets go through the reader of tables, and keep their text."""

import csv
import io

import pytest

from morphgold.evaluate.lm import data
from tests.samples import write

ROWS = [("cafe\u0301,\u00a0soft\u00adly; yes", "1"), ("one, two\tthree; four", "2")]


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("title", ["", "My set, 2026; dev\n\nText, with labels\n", "sep={}\n"])
def test_a_set_keeps_its_text_under_any_title(tmp_path, delimiter, title):
    rows = [*ROWS, ('a "long",\nlong, text', "3")]
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows([("Text", "Label"), *rows])
    path = write(tmp_path, "set.csv", title.format(delimiter) + table.getvalue())
    assert data.records(path, "text", "label") == rows


def test_a_set_without_a_header_is_cut_where_its_rows_agree(tmp_path):
    path = write(tmp_path, "set.csv", "a, b;1\nc, d, e;2\n")
    rows = data.records(path, "text", "label", header=("text", "label"))
    assert rows == [("a, b", "1"), ("c, d, e", "2")]


def test_a_cell_without_a_heading_is_reported(tmp_path, caplog):
    data.records(write(tmp_path, "set.csv", "label,text\n1,a\n2,b, c\n"), "text", "label")
    assert "set.csv:3: cells without a heading are left out" in caplog.text
