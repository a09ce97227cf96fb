"""The first stage of the learned segmenter: a CRF that proposes a few paths for each word."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from morphgold import progress
from morphgold.decompose.grounding import Grounding
from morphgold.decompose.kernels import crf, cues, knowledge, lattice
from morphgold.decompose.kernels.hashing import (
    Floats,
    HashTable,
    Ints,
    Strings,
    edge_hashes,
    hashes,
    salted,
)
from morphgold.decompose.paths import FOLDS, pieces, size
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology.analysis import Depth

_PATHS = 10
_MARGIN, _TERSE_MARGIN = 7.0, 6.0
_RATES = {Depth.INFLECTION: 0.05, Depth.FULL: 0.1}
_DAMPING = {Depth.INFLECTION: 0.3, Depth.FULL: 0.15}
_SURE = 0.002
_INDUCED_WORTH = 80  # labels
_VOWEL = "\1"
_UPDATES = 85_000
_MANY = 2000  # labels
_MOST_REWRITES = 3000
_AFFORDABLE = 20_000_000  # labels × rewrites
_MOST_CORPUS_WORDS = 500_000
_THREADS = min(FOLDS, os.cpu_count() or 1)


def _hashed(kind: int, texts: pl.Series) -> Ints:
    return salted(kind, hashes(texts))


class Tagger:
    """Everything but the weights is derived from the labels, the corpus and the grounding."""

    def __init__(
        self,
        labels: pl.DataFrame,
        prior: Unsupervised,
        depth: Depth,
        grounding: Grounding,
        vocabulary: pl.DataFrame,
    ) -> None:
        self.weights: Floats = np.zeros(1 << cues.BITS, np.float32)
        self.is_terse = grounding.hasty and depth is Depth.INFLECTION and len(labels) >= _MANY
        """Whether it knows the endings well enough to pass over unlikely paths."""
        self._vowels = Strings.of([grounding.vowels]).chars
        self.induced = prior.induced if grounding.deep else None
        """The model whose cuts it starts from."""
        self._rate, self._damping = _RATES[depth], _DAMPING[depth]
        if self.induced:  # A few labels should not take it far.
            self._rate *= len(labels) / (len(labels) + _INDUCED_WORTH)
        elif len(labels) < _MANY:
            self._rate *= 2
        morphs = pieces(labels.filter(~pl.col("open")))
        changes = pl.concat([morphs.select(grounding.alternations.columns), grounding.alternations])
        changes = _changes(changes, anchored=depth is Depth.FULL)
        self._rewrites = rules = _rewrites(changes)
        endings = _endings(morphs, prior)
        counts = vocabulary.head(_MOST_CORPUS_WORDS)
        if (
            grounding.deep
        ):  # Zipf's counts for these ranks suit the buckets, whatever the scale was.
            ranks = pl.col("count").rank("max", descending=True)
            counts = counts.with_columns(count=pl.len() / ranks)
        words = Strings.of(counts["word"])
        corpus = _corpus_table(words, counts["count"])
        self._knowledge = knowledge.Knowledge(
            corpus,
            _label_table(labels, morphs, changes, grounding.vowels),
            knowledge.Rewrites(
                rules["key"].to_numpy().copy(),
                rules["strip"].to_numpy().copy(),
                rules["replaces"].to_numpy().copy(),
                hashes(rules["added"]),
                rules.select(size("added")).to_series().to_numpy().copy(),
                _identities(rules),
            ),
            hashes(endings),
            knowledge.find_sisters(
                corpus, words, hashes(endings), max(map(len, endings), default=0)
            ),
            stem_only=depth is Depth.INFLECTION,
            crowded=depth is Depth.FULL and len(labels) * len(rules) > _AFFORDABLE,
            terse=self.is_terse,
            deep=grounding.deep,
        )

    def _words(self, queries: pl.DataFrame) -> knowledge.Words:
        chars, offsets = Strings.of(queries["word"])
        capital, fold = (queries[name].to_numpy().copy() for name in ("capital", "fold"))
        is_vowel = np.isin(chars, self._vowels)
        skeleton, pattern = np.where(is_vowel, ord(_VOWEL), chars), 1 + is_vowel
        bias = np.zeros(len(chars), np.float32)
        if self.induced:
            p = self.induced.cut_probabilities(queries["word"].to_list()).clip(_SURE, 1 - _SURE)
            bias[:] = np.log(p / (1 - p))
        return knowledge.Words(chars, offsets, capital, fold, skeleton, pattern, bias)

    def train(self, labels: pl.DataFrame) -> pl.DataFrame:
        """Train once without each fold, and keep the mean. Returns the held-out proposals."""
        words, constraints = self._words(labels), _constraints(labels)

        epochs = min(8, max(2, round(_UPDATES / len(labels))))

        def train_some(folds: Ints) -> list[tuple[Floats, crf.Doubles]]:
            weights = np.zeros((len(self.weights), len(folds)), np.float32)
            squares, random = np.full_like(weights, self._damping), np.random.default_rng(0)
            for _ in range(epochs):
                order = random.permutation(len(labels))
                crf.learn(
                    weights, squares, folds, order, words, constraints, self._knowledge, self._rate
                )
                advance(1)
            return [
                (model, self._propose(model, words, np.flatnonzero(words.fold == fold)))
                for model, fold in zip(weights.T.copy(), folds, strict=True)
            ]

        shares = np.array_split(np.arange(1, FOLDS + 1), _THREADS)
        with (
            progress.bar("Training the tagger", epochs * _THREADS) as advance,
            ThreadPoolExecutor(_THREADS) as pool,
        ):
            models = [model for some in pool.map(train_some, shares) for model in some]
        self.weights = np.mean([weights for weights, _ in models], axis=0)
        return self._paths(labels, [rows for _, rows in models])

    def propose(self, queries: pl.DataFrame) -> pl.DataFrame:
        """`id, segments, canonical, tagger`, the last being a log probability."""
        parts = np.array_split(np.arange(len(queries)), _THREADS)
        with ThreadPoolExecutor(_THREADS) as pool:
            rows = list(pool.map(partial(self._propose, self.weights, self._words(queries)), parts))
        return self._paths(queries, rows)

    def _propose(self, weights: Floats, words: knowledge.Words, chosen: Ints) -> crf.Doubles:
        margin = _TERSE_MARGIN if self.is_terse else _MARGIN
        return crf.propose(weights, chosen, words, self._knowledge, _PATHS, margin)

    def _paths(self, queries: pl.DataFrame, rows: list[crf.Doubles]) -> pl.DataFrame:
        names = ["row", "path", "tagger", "start", "end", "rewrite"]
        morphs = pl.DataFrame(np.concatenate(rows), names, orient="row")
        morphs = morphs.with_columns(pl.exclude("tagger").cast(pl.Int64)).sort(
            "row", "path", "start"
        )
        word, rule = queries["word"].gather(morphs["row"]), self._rewrites[morphs["rewrite"]]
        length = pl.col("end") - pl.col("start")
        morphs = morphs.with_columns(
            id=queries["id"].gather(morphs["row"]),
            segments=pl.lit(word).str.slice("start", length),
            canonical=pl.lit(word).str.slice("start", length - rule["strip"]) + rule["added"],
        )
        paths = morphs.group_by("id", "path", maintain_order=True).agg(
            "segments", "canonical", pl.col("tagger").first()
        )
        paths = paths.with_columns(pl.col("segments", "canonical").list.join(" ")).drop("path")
        return paths.unique(["id", "segments", "canonical"], keep="first", maintain_order=True)


def _identities(morphs: pl.DataFrame) -> Ints:
    """The same for a rewrite whatever letter it follows."""
    return _hashed(0, morphs["dropped"] + " " + morphs["added"])


def _changes(morphs: pl.DataFrame, *, anchored: bool) -> pl.DataFrame:
    """The morphs whose form is not their surface, with the `tail` of the surface that changes.

    An anchored tail has the letter before the change too. That keeps lattices small where every
    morph may be rewritten, but a rewrite then does not carry over to other letters.
    """
    changed = morphs.filter(
        pl.col("surface") != pl.col("form"),
        size("dropped") <= lattice.MAX_REWRITTEN,
        size("added") <= 30,
    )
    return changed.with_columns(
        tail=pl.col("surface").str.tail(size("dropped") + anchored),
        replaces=(pl.col("dropped") == pl.col("surface")).cast(pl.Int64),
    )


def _rewrites(changes: pl.DataFrame) -> pl.DataFrame:
    """The commonest rewrites, sorted by key."""
    rules = changes.group_by("dropped", "added", "tail", "replaces").len()
    if len(rules) > _MOST_REWRITES // 2:  # Then those that were seen once cost more than they give.
        rules = rules.filter(pl.col("len") > 1)
    rules = rules.sort("len", "tail", "added", "replaces", descending=True).head(_MOST_REWRITES)
    rules = rules.with_columns(key=hashes(rules["tail"]), strip=size("dropped"))
    rules = rules.select("key", "strip", "replaces", "dropped", "added").sort(pl.all())
    return pl.concat([pl.DataFrame([(0, 0, 0, "", "")], rules.schema, orient="row"), rules])


def _endings(morphs: pl.DataFrame, prior: Unsupervised) -> list[str]:
    """The endings that stems most often take in the labels, then those of the pack."""
    stems = morphs.filter(pl.col("first") | (size("after") < 4))
    texts = pl.concat([stems["dropped"] + stems["after"], stems["added"]])
    seen = Counter([*texts.to_list(), ""])
    common = [ending for ending, count in seen.most_common(knowledge.MAX_SISTERS) if count > 2]
    listed = Counter(slot.text for p in prior.pack.paradigms for slot in prior.pack.slots(p))
    ranked = sorted(listed, key=lambda ending: (len(ending), ending))
    return list(dict.fromkeys([*common, *ranked]))[: knowledge.MAX_SISTERS]


def _corpus_table(words: Strings, counts: pl.Series) -> HashTable:
    beginnings, ends = edge_hashes(words)
    keys = (
        salted(knowledge.WORD, ends[words.offsets[:-1]]),
        salted(knowledge.BEGINNING, beginnings),
        salted(knowledge.END, ends),
    )
    amounts = np.ones(len(counts) + 2 * len(ends), np.float32)
    amounts[: len(counts)] = counts.to_numpy()
    return HashTable.of(np.concatenate(keys), amounts)


def _label_table(
    labels: pl.DataFrame, morphs: pl.DataFrame, changes: pl.DataFrame, vowels: str
) -> HashTable:
    inner = morphs.filter(~pl.col("last"))
    rooted = labels.drop_nulls("root")
    bare = rooted.filter(pl.col("segments").is_null())
    # What a run of two or more morphs spells: from the start of the word, and up to its end.
    later = morphs.filter(~pl.col("first"))
    opening = later.select(pl.col("word").str.head(pl.col("start")) + pl.col("form")).to_series()
    closing = inner.select(pl.col("word").str.slice(pl.col("start"))).to_series()
    following = Strings.of((morphs["after"] + "\0").str.head(1)).chars
    split = labels.filter(pl.col("segments").is_not_null(), ~pl.col("open"))
    beginnings, ends = edge_hashes(Strings.of(split["word"]))
    by_char = np.repeat(split["fold"].to_numpy(), split["word"].str.len_chars().to_numpy())
    skeletons = morphs["surface"].str.replace_many([_VOWEL, *vowels], [_VOWEL])
    counted = [
        (_hashed(knowledge.SKELETON, skeletons), morphs["fold"]),
        (_hashed(knowledge.MORPH, morphs["form"]), morphs["fold"]),
        (_hashed(knowledge.MORPH, bare["root"]), bare["fold"]),
        (_hashed(knowledge.FIRST, rooted["root"]), rooted["fold"]),
        (_hashed(knowledge.SPLIT, opening), later["fold"]),
        (_hashed(knowledge.SPLIT, closing), inner["fold"]),
        (_hashed(knowledge.CUT_AFTER, inner["before"]), inner["fold"]),
        (_hashed(knowledge.CUT_BEFORE, inner["after"]), inner["fold"]),
        (salted(knowledge.CONTEXT, _identities(morphs) + following), morphs["fold"]),
        (
            salted(knowledge.REWRITE, hashes(changes["tail"]) + _identities(changes)),
            changes["fold"],
        ),
        (salted(knowledge.BEGINNING, beginnings), by_char),
        (salted(knowledge.END, ends), by_char),
    ]
    keys = np.concatenate([keys for keys, _ in counted])
    folds = np.concatenate([np.asarray(folds) for _, folds in counted])
    return HashTable.of(keys, np.ones(len(keys), np.float32), folds, FOLDS + 1)


def _constraints(labels: pl.DataFrame) -> crf.Constraints:
    cuts: list[int] = []
    forms: list[str] = []
    columns = labels.select("word", "segments", "canonical", "root", "open", "partial")
    for word, segments, canonical, root, is_open, is_partial in columns.iter_rows():
        surfaces = (segments or word).split(" ")
        stated = canonical.split(" ") if canonical else [root or "", *[""] * (len(surfaces) - 1)]
        for i, (surface, form) in enumerate(zip(surfaces, stated, strict=True)):
            if is_partial:
                inside = crf.FINER
            elif is_open and i == 0:
                inside, form = crf.UNKNOWN, ""
            else:
                inside = crf.UNKNOWN if segments is None else crf.NO_CUT
            cuts += [crf.CUT, *[inside] * (len(surface) - 1)]
            forms += [form, *[""] * (len(surface) - 1)]
    weights = labels["weight"].to_numpy().astype(np.float32)
    return crf.Constraints(np.array(cuts, np.int64), hashes(forms), weights)
