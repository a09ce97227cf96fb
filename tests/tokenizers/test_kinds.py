import itertools
import json
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
import regex

from morphgold import MorphgoldError, load_tokenizer
from morphgold.morphology.script import akshara_edges
from morphgold.tokenizers import baselines, lattice
from morphgold.tokenizers.flota import Flota
from morphgold.tokenizers.morph import train_morph
from morphgold.tokenizers.plain import PlainTokenizer, bpe_model, specification, token_count
from morphgold.tokenizers.regeneration import cuts
from tests.samples import HINDI
from tests.tokenizers.texts import EVERY


@pytest.mark.parametrize("kind", EVERY)
def test_a_vocabulary_has_the_size_asked_for(folders, kind):
    tokenizer = load_tokenizer(folders(kind))
    wanted = {"sutra": 5000, "morphpiece": 450, "fused": 450}.get(kind, 1500)
    assert wanted - 45 * (kind == "superbpe") - 1 <= tokenizer.vocab_size <= wanted
    assert len(set(tokenizer.tokens)) == tokenizer.vocab_size
    assert tokenizer.end_of_text == 0


@pytest.fixture(scope="module")
def few(hindi_pretokens):
    common = hindi_pretokens.sort("count", "pretoken", descending=True).head(4000)
    return common.with_columns(pl.col("count") // 5000 + 1)


def test_morph_finds_more_boundaries_than_bpe_within_its_budget(folders, few, hindi_boundaries):
    morph, bpe = load_tokenizer(folders("morph")), load_tokenizer(folders("bpe"))
    assert token_count(morph, few) <= 1.105 * token_count(bpe, few)
    words = hindi_boundaries.filter(pl.format(" {}", "word").is_in(few["pretoken"].implode()))
    recalls = [
        np.mean([int(offset) in cuts(tokenizer, word) for word, offset in words.iter_rows()])
        for tokenizer in (morph, bpe)
    ]
    assert recalls[0] > recalls[1] + 0.15
    assert cuts(morph, "किताबों") == {5}
    listed = set(words["word"])
    others = [w for p in few["pretoken"] if (w := p.strip()) and w not in listed]
    needless = [sum(len(cuts(t, w) - akshara_edges(w)) for w in others) for t in (morph, bpe)]
    assert needless[0] < needless[1] / 2


def test_training_gives_the_same_tokenizer_whatever_the_order(folders, few, hindi_gold):
    shuffled = few.sample(fraction=1, shuffle=True, seed=0)
    for again in (
        train_morph(shuffled, hindi_gold, 1500),
        baselines.train_bpe(shuffled, 1500),
        baselines.train_wordpiece(shuffled, 1500),
    ):
        assert again.fingerprint == load_tokenizer(folders(again.kind)).fingerprint


@pytest.mark.parametrize("seed", range(5))
def test_the_lattice_kernels_equal_their_plain_versions(seed):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("ab"), rng.integers(1, 8))) for _ in range(12)]
    text, starts = "".join(words), np.cumsum([0, *map(len, words)])
    codes = np.frombuffer(text.encode("utf-32-le"), np.int32)
    hashes, begins, ends = lattice.substrings(codes, starts, np.ones(len(text) + 1, bool))
    pieces = {text[i:j]: h for h, i, j in zip(hashes, begins, ends, strict=True)}
    fixed = np.array([len(piece) == 1 for piece in pieces])
    scores = np.where(
        fixed | (rng.random(len(pieces)) < 0.5), -1 - rng.random(len(pieces)), -np.inf
    )
    costs = rng.normal(size=len(text))

    def total(scored):
        def best(i, j):
            ways = (
                (scored[text[i:k]] + rest[0], costs[i] + rest[1])
                for k in range(i + 1, j + 1)
                for rest in [best(k, j)]
            )
            return max(ways, key=lambda way: round(way[0], 9), default=(0, 0))

        return sum(best(i, j)[1] for i, j in itertools.pairwise(starts))

    # Covers of the same pieces in another order tie, so they are made to cost the same.
    costs[:] = np.repeat(rng.normal(size=len(words)), np.diff(starts))
    built = lattice.build(codes, starts, np.array(list(pieces.values())))
    scored = dict(zip(pieces, scores, strict=True))
    now = total(scored)
    assert lattice.covers(built, scores, costs, np.ones(len(words)))[1] == pytest.approx(now)
    worth = [0 if len(p) == 1 else total(scored | {p: -np.inf}) - now for p in pieces]
    assert lattice.worth(built, scores, costs, fixed) == pytest.approx(worth)


def test_superbpe_crosses_spaces(folders):
    assert any(" " in piece.strip() for piece in load_tokenizer(folders("superbpe")).pieces(HINDI))


def test_morphtok_splits_by_the_lexicon_and_strands_no_vowel_sign(folders):
    morphtok = load_tokenizer(folders("morphtok"))
    assert morphtok.pieces(" करने") == [" कर", "ने"]
    assert not any(regex.match(r"\p{M}", piece) for piece in morphtok.pieces(" लोगों की बातें"))


def test_wordpiece_gives_back_what_it_knows(folders):
    wordpiece = load_tokenizer(folders("wordpiece"))
    assert wordpiece.decode(wordpiece.encode(HINDI)) == HINDI
    assert wordpiece.pieces("漢") == ["<|unk|>"]


@pytest.mark.parametrize(
    ("k", "pieces"), [(1, ["desirable"]), (2, [" un", "desirable"]), (3, [" un", "desirable", "s"])]
)
def test_flota_takes_the_longest_tokens(k, pieces):
    vocabulary = [" und", "es", "irable", " un", "desirable", "s", "a", " "]
    flota = Flota(PlainTokenizer("bpe", specification(bpe_model(vocabulary, []))), k)
    assert flota.pieces(" undesirables") == pieces


def test_flota_is_saved_and_can_wrap_by_name(folders):
    saved, named = load_tokenizer(folders("flota")), load_tokenizer(f"flota:{folders('bpe')}")
    assert (
        saved.encode(HINDI) == named.encode(HINDI) != load_tokenizer(folders("bpe")).encode(HINDI)
    )


def test_a_damaged_folder_is_named(folders, tmp_path):
    (tmp_path / "morphgold.json").write_text('{"format": 1, "kind": "morphpiece"}')
    (tmp_path / "morphpiece.json").write_text("[]")
    with pytest.raises(MorphgoldError, match="is not a whole tokenizer"):
        load_tokenizer(tmp_path)
    with pytest.raises(MorphgoldError, match="holds no tokenizer"):
        load_tokenizer(str(tmp_path / "missing"))


@pytest.mark.parametrize("kind", ["morphpiece", "older"])
def test_loading_runs_no_code_from_the_folder(folders, kind, tmp_path):
    if kind == "older":
        (tmp_path / "vocab.txt").write_text("a\n")
    else:
        load_tokenizer(folders(kind)).save(tmp_path)
    settings = {"auto_map": {"AutoTokenizer": ["own.Own", None]}, "tokenizer_class": "Own"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    for path in (tmp_path / "own.py", *tmp_path.glob("*.py")):
        path.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(MorphgoldError) if kind == "older" else nullcontext():
        assert load_tokenizer(tmp_path).encode("a")
    assert not (tmp_path / "ran").exists()
