"""An invented language with a known grammar, for tests of learning.

A word is an optional prefix, a root and an optional ending. A root's final `a` is lost before an
ending, and `-on` is an ending in some words and the end of the root in others: only the corpus,
which has each root's other forms, can tell.
"""

import random

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth
from morphgold.morphology.notation import parse

ENDINGS = ("on", "it", "ume")


def words(count, seed=0, prefixes=False):
    """`(word, segments, canonical)` for every form of `count` roots."""
    rng, analyses = random.Random(seed), {}
    for _ in range(count):
        stem = "".join(rng.choice("bdgklmprs") + rng.choice("eiu") for _ in range(2)) + rng.choice(
            "bdgk"
        )
        root = stem + rng.choice(["", "a", "on"])
        start = ["zo"] if prefixes and rng.random() < 0.4 else []
        forms = [([root], [root])]
        forms += [([root.removesuffix("a"), ending], [root, ending]) for ending in ENDINGS]
        if not any(word.removeprefix("zo").startswith(stem) for word in analyses):
            analyses |= {"".join(start + s): (start + s, start + c) for s, c in forms}
    return [(word, *analysis) for word, analysis in analyses.items()]


def counts(entries):
    return pl.DataFrame({"word": [entry[0] for entry in entries], "count": 50})


def labels(entries, depth=Depth.INFLECTION, tier="imported"):
    typed = (parse(w, f"{'|'.join(s)} = {'+'.join(c)}", depth) for w, s, c in entries)
    return frames.to_frame(typed).with_columns(tier=pl.lit(tier))


def split(entries, size, seed=0):
    shuffled = random.Random(seed).sample(entries, len(entries))
    return shuffled[:size], shuffled[size:]


def tsv(entries):
    rows = (f"{word}\t{' @@'.join(segments)}\t{forms[0]}\n" for word, segments, forms in entries)
    return "word\tsegments\troot\n" + "".join(rows)
