import csv
import uuid

import pytest

from morphgold import Workspace
from morphgold.verify.review import server
from tests import samples

BASES = [
    *("अनुभव", "शक्ति", "दिशा", "अर्थ", "धन", "बल", "जल", "गुण", "भाव", "रस", "अंत"),
    *("आधार", "लक्ष्य", "दृष्टि", "संतान", "मूल्य", "हृदय", "प्राण", "सार", "रंग", "गंध", "स्वाद"),
]


@pytest.fixture
def english(workspace, tmp_path):
    workspace.ingest_corpus(samples.write(tmp_path, "en.txt", samples.ENGLISH * 3), lang="en")
    workspace.decompose("en")
    return workspace


@pytest.fixture
def without(workspace, tmp_path):
    """Hindi with 22 words in हीन, "without", and inflected forms of two."""
    lines = [f"<img src=x onerror=hit=1> US$5 {base} बिना सब {base}हीन है\n" for base in BASES]
    text = "".join([samples.HINDI, *lines, "धनहीनों बलहीनों के लिए\n"])
    workspace.ingest_corpus(samples.write(tmp_path, "hi.txt", text * 3), lang="hi")
    workspace.decompose("hi")
    return workspace


@pytest.fixture
def sheet(tmp_path):
    """Writes a queue, and returns a function with which a reviewer answers it."""

    def write(workspace, lang="en", **order):
        path = tmp_path / f"{uuid.uuid4().hex}.csv"
        workspace.review.write_sheet(lang, output=path, **order)
        with path.open(encoding="utf-8-sig") as file:
            rows = {row["word"]: row for row in csv.DictReader(file)}

        def answer(reviewer, **answers):
            with path.open("w", encoding="utf-8") as file:
                cells = {w: (a,) if isinstance(a, str) else a for w, a in answers.items()}
                lines = [(rows[word]["key"], word, *given) for word, given in cells.items()]
                csv.writer(file).writerows([("key", "word", "answer", "flag", "note"), *lines])
            return samples.by_word(workspace.review.read_sheet(path, reviewer=reviewer), "verdict")

        answer.rows = rows
        return answer

    return write


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """A real server, and its owner."""
    with (
        Workspace.init(tmp_path_factory.mktemp("host")) as host,
        host.review.serve(port=0) as served,
    ):
        yield served, server.read_account(served.account_file.parent)


@pytest.fixture
def sdk(label_studio, monkeypatch):
    """Points workspaces at the server, which has no projects."""
    from label_studio_sdk import LabelStudio

    _, account = label_studio
    monkeypatch.setenv("LABEL_STUDIO_URL", account.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", account.token)
    client = LabelStudio(base_url=account.url, api_key=account.token)
    for project in list(client.projects.list()):
        client.projects.delete(project.id)
    return client
