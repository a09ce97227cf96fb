import polars as pl
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from morphgold import MorphgoldError, Workspace
from morphgold.db import tables
from morphgold.db.store import Store
from tests import samples

AWKWARD = [
    "null",
    "NaN",
    "it's",
    'a"b',
    "a,b",
    "\\N",
    "\\.",
    "x'); DROP TABLE evidence; --",
    "%s",
    "",
]


@pytest.fixture
def store(database_url):
    opened = Store(database_url)
    yield opened
    opened.close()


def add_claims(store, notes):
    rows = pl.DataFrame({"word": [f"w{n}" for n in range(len(notes))], "note": notes})
    with store.writing():
        run = store.runs.add("en", "correction")
        store.evidence.append("en", run, rows.with_columns(kind=pl.lit("claim")))


def test_the_migrations_build_the_schema_that_the_code_declares(store):
    with store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_text_stays_text(store):
    add_claims(store, [*AWKWARD, None])
    assert store.evidence.of("en", notes=True)["note"].to_list() == [*AWKWARD, None]


@pytest.mark.parametrize(
    "change", [tables.evidence.delete(), tables.evidence.update().values(rank=1)]
)
def test_evidence_is_append_only(store, change):
    add_claims(store, ["a"])
    with pytest.raises(sa.exc.DBAPIError, match="append-only"):
        store.database.execute(change)


def test_a_failed_unit_of_work_leaves_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.writing():
        add_claims(store, ["a"])
        raise KeyboardInterrupt
    assert store.evidence.of("en").is_empty()
    assert store.runs.languages() == []


def test_a_reader_keeps_its_snapshot(store, database_url):
    other = Store(database_url)
    with store.reading():
        assert store.evidence.of("en").is_empty()
        add_claims(other, ["a"])
        assert store.evidence.of("en").is_empty()
    assert len(store.evidence.of("en")) == 1
    other.close()


def test_a_store_from_a_newer_release_is_refused(store, database_url):
    store.database.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(MorphgoldError, match=r"has schema 9999.*upgrade morphgold"):
        Store(database_url)


def test_a_file_that_is_no_database_is_named(tmp_path):
    with pytest.raises(MorphgoldError, match=r"cannot use the store .*x\.db"):
        Store(samples.write(tmp_path, "x.db", "not a database, but long enough to be read as one"))


@pytest.mark.parametrize("url", ["postgres:/secret", "postgresql://me:secret@host:port/db"])
def test_a_malformed_url_does_not_show_its_password(url):
    with pytest.raises(MorphgoldError, match="malformed") as error:
        Store(url)
    assert "secret" not in str(error.value)


def test_a_whole_run_gives_the_same_files_on_every_database(tmp_path, database_url):
    corpus = samples.write(tmp_path, "hi.txt", samples.HINDI + "a\0b")
    gold = samples.write(tmp_path, "gold.tsv", samples.HINDI_GOLD)
    results = []
    for name, url in (("reference", ""), ("tested", database_url)):
        with Workspace.init(tmp_path / name, database_url=url) as workspace:
            workspace.ingest_corpus(corpus, lang="hi")
            workspace.ingest_lexicon(gold, lang="hi", depth="inflection")
            workspace.correct("घरों", "घर|ों", lang="hi")
            folder = workspace.tokenizers.train(
                "sutra", lang="hi", vocab_size=400, output=workspace.path / "t"
            )
            exported = workspace.export("tsv", lang="hi", output=workspace.path / "hi.tsv")
            assert set(workspace.status()["state"]) == {"current"}
            examples = workspace.show("घरों", lang="hi").examples
            results.append((exported.rows(), (folder / "tokenizer.json").read_bytes(), examples))
    assert results[0] == results[1]


def dump(store):
    queries = (
        sa.select(table).order_by(*table.primary_key) for table in tables.metadata.sorted_tables
    )
    return [store.database.rows(query) for query in queries]


def test_a_store_in_use_is_copied_there_and_back(hindi, database_url, tmp_path):
    hindi.correct("घरों", "घर|ों", lang="hi", note='"a",\n\\N')
    hindi.review.write_sheet("hi", output=tmp_path / "queue.csv", limit=3)
    hindi.releases.create("1", output=tmp_path / "1", segmenter=False)
    before, writer = dump(hindi._project.store), Store(hindi.path / "morphgold.db")
    with writer.writing():
        add_claims(writer, ["not committed yet"])
        hindi.backup(database_url)
    with Workspace(hindi.path, database_url=database_url) as moved:
        moved.backup(tmp_path / "back.db")
        assert dump(moved._project.store) == dump(Store(tmp_path / "back.db")) == before
        assert moved.correct("घरों", "घरो|ं", lang="hi")["segments"].item() == "घरो @@ं"
        with pytest.raises(MorphgoldError, match="is not empty"):
            hindi.backup(database_url)
    with pytest.raises(MorphgoldError, match="exists"):
        hindi.backup(tmp_path / "back.db")
