"""The real Hub client, against a stand-in server."""

import shutil
import subprocess
import sys

import pytest

from morphgold import MorphgoldError, Workspace, load_tokenizer
from tests.export.test_release import contents, create, filled, rows
from tests.hub import TOKEN, Repository

NAME = "lab/gold"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Workspace.init(tmp_path_factory.mktemp("original")) as workspace:
        return create(filled(workspace, workspace.path), "1.0").parent


@pytest.fixture
def xx(original, tmp_path, hub):
    with Workspace(shutil.copytree(original, tmp_path / "workspace")) as workspace:
        yield workspace


def remote(hub):
    return hub.repositories[f"/datasets/{NAME}"]


def another(workspace, version, word="zoume"):
    workspace.correct(word, word, lang="xx")
    return create(workspace, version)


def test_a_push_is_one_private_commit_and_a_tag(xx, hub, cli, tmp_path):
    assert cli("release", "push", "1.0", NAME)[:2] == (
        0,
        f"{hub.url}/datasets/{NAME} now has it under the tag 1.0\n",
    )
    assert not xx.releases.push(xx.path / "1.0", NAME).changed
    assert (remote(hub).private, len(remote(hub).commits), remote(hub).tags) == (
        True,
        2,
        {"1.0": remote(hub).head},
    )
    assert remote(hub).commits[remote(hub).head] == contents(xx.path / "1.0") | {
        ".gitattributes": b""
    }
    xx.releases.push(another(xx, "1.1"), NAME)

    program = (
        "import datasets, sys; datasets.config.USE_PARQUET_EXPORT = False;"
        "print(sum(map(len, datasets.load_dataset(sys.argv[1], 'xx', revision='1.0').values())))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program, NAME])) == len(
        rows(xx.path / "1.0")
    )
    with Workspace.init(tmp_path / "theirs") as theirs:
        theirs.releases.pull(f"{NAME}@1.0")
        assert "zoume" not in theirs.gold("xx")["word"]
        theirs.releases.pull(NAME)
        assert theirs.gold("xx", min_tier="reviewed")["word"].to_list() == ["zoit", "zoume"]
        assert theirs.releases.push(another(theirs, "1.2", "zoon"), NAME).changed


@pytest.mark.parametrize("step", ["preupload", "commit", "tag"])
def test_a_push_that_failed_can_be_repeated(xx, hub, step):
    hub.before[step] = lambda repository: 403
    with pytest.raises(MorphgoldError, match="answered 403") as caught:
        xx.releases.push("1.0", NAME)
    assert TOKEN not in str(caught.value)
    xx.releases.push("1.0", NAME)
    assert (len(remote(hub).commits), list(remote(hub).tags)) == (2, ["1.0"])


def test_a_tag_is_never_moved(xx, hub, tmp_path):
    xx.releases.push("1.0", NAME)
    with (
        Workspace.init(tmp_path / "rival") as rival,
        pytest.raises(MorphgoldError, match="never moved"),
    ):
        rival.releases.push(another(rival, "1.0"), NAME)
    assert len(remote(hub).commits) == 2


def test_someone_elses_commit_is_not_overwritten(xx, hub):
    def edit(repository):
        repository.commit(
            repository.commits[repository.head] | {"README.md": b"theirs", "notes": b"kept"}
        )

    xx.releases.push("1.0", NAME)
    newer = another(xx, "1.1")
    hub.before["commit"] = edit
    with pytest.raises(MorphgoldError, match="someone else has just committed"):
        xx.releases.push(newer, NAME)
    with pytest.raises(MorphgoldError, match=f"--parent-commit {remote(hub).head}"):
        xx.releases.push(newer, NAME)
    assert list(remote(hub).tags) == ["1.0"]
    xx.releases.push(newer, NAME, parent_commit=remote(hub).head)
    assert remote(hub).commits[remote(hub).tags["1.1"]]["notes"] == b"kept"


def test_nothing_becomes_public_unasked_or_with_doubts_about_its_licence(xx, hub):
    hub.repositories[f"/datasets/{NAME}"] = Repository({"b" * 40: {}})
    with pytest.raises(MorphgoldError, match="is public"):
        xx.releases.push("1.0", NAME)
    doubtful = create(xx, "1.1", license="MIT")
    with pytest.raises(MorphgoldError, match=r"conflicts with mit.*--accept-licenses"):
        xx.releases.push(doubtful, NAME, public=True)
    assert xx.releases.push(doubtful, NAME, public=True, accept_licenses=True).changed


@pytest.mark.parametrize(("kind", "options"), [("sutra", {}), ("morphpiece", {"release": "1.0"})])
def test_a_tokenizer_is_pushed_with_a_card_that_names_its_release(xx, hub, cli, kind, options):
    folder = xx.tokenizers.train(kind, lang="xx", vocab_size=400, output=xx.path / "t", **options)
    assert cli("tokenizer", "push", folder, "lab/tokenizer")[0] == 0
    assert not xx.tokenizers.push(folder, "lab/tokenizer").changed
    pushed = hub.repositories["/lab/tokenizer"]
    assert "release **1.0**" in pushed.commits[pushed.head]["README.md"].decode()
    ids = load_tokenizer(folder).encode(" zoit")
    assert load_tokenizer("lab/tokenizer").encode(" zoit") == ids
    program = (
        "from transformers import AutoTokenizer;"
        "found = AutoTokenizer.from_pretrained('lab/tokenizer', trust_remote_code=True);"
        "print(found.encode(' zoit'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(ids)

    xx.tokenizers.train(kind, lang="xx", vocab_size=390, output=folder, **options)
    assert xx.tokenizers.push(folder, "lab/tokenizer").changed
    with pytest.raises(MorphgoldError, match="no folder here and no repository"):
        load_tokenizer("lab/nothing")
