"""What is learned from which labels, and by which kind of model.

Gold of depth `inflection` trains a ranker of endings, and stems are split apart from it: by a
second ranker if there is enough full-depth gold, and otherwise by IMDP. So such gold cannot teach
that compounds stay whole. Where full-depth gold prevails, one ranker does it all.

The rankers are imported late, since Numba, LightGBM and torch are slow to load.
"""

from typing import Literal, NamedTuple, Protocol

import polars as pl

from morphgold.decompose import paths
from morphgold.decompose.archive import Parts
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Analysis, Depth, Tier


class Recipe(NamedTuple):
    model: Literal["default", "seq2seq", "combined"] = "default"
    checkpoint: str | None = None
    steps: int = 6000


class Ranks(Protocol):
    def rank(self, queries: pl.DataFrame) -> pl.DataFrame: ...

    def parts(self) -> Parts: ...


def train_ranker(
    examples: pl.DataFrame, prior: Unsupervised, depth: Depth, recipe: Recipe
) -> tuple[Ranks, pl.DataFrame]:
    """A ranker, and its rankings of the examples while they were held out."""
    from morphgold.decompose.ranker import Ranker

    default = None if recipe.model == "seq2seq" else Ranker(examples, prior, depth)
    if default and recipe.model == "default":
        return default, default.train()
    from morphgold.decompose.neural import NeuralRanker

    neural = NeuralRanker(examples, prior, depth, default)
    return neural, neural.train(recipe.checkpoint, recipe.steps)


def load_ranker(parts: Parts, prior: Unsupervised, depth: Depth) -> Ranks:
    if "share" in parts:
        from morphgold.decompose.neural import NeuralRanker

        return NeuralRanker.from_parts(parts, prior, depth)
    from morphgold.decompose.ranker import Ranker

    return Ranker.from_parts(parts, prior, depth)


def curriculum(labels: pl.DataFrame, prior: Unsupervised) -> dict[Depth, pl.DataFrame]:
    """Which rankers to train, and on what."""
    pack = prior.given_pack
    full = labels.filter(pl.col("segments").is_not_null(), depth=Depth.FULL.value)
    # However many labels an LLM adds, the gold of people sets the depth, if there is enough.
    trusted = labels.filter(pl.col("tier") != Tier.LLM_VERIFIED.value)
    voters = trusted if len(trusted) >= paths.FEW else labels
    enough = len(full) >= paths.FEW
    mostly_full = 2 * len(voters.filter(depth=Depth.FULL.value)) > len(voters)
    if mostly_full and len(full) and (enough or not pack.paradigms):
        return {Depth.FULL: _with_bare_roots(labels, prior)}
    endings = {Depth.INFLECTION: gold.to_inflection(labels, pack)}
    return endings | ({Depth.FULL: _with_bare_roots(full, prior)} if enough else {})


def _with_bare_roots(labels: pl.DataFrame, prior: Unsupervised) -> pl.DataFrame:
    """A gold that lists only complex words, as MorphyNet does, would teach that none is simple.

    Its roots are simple by its own account, so those that are words of the corpus join it.
    """
    if labels.select((pl.col("roles").str.len_chars() == 1).mean()).item() > 0.02:
        return labels
    split = labels.filter(depth=Depth.FULL.value)
    roots = set(split.select(frames.pieces("root").explode().drop_nulls()).to_series())
    bare = sorted(root for root in roots - set(labels["word"]) if root in prior.counts)
    implied = frames.to_frame(map(Analysis.whole, bare)).with_columns(
        tier=pl.lit(Tier.IMPORTED.value)
    )
    return pl.concat([labels, implied], how="diagonal")
