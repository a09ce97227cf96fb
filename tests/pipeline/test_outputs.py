"""morphgold replaces only what it wrote and nobody changed, unless it is told to."""

import shutil

import pytest

from morphgold import MorphgoldError, Workspace
from tests.samples import HINDI_GOLD, write

EXPORT = '[[exports]]\nformat = "tsv"\nlang = "hi"\noutput = "hi.tsv"\n'
WRITERS = {
    "export": lambda w, path, **more: w.export("tsv", lang="hi", output=path, **more),
    "snapshot": lambda w, path, **more: w.export(
        "tsv", lang="hi", output=path, track=False, **more
    ),
    "report": lambda w, path, **more: w.report(path, **more),
}


@pytest.fixture(params=WRITERS)
def writer(request, hindi):
    return lambda path, **more: WRITERS[request.param](hindi, path, **more)


def change_gold(workspace):
    workspace.correct("किताब", "कि|ताब", lang="hi")


def test_a_users_file_is_replaced_only_by_force(writer, tmp_path):
    notes = write(tmp_path, "notes", "mine")
    with pytest.raises(MorphgoldError, match=r"notes: was not written here.*--force"):
        writer(notes)
    assert notes.read_text() == "mine"
    writer(notes, force=True)
    assert notes.read_text() != "mine"


def test_an_ingested_lexicon_is_kept_even_behind_a_link(writer, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "gold.tsv")
    for name in ("gold.tsv", "link"):
        with pytest.raises(MorphgoldError, match="is the source 'gold'"):
            writer(tmp_path / name)
    assert (tmp_path / "gold.tsv").read_text() == HINDI_GOLD


@pytest.mark.parametrize("name", ["morphgold.db", "morphgold.toml", "models/hi.segmenter.zip"])
def test_not_even_force_replaces_the_workspaces_files(writer, hindi, tmp_path, name):
    (tmp_path / "link").symlink_to(hindi.path / name)
    for path in (hindi.path / name, tmp_path / "link"):
        with pytest.raises(MorphgoldError, match="belongs to the workspace"):
            writer(path, force=True)


def test_what_it_wrote_is_replaced_until_someone_changes_it(writer, hindi, tmp_path):
    writer(path := write(tmp_path, "out", ""))
    first = path.read_bytes()
    change_gold(hindi)
    writer(path)
    assert path.read_bytes() != first
    path.write_bytes(edited := path.read_bytes() + b"my row\n")
    with pytest.raises(MorphgoldError, match="was changed after it was written"):
        writer(path)
    hindi.run()
    assert path.read_bytes() == edited


def test_an_export_that_was_ingested_is_a_source(hindi):
    hindi.export("tsv", lang="hi", output=(path := hindi.path / "hi.tsv"))
    hindi.ingest_lexicon(path, lang="hi")
    before = path.read_bytes()
    change_gold(hindi)
    hindi.run()
    assert path.read_bytes() == before


def test_a_report_does_not_take_an_exports_place(hindi):
    hindi.export("tsv", lang="hi", output=hindi.path / "hi.tsv")
    with pytest.raises(MorphgoldError, match="is the workspace's export"):
        hindi.report(hindi.path / "hi.tsv")


def test_a_report_from_before_hashes_were_kept_is_replaced(hindi):
    old = write(hindi.path, "report.html", "<title>w · morphgold</title>\n<style></style>")
    assert "generator" in hindi.report().read_text() and old.exists()


def test_an_edited_output_of_the_settings_waits_for_force(hindi, caplog):
    write(hindi.path, "morphgold.toml", f"[languages.hi]\ndecompose = false\n{EXPORT}")
    hindi.run()
    edited = write(hindi.path, "hi.tsv", "my edits")
    for _ in range(2):
        assert hindi.run().select("name", "state").rows() == [("hi.tsv", "stale")]
        assert edited.read_text() == "my edits" and "--force" in caplog.text
    assert hindi.run(force=True)["state"].to_list() == ["built"]


def test_a_copy_leaves_the_originals_outputs_alone_and_a_move_keeps_them(hindi, tmp_path):
    write(hindi.path, "morphgold.toml", "[languages.hi]\ndecompose = false\n")
    hindi.export("tsv", lang="hi", output=(outside := tmp_path / "hi.tsv"))
    before = outside.read_bytes()
    hindi.close()
    with Workspace(shutil.copytree(hindi.path, tmp_path / "copy")) as copy:
        change_gold(copy)
        copy.run()
        with pytest.raises(MorphgoldError, match=r"belongs to the workspace .*workspace"):
            copy.export("tsv", lang="hi", output=outside)
    assert outside.read_bytes() == before
    with Workspace(hindi.path.rename(tmp_path / "moved")) as moved:
        change_gold(moved)
        moved.run()
    assert "कि @@ताब" in outside.read_text()


def test_a_treebank_is_not_marked_in_place(hindi, tmp_path):
    treebank = write(tmp_path, "a.conllu", text := "1\tकिताबें" + "\t_" * 8 + "\n\n")
    with pytest.raises(MorphgoldError, match="was not written here"):
        hindi.export("conllu", lang="hi", input=treebank, output=treebank)
    assert treebank.read_text() == text


def test_rejects_that_someone_has_begun_to_mend_stay(workspace, tmp_path):
    def ingest(bad):
        workspace.ingest_lexicon(
            write(tmp_path, "g.tsv", f"{HINDI_GOLD}{bad}\tक @@ख\t\n"), lang="hi"
        )
        return sorted((workspace.path / "rejects").iterdir())

    ingest("घर")
    [rejects] = ingest("घरों")
    rejects.write_text("mended")
    assert len(ingest("लड़के")) == 2 and rejects.read_text() == "mended"


def test_a_failed_build_leaves_status_as_it_was(hindi, monkeypatch):
    hindi.export("tsv", lang="hi", output=hindi.path / "hi.tsv")
    before = hindi.status()
    monkeypatch.setattr("morphgold.export.formats.to_text", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        hindi.export("tsv", lang="hi", output=hindi.path / "hi.tsv")
    assert hindi.status().equals(before)
