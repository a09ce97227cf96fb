import json
import random

import pytest

from morphgold import MorphgoldError, load_tokenizer
from morphgold.tokenizers.regeneration import cuts
from tests import invented, samples

ENTRIES = invented.words(90)
TRAIN, DEV = invented.split(ENTRIES, 280)


@pytest.fixture
def xx(workspace, tmp_path):
    """Each line keeps to a few roots, so that word vectors have something to learn."""
    rng, words = random.Random(0), [word for word, _, _ in ENTRIES]
    starts = (4 * rng.randrange(len(words) // 4) for _ in range(3000))
    text = "".join(f"{' '.join(rng.choices(words[n : n + 8], k=8))}\n" for n in starts)
    workspace.ingest_corpus(samples.write(tmp_path, "xx.txt", text), lang="xx")
    for name, entries in (("train", TRAIN), ("dev", DEV)):
        file = samples.write(tmp_path, f"{name}.tsv", invented.tsv(entries))
        workspace.ingest_lexicon(file, lang="xx", depth="inflection", held_out=name == "dev")
    return workspace


def train(workspace, kind, size=450, **options):
    options = {"lang": "xx", "output": workspace.path / kind} | options
    return workspace.tokenizers.train(kind, vocab_size=size, **options)


def states(workspace, kind="tokenizer"):
    return dict(workspace.status().filter(kind=kind).select("name", "state").iter_rows())


def test_scores_are_stored_plotted_and_watched(xx, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("morphgold.evaluate.semantics.MLP_STEPS", 50)
    for kind in ("morph", "bpe", "superbpe"):
        train(xx, kind, 600)
    plot, text = tmp_path / "plot.svg", samples.write(tmp_path, "unseen.txt", "bakit 漢\n")
    code, printed, _ = cli(
        "evaluate", "tokenizers", "--lang", "xx", "--text", text, "--plot", plot, "--json"
    )
    scores = {(row["subject"], row["metric"]): row for row in json.loads(printed)}
    assert code == 0
    assert scores["morph", "boundary_f1"]["low"] > scores["bpe", "boundary_f1"]["high"]
    assert f"words:{len(DEV)}" in scores["bpe", "boundary_f1"]["signature"]
    assert scores["morph", "round_trips"]["value"] == 1
    assert 0.3 < scores["morph", "linear_r2"]["value"] < 1
    assert ">superbpe<" in plot.read_text()
    assert len(xx._project.store.scores.latest()) == len(scores)
    train(xx, "bpe", 400)
    assert [name for name, state in states(xx, "scores").items() if state == "stale"] == [
        "scores of bpe in xx"
    ]


def test_words_with_labels_are_never_scored(xx, tmp_path, caplog):
    both = samples.write(tmp_path, "both.tsv", invented.tsv(ENTRIES))
    scores = xx.tokenizers.evaluate(train(xx, "bpe"), lang="xx", gold=both, semantic=False)
    assert f"words:{len(DEV)}|" in scores["signature"][0]
    assert f"{len(TRAIN)} words are not scored" in caplog.text


@pytest.mark.parametrize("kind", ["morph", "sutra", "morphpiece", "morphtok"])
def test_a_rebuild_follows_the_gold_and_keeps_ids(xx, kind, cli):
    train(xx, "bpe")
    old = load_tokenizer(train(xx, kind, min_tier="imported", keep_ids=True))
    recut = [(w, [w[:-2], "me"], [w[:-2]]) for w, segments, _ in TRAIN if segments[-1] == "ume"]
    better = samples.write(xx.path, "better.tsv", invented.tsv(recut))
    xx.ingest_lexicon(better, lang="xx", depth="inflection", priority=1)
    assert [name for name, state in states(xx).items() if state == "stale"] == [kind]
    assert xx.run().filter(kind="tokenizer", state="built")["name"].to_list() == [kind]

    new, difference = load_tokenizer(xx.path / kind), xx.tokenizers.diff(xx.path / kind)
    assert set(difference.added) == set(new.tokens) - set(old.tokens) != set()
    assert all(
        new.tokens[n] == name for n, name in enumerate(old.tokens) if name not in difference.removed
    )
    assert difference.moved == 0
    changed = [w for w, _, _ in ENTRIES if old.pieces(f" {w}") != new.pieces(f" {w}")]
    assert changed == [w for w, _, _ in ENTRIES if f" {w}" in difference.words["word"]]
    assert 0 < difference.share < 1
    assert "of running text" in cli("tokenizer", "diff", xx.path / kind)[1]
    text = " ".join(changed)
    assert new.decode(new.encode(text)) == text

    rows = json.loads((xx.path / kind / "embedding_map.json").read_text())["rows"]
    assert {new.tokens[int(number)] for number in rows} == set(difference.added)
    assert all(old.decode(ids) == new.decode([int(n)]) for n, ids in rows.items())


def test_it_says_how_many_reviewed_words_it_cuts_otherwise(xx, cli):
    word = TRAIN[0][0]
    xx.correct(word, f"{word[0]}|{word[1:]}", lang="xx", depth="inflection")
    arguments = ("--lang", "xx", "--vocab-size", 450, "--min-tier", "imported", "-o", xx.path / "t")
    _, _, message = cli("tokenizer", "train", "sutra", *arguments)
    made = cuts(load_tokenizer(xx.path / "t"), word)
    assert made != {1}
    assert f"of 1 reviewed words of xx, it cuts {int(bool(made - {1}))} where" in message


def test_one_tokenizer_covers_several_languages(xx, hindi, cli):
    folder = train(xx, "morphpiece", 900, lang=["xx", "hi"], min_tier="imported", min_count=0)
    word, _, forms = next(entry for entry in TRAIN if len(entry[1]) > 1)
    assert load_tokenizer(folder).pieces(" लड़कियों") == ["लड़की", "#ियों"]
    assert load_tokenizer(folder).pieces(f" {word}") == [forms[0], f"#{forms[1]}"]
    assert cli("tokenizer", "compare", " लड़कियों", "--lang", "hi")[1].split() == [
        "morphpiece",
        "2",
        "लड़की|#ियों",
    ]
    xx.correct("घरों", "घर|ों", lang="hi")
    assert xx.status().filter(kind="tokenizer")["reason"].item() == "the hi gold changed"


def test_mistakes_are_named(xx, tmp_path):
    with pytest.raises(MorphgoldError, match="fuse is an option of morphpiece, not of bpe"):
        train(xx, "bpe", fuse=True)
    with pytest.raises(MorphgoldError, match="has not been rebuilt"):
        xx.tokenizers.diff(train(xx, "bpe"))
    samples.write(tmp_path, "xx.txt", "another text\n")
    with pytest.raises(MorphgoldError, match="files of xx have changed"):
        train(xx, "superbpe")
