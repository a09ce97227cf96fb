"""Two reviewers at their keyboards, in Chromium, on a real Label Studio."""

import pytest
from playwright.sync_api import expect

from tests import browser, samples
from tests.samples import standing

pytestmark = pytest.mark.services

MARKUP = "<img src=x onerror=hit=1> लड़कों ने US$5 में घरों की किताबें खरीदीं"


class Reviewer:
    def __init__(self, chromium, served, sdk, email):
        self.page, self.url, self.sdk = browser.sign_up(chromium, served, email), served.url, sdk

    def open(self, lane):
        (project,) = (p for p in self.sdk.projects.list() if p.title == f"Hindi: {lane}")
        self.page.goto(f"{self.url}/projects/{project.id}/data?labeling=1")

    def sees(self, word):
        expect(self.page.locator(".word")).to_have_text(word, timeout=60_000)
        expect(self.page.get_by_role("button", name="Submit").first).to_be_enabled(timeout=60_000)

    def key_of(self, choice):
        labels = self.page.locator(".answer .ant-radio-wrapper").all_inner_texts()
        return str(1 + [label.partition("[")[0].strip() for label in labels].index(choice))

    def presses(self, *keys):
        with self.page.expect_response(
            lambda r: "/annotations" in r.url and r.request.method == "POST"
        ):
            for key in keys:
                self.page.keyboard.press(key)

    def types(self, box, text):
        for _ in range(40):
            self.page.keyboard.press("Tab")
            if self.page.evaluate("document.activeElement.name") == box:
                break
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")


def test_two_reviewers_and_an_adjudicator(hindi, sdk, label_studio, tmp_path):
    hindi.ingest_corpus(samples.write(tmp_path, "web.txt", f"{MARKUP}\n"), lang="hi")
    hindi.decompose("hi")
    hindi.review.push("hi", words=["घरों", "लड़के"], double_share=1)
    hindi.review.push("hi", words=["लड़कों", "चलकर", "कूल", "पढ़ते", "संपदा"], double_share=0)
    with browser.chromium() as chromium:
        ana, ben = (
            Reviewer(chromium, label_studio[0], sdk, f"{n}@example.com") for n in ("ana", "ben")
        )
        ana.open("review")
        ana.sees("घरों")
        expect(ana.page.get_by_text(MARKUP)).to_be_visible()
        expect(ana.page.get_by_text("Put one boundary between")).to_be_visible()
        assert ana.page.evaluate("window.hit") is None
        ana.presses("Enter")
        ana.sees("लड़के")
        ana.presses(ana.key_of("लड़क|े = लड़का + े"), "Enter")
        ana.sees("लड़कों")
        ana.types("fix", "लड़का + ओं")
        ana.presses("Enter")
        ana.sees("चलकर")
        ana.types("fix", "चाल|कर")
        ana.presses("Enter")
        ana.sees("कूल")
        ana.page.keyboard.press("8")
        ana.types("note", "English cool")
        ana.presses("Enter")
        ana.sees("पढ़ते")
        ana.presses("Control+Space")
        ana.sees("संपदा")

        ben.open("review")
        ben.sees("घरों")
        ben.presses("Enter")
        ben.sees("लड़के")
        ben.presses(ben.key_of("लड़के"), "Enter")
        ben.sees("पढ़ते")

        sent = hindi.review.push("hi", limit=0)
        assert samples.by_word(sent, "queue") == {"लड़के": "adjudication", "चलकर": "chosen"}
        assert standing(hindi, "लड़के", "hi")[1] == "predicted"
        ana.open("for ana@example.com")
        ana.sees("चलकर")
        expect(ana.page.get_by_text("चाल|कर does not spell")).to_be_visible()
        ana.types("fix", "चल|कर")
        ana.presses("Enter")
        ben.open("adjudication")
        ben.sees("लड़के")
        expect(ben.page.get_by_text("Reviewers disagree")).to_be_visible()
        ben.presses(ben.key_of("लड़क|े = लड़का + े"), "Enter")

    hindi.review.pull()
    assert {word: standing(hindi, word, "hi") for word in ("घरों", "लड़के", "लड़कों", "चलकर", "कूल")} == {
        "घरों": ("घर|ों", "reviewed"),
        "लड़के": ("लड़क|े", "adjudicated"),
        "लड़कों": ("लड़क|ों", "reviewed"),
        "चलकर": ("चल|कर", "reviewed"),
        "कूल": None,
    }
    assert standing(hindi, "पढ़ते", "hi")[1] == "predicted"
    assert hindi.show("कूल", lang="hi").evidence["note"].to_list() == ["English cool"]
    status = hindi.review.status("hi")
    assert (status.agreement.words, status.agreement.exact_match) == (2, 0.5)
    assert status.reviewers["accuracy"].to_list() == [1, 0.5]
    assert status.reviewers["median_seconds"].min() > 0
