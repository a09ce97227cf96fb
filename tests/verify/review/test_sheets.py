import csv
import io
import shutil
import subprocess
import unicodedata

import openpyxl
import pytest

from morphgold import MorphgoldError
from tests import samples
from tests.samples import standing

FORMULA = "=HYPERLINK(1) is what the batting friend said to his friends"


@pytest.fixture
def rows(hindi, tmp_path):
    hindi.review.write_sheet("hi", output=tmp_path / "out.csv", words=["लड़कों", "घरों", "कूल"])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    rows[0] |= {"answer": "लड़क|ों = लड़का", "note": 'plural, "oblique";\nsee above'}
    rows[1] |= {"answer": "१."}
    rows[2] |= {"flag": "Ｎot a word."}
    return rows


def as_text(rows, delimiter=",", columns=None, heading=str):
    text, columns = io.StringIO(), columns or list(rows[0])
    lines = [map(heading, columns), *([row[c] for c in columns] for row in rows)]
    csv.writer(text, delimiter=delimiter).writerows(lines)
    return text.getvalue()


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_text(rows).encode("utf-8-sig"),
        lambda rows: as_text(rows, ";").encode(),
        lambda rows: as_text(rows, "\t").encode("utf-16"),
        lambda rows: unicodedata.normalize("NFD", as_text(rows)).replace("\r", "").encode(),
        lambda rows: (
            f"Mine\n\n{as_text(rows[::-1], ';', list(rows[0])[::-1], str.title)}\n;;\n".encode()
        ),
    ],
)
def test_a_sheet_reads_alike_however_it_was_saved(hindi, rows, tmp_path, save):
    replies = hindi.review.read_sheet(
        samples.write(tmp_path, "back.csv", save(rows)), reviewer="ana"
    )
    assert len(replies) == 3
    assert standing(hindi, "लड़कों", "hi") == ("लड़क|ों", "reviewed")
    assert standing(hindi, "घरों", "hi") == ("घर|ों", "reviewed")
    assert standing(hindi, "कूल", "hi") is None
    assert hindi.show("लड़कों", lang="hi").evidence["note"][0] == 'plural, "oblique";\nsee above'


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"word": "????"}, r"back.csv:4: .*save it as xlsx or as CSV UTF-8"),
        ({"word": "कूल"}, r"back.csv:4: .*sorted"),
        ({"key": "k0"}, r"back.csv:4: the key 'k0'"),
    ],
)
def test_a_faulty_sheet_changes_nothing(hindi, rows, tmp_path, change, cause):
    rows[1] |= change
    with pytest.raises(MorphgoldError, match=cause):
        hindi.review.read_sheet(samples.write(tmp_path, "back.csv", as_text(rows)))
    assert hindi.gold("hi", min_tier="reviewed").is_empty()


def test_an_open_quote_does_not_swallow_the_answers_below_it(hindi, rows, tmp_path):
    text = "key,word,answer,note\n" + "".join(
        f"{r['key']},{r['word']},1,{note}\n" for r, note in zip(rows, ('"hm', "", ""), strict=True)
    )
    with pytest.raises(MorphgoldError, match=r"back\.csv:2: .*quote is not closed"):
        hindi.review.read_sheet(samples.write(tmp_path, "back.csv", text))


def test_a_sheet_is_never_overwritten(hindi, rows, tmp_path):
    with pytest.raises(MorphgoldError, match="may hold answers"):
        hindi.review.write_sheet("hi", output=tmp_path / "out.csv")


@pytest.fixture
def workbook(workspace, tmp_path):
    workspace.ingest_corpus(samples.write(tmp_path, "en.txt", f"{FORMULA}\n"), lang="en")
    path = tmp_path / "queue.xlsx"
    workspace.review.write_sheet("en", output=path, words=["batting", "friends"])
    book = openpyxl.load_workbook(path)
    book["words"]["B2"], book["words"]["B3"] = "bat + ing", 1
    book.save(path)
    return path


def test_a_cell_that_starts_like_a_formula_stays_text(workspace, workbook, tmp_path):
    (cell, *_) = (
        c for row in openpyxl.load_workbook(workbook)["words"] for c in row if c.value == FORMULA
    )
    assert cell.data_type == "s"
    workspace.review.write_sheet("en", output=tmp_path / "queue.csv", words=["batting"])
    assert f",'{FORMULA}" in (tmp_path / "queue.csv").read_text()
    assert workspace.review.read_sheet(workbook)["verdict"].str.contains("unreadable").sum() == 0
    assert standing(workspace, "batting") == ("batt|ing", "reviewed")


@pytest.mark.services
@pytest.mark.parametrize("kind", ["xlsx", "csv:Text - txt - csv (StarCalc):59,34,76"])
def test_a_sheet_that_libreoffice_saved(workspace, workbook, tmp_path, kind):
    assert shutil.which("soffice"), "LibreOffice is missing; `make test-services` installs it"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        kind,
        "--outdir",
        "saved",
        workbook,
    ]
    subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)
    (saved,) = (tmp_path / "saved").iterdir()
    assert kind == "xlsx" or FORMULA in saved.read_text()
    assert len(workspace.review.read_sheet(saved)) == 2
    assert standing(workspace, "batting") == ("batt|ing", "reviewed")
    assert standing(workspace, "friends")[1] == "reviewed"


def test_no_cell_is_a_formula_where_a_spreadsheet_cuts_at_semicolons(workspace, tmp_path):
    workspace.ingest_corpus(samples.write(tmp_path, "en.txt", f"he said;{FORMULA}\n"), lang="en")
    workspace.review.write_sheet("en", output=tmp_path / "queue.csv", words=["batting"])
    assert f"he said;'{FORMULA}" in (tmp_path / "queue.csv").read_text()


@pytest.mark.parametrize(
    ("typed", "note"), [("'-ों is plural", "-ों is plural"), ("plural, '-ों'", "plural, '-ों'")]
)
def test_a_note_loses_only_the_guard_at_its_start(hindi, rows, tmp_path, typed, note):
    rows[0]["note"] = typed
    hindi.review.read_sheet(samples.write(tmp_path, "back.csv", as_text(rows)))
    assert hindi.show("लड़कों", lang="hi").evidence["note"][0] == note
