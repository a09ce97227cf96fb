"""Labels that leave something open: partial ones, and roots without a split."""

from itertools import permutations

import polars as pl
import pytest

from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Depth, Tier
from morphgold.morphology.composition.entries import Grounds
from morphgold.morphology.morphemes import Statements
from morphgold.morphology.notation import display
from morphgold.morphology.pack import shipped_pack
from tests.morphology.test_gold import EVIDENCE, PREDICTIONS, claim

WORD = "ungluers"
FULL, INFLECTION = Depth.FULL, Depth.INFLECTION
NO_STATEMENTS = Statements(
    pl.DataFrame(schema=["id", "morpheme", "facet", "value", "origin", "note", "author"])
)
DEEP = "un|glu|er|s = un# glue #er:deriv #s:infl"


def label(typed, depth=Depth.PARTIAL, word=WORD, **columns):
    return claim(typed, depth=depth, word=word, **columns)


def evidence_of(*rows):
    return pl.DataFrame([row | {"id": n, "run": n} for n, row in enumerate(rows, 1)], EVIDENCE)


def entry(*rows, predicted=DEEP, word=WORD, keeps_tiers=False, **options):
    """Its analysis, root, tier and depth."""
    guess = label(predicted, FULL, word) | {"confidence": 0.6, "ending_confidence": 0.8}
    entries = gold.resolve(
        evidence_of(*rows),
        pl.DataFrame([guess], PREDICTIONS),
        shipped_pack("en"),
        grounds=Grounds({}, NO_STATEMENTS, keeps_tiers),
        **options,
    ).filter(word=word)
    if entries.is_empty():
        return None
    (analysis,) = frames.analyses(entries)
    return display(analysis), *entries.select("root", "tier", "depth").row(0)


PARTIAL = label("un|gluers", source="dictionary")
ENDINGS = label("ungluer|s", INFLECTION)
BY_MODEL = ("un|glu|er|s = un + glue + er + s", "glue", "predicted", "full")


def test_a_partial_label_stands_until_full_depth_is_asked_for():
    assert entry(PARTIAL) == ("un|gluers", None, "imported", "partial")
    assert entry(PARTIAL, depth=FULL) == BY_MODEL
    assert entry(PARTIAL, depth=FULL, min_tier=Tier.IMPORTED) is None
    vouched = entry(PARTIAL, depth=FULL, min_tier=Tier.IMPORTED, for_boundaries=True)
    assert vouched == ("un|gluers", None, "imported", "partial")


def test_a_candidate_that_lacks_its_boundary_does_not_replace_it():
    kept = entry(PARTIAL, predicted="ungluer #s", depth=FULL)
    assert kept == ("un|gluers", None, "predicted", "partial")


def test_a_full_label_that_keeps_its_boundary_comes_before_the_model():
    full = label("un|gluer|s", FULL, priority=-1)
    assert entry(PARTIAL, full, depth=FULL) == ("un|gluer|s", None, "imported", "full")


def test_it_says_nothing_at_depth_inflection():
    assert entry(PARTIAL, depth=INFLECTION) == ("ungluer|s", "ungluer", "predicted", "inflection")
    assert entry(PARTIAL, depth=INFLECTION, min_tier=Tier.IMPORTED) is None
    assert entry(PARTIAL | {"priority": 1}, ENDINGS, depth=INFLECTION)[2] == "imported"


@pytest.mark.parametrize("priority", [-1, 0, 1])
def test_the_labels_of_endings_and_of_a_dictionary_both_hold(priority):
    for rows in permutations([PARTIAL | {"priority": priority}, ENDINGS]):
        assert entry(*rows) == ("un|gluer|s", "ungluer", "imported", "partial")
        assert entry(*rows, depth=FULL) == BY_MODEL
        assert entry(*rows, predicted="unglue #er #s", depth=FULL)[0] == "un|gluer|s"
        assert gold.labels(evidence_of(*rows))["segments"].to_list() == ["ungluer s"]
        assert gold.partial_labels(evidence_of(*rows))["segments"].to_list() == ["un gluers"]


def test_a_union_keeps_what_was_restored():
    rows = [label("unti|ed = untie + ed", INFLECTION, "untied"), label("un|tied", word="untied")]
    assert entry(*rows, word="untied", predicted="untied")[0] == "un|ti|ed = un + tie + ed"


def test_what_a_person_decided_takes_no_boundary_from_a_dictionary():
    decided = ENDINGS | {"tier": "reviewed"}
    assert entry(PARTIAL, decided) == ("ungluer|s", "ungluer", "reviewed", "inflection")


def test_a_capital_takes_both_labels_of_its_lower_case():
    capital = entry(PARTIAL, ENDINGS, word="Ungluers", predicted="Ungluers")
    assert capital[0].startswith("Un|gluer|s") and capital[2] == "imported"


def test_a_label_without_surfaces_takes_the_prediction():
    hidden = PARTIAL | {"segments": None}
    assert entry(hidden) == entry(hidden, depth=FULL) == BY_MODEL
    stated = ("un + gluers", None, "imported", "partial")
    assert entry(hidden, min_tier=Tier.IMPORTED) == entry(hidden, keeps_tiers=True) == stated


def test_a_lexicons_stem_splits_a_piece_and_takes_no_boundary_away():
    partial, stem = label("bed|rooms", word="bedrooms"), label("bedroom", FULL, "bedroom")
    asked = {"word": "bedrooms", "predicted": "bed:root room:root #s:infl", "depth": FULL}
    assert entry(partial, stem, **asked)[0] == "bed|room|s"
    assert entry(partial, stem | {"tier": "reviewed"}, **asked)[0] == "bedroom|s"
    piece = label("room:root #s:deriv", FULL, "rooms")
    assert entry(partial, piece, **asked | {"depth": None})[::2] == ("bed|room|s", "imported")


ROOT = label("= think", INFLECTION, "thought")
THOUGHT = {"word": "thought", "predicted": "though|t = though #t:infl"}


@pytest.mark.parametrize("depth", [None, INFLECTION, FULL])
@pytest.mark.parametrize("with_morphs", [False, True])
def test_a_bare_root_takes_the_predicted_split(depth, with_morphs):
    split = entry(ROOT, **THOUGHT, depth=depth, with_morphs=with_morphs)
    assert split == ("though|t = think + t", "think", "predicted", depth or INFLECTION)


def test_a_bare_root_stays_where_no_guess_is_wanted():
    bare = ("? (root think)", "think", "imported", "inflection")
    assert entry(ROOT, **THOUGHT, min_tier=Tier.IMPORTED) == bare
    assert entry(ROOT, **THOUGHT, keeps_tiers=True) == bare
    assert entry(ROOT, **THOUGHT, min_tier=Tier.IMPORTED, with_morphs=True) is None
    assert entry(ROOT | {"tier": "reviewed"}, **THOUGHT)[::2] == (bare[0], "reviewed")
