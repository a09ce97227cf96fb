import zipfile

import polars as pl
import pytest

from morphgold import MorphgoldError
from morphgold.decompose.archive import read_archive, write_archive
from morphgold.decompose.learning import Recipe
from morphgold.decompose.neural import placed
from morphgold.decompose.segmenter import Segmenter
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth
from morphgold.morphology.gold import to_inflection
from morphgold.morphology.notation import parse, segmented
from morphgold.morphology.pack import Pack, shipped_pack
from tests import invented
from tests.samples import by_word, write

WORDS = invented.words(300)
TRAIN, DEV = invented.split(WORDS, 600)


def first(model, words):
    return model.predict(list(words)).filter(rank=0)


def accuracy(model, entries, column="canonical"):
    predicted = by_word(first(model, (entry[0] for entry in entries)), column)
    part = 1 if column == "segments" else 2
    return sum(predicted[entry[0]] == " ".join(entry[part]) for entry in entries) / len(entries)


def train(labels, words=WORDS, **recipe):
    return Segmenter.train(Pack(), invented.counts(words), labels, Recipe(**recipe))


@pytest.fixture(scope="module")
def model():
    return train(invented.labels(TRAIN))


def test_it_learns_splits_and_roots_that_only_the_corpus_can_tell(model):
    assert accuracy(model, DEV) > 0.95
    labels, new_roots = invented.labels(WORDS[:600]), WORDS[600:]
    assert accuracy(train(labels), new_roots) > 0.95
    assert accuracy(train(labels, WORDS[:1]), new_roots) < 0.85
    assert accuracy(train(invented.labels([])), new_roots) < 0.85


def test_analyses_are_ranked_and_few(model):
    rows = model.predict(["belukon", "Pirugume", "x", "a-b", "é" * 100])
    for _, ranked in rows.group_by("word"):
        assert ranked["rank"].to_list() == list(range(len(ranked))) and len(ranked) <= 3
        assert (
            ranked["confidence"].is_sorted(descending=True) and ranked["confidence"].sum() <= 1.0001
        )
    assert by_word(rows.filter(rank=0))["Pirugume"] == "Pirug ume"
    assert rows["word"].n_unique() == 5 and model.predict([]).is_empty()


def test_a_model_is_saved_whole_the_same_each_time_and_without_pickle(model, tmp_path):
    model.save(tmp_path / "a")
    train(invented.labels(TRAIN[::-1])).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert {n.rpartition(".")[2] for n in zipfile.ZipFile(tmp_path / "a").namelist()} == {
        "json",
        "parquet",
        "npy",
    }
    words = [entry[0] for entry in DEV]
    assert Segmenter.load(tmp_path / "a").predict(words).equals(model.predict(words))
    with pytest.raises(MorphgoldError, match="is not a morphgold model"):
        Segmenter.load(write(tmp_path, "c", "text"))


@pytest.mark.parametrize("lost", ["prior/read", "prior/families/slots", "ranker/weights"])
def test_a_model_that_lacks_a_part_is_refused_by_name(model, tmp_path, lost):
    model.save(path := tmp_path / "model.zip")
    write_archive(path, {name: p for name, p in read_archive(path).items() if name != lost})
    with pytest.raises(MorphgoldError, match=r"model\.zip.*is not a whole morphgold model"):
        Segmenter.load(path).predict(["belukon"])


def test_roots_and_splits_can_come_from_different_labels():
    surfaces = [segmented(word, segments, Depth.INFLECTION) for word, segments, _ in TRAIN[:300]]
    some = [
        segmented(word, segments, Depth.INFLECTION, forms[0])
        for word, segments, forms in TRAIN[300:340]
    ]
    roots = [Analysis(word, (), Depth.INFLECTION, (forms[0],)) for word, _, forms in TRAIN[340:]]
    labels = frames.to_frame([*surfaces, *some, *roots]).with_columns(tier=pl.lit("imported"))
    assert accuracy(train(labels), DEV) > 0.93


def test_morphs_that_have_no_surfaces_teach_their_root():
    irregular = frames.to_frame([parse("went", "go:root + it:infl")])
    labels = pl.concat(
        [invented.labels(TRAIN[:50]), irregular.with_columns(tier=pl.lit("imported"))]
    )
    assert irregular["segments"][0] is None
    assert "go" in train(labels).trained.ranker.labels["root"]


def test_canonical_labels_of_many_morphs_give_surfaces_and_roles():
    words = invented.words(300, prefixes=True)
    labelled, unseen = invented.split(words, 600)
    typed = (parse(word, " + ".join(forms)) for word, _, forms in labelled)
    model = train(frames.to_frame(typed).with_columns(tier=pl.lit("imported")), words)
    assert accuracy(model, unseen) > 0.93 and accuracy(model, unseen, "segments") > 0.93
    word, _, forms = next(entry for entry in unseen if len(entry[2]) == 3)
    assert first(model, [word]).select("roles", "root").row(0) == ("prs", forms[1])


def test_the_llm_counts_for_less_and_predictions_for_nothing():
    wrong = [(w, [w[:2], w[2:]], [w[:2], w[2:]]) for w, _, _ in TRAIN[250:]]
    scores = {
        tier: accuracy(
            train(pl.concat([invented.labels(TRAIN[:250]), invented.labels(wrong, tier=tier)])), DEV
        )
        for tier in ("imported", "llm_verified", "predicted")
    }
    assert scores["imported"] < 0.5 < scores["llm_verified"]
    assert scores["predicted"] == accuracy(train(invented.labels(TRAIN[:250])), DEV)


@pytest.fixture(scope="module")
def hindi():
    counts = read_wordfreq("hi")
    counts = counts.filter(pl.col("word").str.contains(r"^\p{Devanagari}+$"))
    return lambda labels: Segmenter.train(shipped_pack("hi"), counts, labels), counts["word"]


def test_gold_of_depth_inflection_does_not_teach_that_stems_stay_whole(hindi):
    learn, words = hindi
    shallow = to_inflection(first(learn(invented.labels([])), words[:3000]), shipped_pack("hi"))
    assert by_word(shallow)["आवश्यकता"] == "आवश्यकता"
    model = learn(shallow.with_columns(tier=pl.lit("imported")))
    predicted = first(model, ["आवश्यकता", "आवश्यकताओं"])["segments"].to_list()
    assert predicted == ["आवश्यक ता", "आवश्यक ता ओं"]


def test_a_few_corrections_do_not_overturn_the_rules(hindi):
    learn, words = hindi
    odd = [(w, [w[:1], w[1:]], [w[:1], w[1:]]) for w in words[2000:2080] if len(w) > 2]
    before = first(learn(invented.labels([])), words[:1000])
    after = first(learn(invented.labels(odd, tier="reviewed")), words[:1000])
    assert (before["segments"] == after["segments"]).mean() > 0.99


def test_a_gold_of_complex_words_alone_does_not_split_every_word():
    typed = (parse(word, f"{forms[0]} #{forms[1]}") for word, _, forms in TRAIN if len(forms) > 1)
    model = train(frames.to_frame(typed).with_columns(tier=pl.lit("imported")))
    assert accuracy(model, [entry for entry in DEV if len(entry[2]) == 1]) > 0.85


@pytest.mark.parametrize(
    ("output", "path"),
    [
        ("bat ing", ("batt ing", "bat ing")),
        ("batting", ("batting", "batting")),
        ("bet ing", None),
        ("dog s", None),
        ("", None),
    ],
)
def test_a_seq2seq_output_must_align_by_known_changes(output, path):
    assert placed("batting", output, {("t", "")}) == path


def test_seq2seq_learns_from_scratch_and_is_saved(tmp_path):
    words = invented.words(900)
    labelled, unseen = invented.split(words, len(words) - 150)
    model = train(invented.labels(labelled), words[:1], model="seq2seq", steps=250)
    assert accuracy(model, unseen, "segments") > 0.8
    model.save(tmp_path / "m")
    asked = [entry[0] for entry in unseen[:20]]
    assert Segmenter.load(tmp_path / "m").predict(asked).equals(model.predict(asked))


def test_an_untrained_checkpoint_cannot_spoil_the_default_model(model, tmp_path):
    from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration

    config = T5Config(vocab_size=384, d_model=16, d_ff=16, d_kv=8, num_layers=1, num_heads=1)
    config.decoder_start_token_id = 0
    T5ForConditionalGeneration(config).save_pretrained(tmp_path / "byt5")
    ByT5Tokenizer().save_pretrained(tmp_path / "byt5")
    checkpoint = str(tmp_path / "byt5")
    train(invented.labels(TRAIN), model="combined", checkpoint=checkpoint, steps=3).save(
        tmp_path / "m"
    )
    assert accuracy(Segmenter.load(tmp_path / "m"), DEV[:100]) == accuracy(model, DEV[:100])


@pytest.mark.parametrize("count", [0, 20])
def test_seq2seq_needs_labels(count):
    with pytest.raises(MorphgoldError, match="seq2seq model needs"):
        train(invented.labels(TRAIN[:count]), model="seq2seq")
