"""Three processes on one store."""

import subprocess
import sys
import time

import pytest

from morphgold import Workspace
from tests import invented, samples
from tests.llm import KEY, running_llm
from tests.verify.review.test_sync import result, tasks

pytestmark = pytest.mark.services


def test_verify_pull_and_export_run_at_once(tmp_path, database_url, sdk, monkeypatch):
    monkeypatch.setenv("MORPHGOLD_DATABASE_URL", database_url)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    entries = invented.words(60)

    def start(command):
        return subprocess.Popen([sys.executable, "-m", "morphgold", *command.split()], cwd=tmp_path)

    with Workspace.init(tmp_path) as workspace, running_llm() as llm:
        settings = f"base_url = '{llm.url}'\nwords_per_request = 2\nrequests_per_minute = 240"
        samples.write(tmp_path, "morphgold.toml", f"[verify]\n{settings}\n")
        words = samples.write(tmp_path, "words", "".join(f"{e[0]}\n" for e in entries))
        workspace.ingest_corpus(words, lang="xx")
        everything = set(workspace.decompose("xx")["word"])
        reviewed = set(workspace.review.push("xx", limit=12, double_share=0)["word"])
        verify = start("verify -l xx --all --limit 160")
        while not llm.asked and verify.poll() is None:
            time.sleep(0.05)
        for number in range(3):
            for task in tasks(sdk)[number::3]:
                sdk.annotations.create(task.id, result=result(task.data["word"]))
            others = start("review pull"), start("export tsv -l xx -o xx.tsv")
            assert number or verify.poll() is None
            assert [process.wait() for process in others] == [0, 0]
            rows = (tmp_path / "xx.tsv").read_text().splitlines()[1:]
            assert sorted(row.split("\t")[0] for row in rows) == sorted(everything)
        assert verify.wait() == 0

        gold = workspace.gold("xx")
        claims = workspace._project.store.evidence.of("xx").filter(tier="llm_verified")
        assert set(gold.filter(tier="reviewed")["word"]) == reviewed
        assert claims["word"].n_unique() == len(claims) == 160
        workspace.run()
        assert (tmp_path / "xx.tsv").read_text().count("\treviewed") == 12
