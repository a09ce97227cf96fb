"""The seq2seq model as a ranker: alone, or adding its candidates to those of the default one."""

import numpy as np
import polars as pl
from rapidfuzz.distance import Prefix

from morphgold.decompose import calibration, paths
from morphgold.decompose.archive import Parts, nested, under
from morphgold.decompose.ranker import Ranker, agrees
from morphgold.decompose.seq2seq import Network
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.errors import MorphgoldError
from morphgold.morphology import frames
from morphgold.morphology.align import align
from morphgold.morphology.analysis import Depth

_MOST_HELD_OUT = 2000
_FALLBACK = 0.01
_PATHS = {"id": pl.Int64, "segments": pl.String, "canonical": pl.String, "p": pl.Float64}


def placed(word: str, output: str, rewrites: set[tuple[str, str]]) -> tuple[str, str] | None:
    """An output as a path, if it aligns with the word by changes that the labels also show.

    A network that miscopies a letter would otherwise invent a root.
    """
    forms = output.split()
    surfaces = align(word, forms) if forms else None
    if surfaces is None:
        return None
    segments, canonical = paths.fuse(" ".join(surfaces), " ".join(forms))
    for surface, form in zip(segments.split(" "), canonical.split(" "), strict=True):
        shared = Prefix.similarity(surface, form)
        if surface != form and (surface[shared:], form[shared:]) not in rewrites:
            return None
    return segments, canonical


class NeuralRanker:
    """Without a default ranker, the rules answer where no output of the network can be placed."""

    def __init__(
        self, labels: pl.DataFrame, prior: Unsupervised, depth: Depth, default: Ranker | None
    ) -> None:
        self._labels = labels
        self._prior = prior
        self._depth = depth
        self._default = default
        self._rewrites = set(paths.pieces(labels).select("dropped", "added").iter_rows())
        self._share = 1 - _FALLBACK
        self._calibration = calibration.UNCHANGED
        self._network: Network

    def train(self, checkpoint: str | None, steps: int) -> pl.DataFrame:
        """Returns held-out rankings: the default ranker's if there is one, else the network's."""
        split = self._labels.filter(~pl.col("open")).drop_nulls("segments")
        if len(split) < paths.FEW:
            raise MorphgoldError(
                f"a seq2seq model needs at least {paths.FEW} labelled splits, and there are "
                f"{len(split)}; use the default model"
            )
        held = split.filter(fold=1).sample(fraction=1, shuffle=True, seed=0)
        held = held.head(min(_MOST_HELD_OUT, len(split) // 20 + 10)).sort("id")
        target = pl.coalesce("canonical", "segments").str.replace_all(paths.FUSED, " ")
        pairs = split.join(held, on="word", how="anti", maintain_order="left").select(
            "word", target, "weight"
        )
        texts = [*pairs["word"], *pairs["canonical"]]
        self._network = Network.pretrained(checkpoint) if checkpoint else Network.new(texts)
        if self._network.spells(texts[:: len(texts) // 500 + 1]) < 0.9:
            raise MorphgoldError(
                f"{checkpoint} cannot spell these words; name a byte-level model, such as "
                "google/byt5-small"
            )
        self._network.fit(pairs.rows(), steps, tuning=checkpoint is not None)

        generated = self._generate(held)
        if self._default is None:
            others = self._others(held)
        else:
            checks = self._default.train()
            others = checks.join(held, on="id", how="semi").rename({"confidence": "p"})
            shares = np.linspace(0, 0.9, 10).tolist()
            self._share = max(
                shares, key=lambda share: self._likelihood(generated, others, share, held)
            )
        ranked = self._mixed(generated, others, self._share)
        self._calibration = calibration.fit(ranked, held, paths.answer(self._depth))
        return (
            checks
            if self._default
            else self._as_checked(calibration.apply(self._calibration, ranked), held)
        )

    def _as_checked(self, ranked: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
        checked = ranked.with_columns(right=agrees(ranked, held))
        return checked.with_columns(
            support=(pl.col("confidence") * pl.col("right")).sum().over("id")
        )

    def _likelihood(
        self, generated: pl.DataFrame, others: pl.DataFrame, share: float, held: pl.DataFrame
    ) -> float:
        first = self._as_checked(self._mixed(generated, others, share), held).filter(rank=0)
        return float((first["support"] + 0.01).log().sum())

    def rank(self, queries: pl.DataFrame) -> pl.DataFrame:
        ranked = self._mixed(self._generate(queries), self._others(queries), self._share)
        return calibration.apply(self._calibration, ranked)

    def _generate(self, queries: pl.DataFrame) -> pl.DataFrame:
        outputs = self._network.generate(queries["word"].to_list())
        rows = [
            (number, *path, p)
            for number, word, beams in zip(queries["id"], queries["word"], outputs, strict=True)
            for text, p in beams
            if (path := placed(word, text, self._rewrites))
        ]
        return pl.DataFrame(rows, _PATHS, orient="row")

    def _others(self, queries: pl.DataFrame) -> pl.DataFrame:
        if self._default:
            return self._default.rank(queries).rename({"confidence": "p"})
        return self._prior.propose(queries, self._depth).with_columns(p=pl.col("rules").exp())

    def _mixed(self, generated: pl.DataFrame, others: pl.DataFrame, share: float) -> pl.DataFrame:
        """The probability that the network spent on what could not be placed goes to the others."""
        spent = generated.group_by("id").agg(spent=pl.col("p").sum())
        rest = 1 - share * pl.col("spent").fill_null(0)
        others = others.join(spent, on="id", how="left", maintain_order="left")
        if self._default is None:
            rest = pl.min_horizontal(rest, _FALLBACK)
        both = pl.concat(
            [
                others.select("id", *frames.MORPH_COLUMNS, p=pl.col("p") * rest),
                generated.with_columns(pl.col("p") * share),
            ],
            how="diagonal",
        )
        summed = both.group_by("id", "segments", "canonical", maintain_order=True).agg(
            pl.col(paths.TAGS).first(), pl.col("p").sum()
        )
        return paths.pooled(summed, paths.answer(self._depth))

    def parts(self) -> Parts:
        mixing = {"labels": self._labels, "share": self._share, "calibration": self._calibration}
        default = nested("default", self._default.parts()) if self._default else {}
        return mixing | default | nested("network", self._network.parts())

    @classmethod
    def from_parts(cls, parts: Parts, prior: Unsupervised, depth: Depth) -> "NeuralRanker":
        default = under("default", parts)
        ranker = cls(
            parts["labels"],
            prior,
            depth,
            Ranker.from_parts(default, prior, depth) if default else None,
        )
        ranker._network = Network.from_parts(under("network", parts))
        ranker._share, ranker._calibration = parts["share"], parts["calibration"]
        return ranker
