from itertools import permutations

import polars as pl

from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Depth, Tier
from morphgold.morphology.notation import parse
from morphgold.morphology.pack import shipped_pack

EVIDENCE = frames.SCHEMA | {
    **dict.fromkeys(("id", "run", "target", "rank", "priority", "source_id"), pl.Int64),
    **dict.fromkeys(("kind", "tier", "status", "source"), pl.String),
    "confidence": pl.Float64,
}
PREDICTIONS = frames.SCHEMA | {
    "rank": pl.Int64,
    "confidence": pl.Float64,
    "ending_confidence": pl.Float64,
}


def claim(typed, tier="imported", depth=Depth.FULL, word="players", **columns):
    analysis = dict(zip(frames.COLUMNS, frames.to_row(parse(word, typed, depth)), strict=True))
    usual = {"kind": "claim", "rank": 0, "priority": 0, "source": "a"}
    return analysis | usual | {"tier": tier} | columns


def resolve(*rows, predicted=(), **options):
    numbered = [row | {"id": n, "run": n} for n, row in enumerate(rows, 1)]
    guesses = [row | {"confidence": 0.6, "ending_confidence": 0.8} for row in predicted]
    evidence, predictions = pl.DataFrame(numbered, EVIDENCE), pl.DataFrame(guesses, PREDICTIONS)
    entries = gold.resolve(evidence, predictions, shipped_pack("en"), **options)
    return entries.select("segments", "tier", pl.col("confidence").round(3)).rows()


def test_the_highest_tier_wins_in_any_order():
    rows = [claim("p|layers", "llm_verified"), claim("pl|ayers"), claim("player|s", "reviewed")]
    for order in permutations(rows):
        assert resolve(*order, predicted=[claim("play|ers")]) == [("player s", "reviewed", 0.99)]


def test_ties_go_by_priority_and_never_by_order():
    rows = [claim("player|s", source="b"), claim("play|ers", source="c"), claim("player|s")]
    assert {resolve(*order)[0] for order in permutations(rows)} == {("player s", "imported", 0.633)}
    assert resolve(*rows, claim("pl|ayers", priority=1)) == [("pl ayers", "imported", 0.95)]


def test_a_retraction_uncovers_the_next_claim():
    retraction = {"word": "players", "kind": "retraction", "target": 2}
    rows = resolve(claim("player|s"), claim("play|ers", "reviewed"), retraction)
    assert rows == [("player s", "imported", 0.95)]


def test_a_doubt_ranks_an_import_below_the_llm():
    rows = [
        claim("no|t", word="not"),
        claim("not", "predicted", word="not", kind="doubt", target=1),
    ]
    assert resolve(*rows, predicted=[claim("no|t", word="not")]) == [("not", "predicted", 0.5)]
    assert resolve(*rows, claim("n|ot", "llm_verified", word="not"))[0][0] == "n ot"


def test_a_word_flagged_as_no_word_leaves_the_gold():
    flag = {"word": "players", "kind": "claim", "tier": "reviewed"}
    assert resolve(claim("player|s"), flag | {"status": "not-a-word"}) == []
    assert len(resolve(claim("player|s"), flag | {"status": "name"})) == 1


def test_only_depth_full_lets_a_prediction_refine_an_import():
    shallow, deep = claim("player|s", depth=Depth.INFLECTION), [claim("play #er #s")]
    assert resolve(shallow, predicted=deep) == [("player s", "imported", 0.95)]
    assert resolve(shallow, predicted=deep, depth=Depth.FULL) == [("play er s", "predicted", 0.6)]
    vouched = {"predicted": deep, "depth": Depth.FULL, "min_tier": Tier.IMPORTED}
    assert resolve(shallow, **vouched) == []
    assert resolve(shallow, **vouched, for_boundaries=True)[0][0] == "player s"
    assert resolve(shallow, predicted=[claim("pl #ay #ers")], depth=Depth.FULL)[0][0] == "player s"


def test_a_prediction_has_its_own_confidence_at_depth_inflection():
    rows = resolve(predicted=[claim("play #er #s")], depth=Depth.INFLECTION)
    assert rows == [("player s", "predicted", 0.8)]


def test_a_capitalised_word_takes_the_evidence_for_its_lower_case():
    rows = resolve(claim("player|s"), predicted=[claim("Players", word="Players")])
    assert rows == [("Player s", "imported", 0.95), ("player s", "imported", 0.95)]
