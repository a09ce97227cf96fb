import pytest
from playwright.sync_api import expect

from morphgold.pipeline.report import page as report
from morphgold.pipeline.report.sections import affixes, coverage
from tests import browser, samples
from tests.samples import table

MARKUP = "<img src=x onerror=hit=1></script>"


def test_coverage_counts_the_words_that_have_no_entry():
    entries = table(
        "word count tier", ("a", 6, "reviewed"), ("b", 2, "predicted"), ("c", 0, "predicted")
    )
    counts = table("word count", ("a", 6), ("b", 2), ("d", 2))
    assert coverage(entries, counts).rows() == [
        ("reviewed", 1, 0.25, pytest.approx(0.6)),
        ("predicted", 2, 0.5, 0.2),
        ("no entry", 1, 0.25, 0.2),
    ]


def test_affixes_are_counted_by_their_canonical_form():
    rows = ("boxes", "box es", "box s", "rs"), ("undos", "un do s", None, "prs")
    assert affixes(table("word segments canonical roles", *rows)).rows() == [
        ("s", "s", 2, "boxes"),
        ("p", "un", 1, "undos"),
    ]


def test_an_empty_workspace_has_a_report(workspace, cli):
    assert cli("report")[:2] == (0, f"{workspace.path / 'report.html'}\n")
    assert "nothing stale" in (workspace.path / "report.html").read_text()


@pytest.mark.services
def test_the_report_in_a_browser(hindi, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_FIRST_WORDS", 5)
    hindi.ingest_corpus(samples.write(tmp_path, "en.txt", samples.ENGLISH), lang="en", name=MARKUP)
    hindi.run()
    hindi.tokenizers.train("sutra", lang="hi", vocab_size=400, output=hindi.path / "sutra")
    dev = samples.write(tmp_path, "dev.tsv", "घरों\tघर @@ों\n")
    hindi.tokenizers.evaluate(lang="hi", gold=dev, text=tmp_path / "hi.txt", semantic=False)
    hindi.correct("लड़कों", "लड़का + ओं", lang="hi")
    path = hindi.report()

    with browser.chromium() as chromium:
        page, requests, faults = browser.new_page(chromium, path.as_uri()), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.goto(path.as_uri())
        rows = page.locator("#rows tr")
        expect(rows).to_have_count(25)
        page.click("#more")
        expect(rows).to_have_count(len(hindi.gold("en")))
        page.select_option("#language", "hi")
        page.fill("#query", "ल\u095cकी")  # The other spelling of the nukta, and the root of लड़कियों
        expect(rows.first.locator("td").first).to_have_text("लड़की")
        expect(rows.filter(has_text="लड़कियों").locator("td").nth(1).locator(".s")).to_have_text(
            "ियों"
        )
        page.fill("#query", "(")
        expect(page.locator("#found")).to_have_text("0 found")
        page.fill("#query", "")
        page.select_option("#tier", label="reviewed")
        expect(rows.locator("td:first-child")).to_have_text(["लड़कों"])

        expect(page.locator("#status")).to_contain_text(MARKUP)
        expect(page.locator("#status tr").nth(1)).to_contain_text("stale")
        assert page.locator("#scores img").evaluate("image => image.naturalWidth") > 0
        assert (page.evaluate("window.hit"), faults) == (None, [])
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
