"""`morph`: a Unigram vocabulary that is chosen for where it cuts words.

Every place in every word has a cost. A cut at a boundary of the gold earns something, one elsewhere
costs, and one inside an akshara costs more. Each cut also pays a price for making running text
longer. Pieces are dropped and swapped by what they do to the total, and the price is set so that the
corpus has just as many more tokens than under BPE as are allowed.
"""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl

from morphgold import progress
from morphgold.morphology.script import AKSHARA, respell_nukta
from morphgold.tokenizers import lattice
from morphgold.tokenizers.base import RESERVED, check_vocab_size
from morphgold.tokenizers.baselines import alphabet, train_bpe
from morphgold.tokenizers.boundaries import boundary_offsets
from morphgold.tokenizers.lattice import Flags, Floats, Ints
from morphgold.tokenizers.plain import PlainTokenizer, specification, token_count, unigram_model

log = logging.getLogger(__name__)

EXTRA_TOKENS = 0.08

P = dict(
    theta=0.25,
    inside=0.5,
    sat=20.0,
    power=0.0,
    eps=0.03,
    learn=0.0,
    swaps=6,
    cands=12,
    keep=0.75,
    prices=4,
)
_MOST_PRETOKENS = 500_000


class _Corpus(NamedTuple):
    text: str
    codes: Ints
    words: Ints
    counts: Floats
    types: Floats
    """How much each word's boundaries matter."""
    may_cut: Flags
    misfit: Floats
    """What a cut before each character costs, apart from its price."""
    running: Floats
    """The count of each character's word, and 0 for its first."""


def _corpus(pretokens: pl.DataFrame, boundaries: pl.DataFrame) -> _Corpus:
    lengths = pretokens["pretoken"].str.len_chars().to_numpy().astype(np.int64)
    words = np.concatenate(([0], np.cumsum(lengths)))
    text = "".join(pretokens["pretoken"])
    counts = pretokens["count"].to_numpy().astype(float)
    aksharas = pretokens["pretoken"].str.extract_all(AKSHARA).explode().str.len_chars().to_numpy()
    edge = np.zeros(len(text) + 1, bool)
    edge[np.concatenate(([0], np.cumsum(aksharas, dtype=np.int64)))] = True
    found = boundary_offsets(pretokens, boundaries)
    boundary = np.zeros(len(text) + 1)
    boundary[words[found["row"].to_numpy()] + found["offset"].to_numpy()] = found["confidence"]

    # Boundaries are scored on word types, and all but the rare ones turn up in a sample of text.
    per_million = counts * 1e6 / counts.sum()
    types = -np.expm1(-per_million / P["sat"]) * per_million ** P["power"]
    types /= types.sum()
    inner = np.ones(len(text), bool)
    inner[words[:-1]] = False
    running = np.repeat(counts / counts.sum(), lengths) * inner
    weight = np.repeat(types, lengths) * inner
    needless = ~edge[:-1] & (boundary[:-1] == 0)
    misfit = weight * (P["theta"] - boundary[:-1]) + P["inside"] * needless * (weight + running)
    codes = np.frombuffer(text.encode("utf-32-le"), np.int32)
    return _Corpus(text, codes, words, counts, types, edge | (boundary > 0), misfit, running)


class _Vocabulary:
    """The pieces that may be chosen, and the choice among them at a price."""

    def __init__(self, corpus: _Corpus, room: int) -> None:
        self._corpus, self._room = corpus, room
        hashes, starts, ends = lattice.substrings(corpus.codes, corpus.words, corpus.may_cut)
        self._weights = corpus.types + corpus.counts / corpus.counts.sum()
        weight = self._weights[np.searchsorted(corpus.words, starts, "right") - 1]
        found = pl.DataFrame({"hash": hashes, "start": starts, "end": ends, "weight": weight})
        found = found.group_by("hash", maintain_order=True).agg(
            pl.col("start", "end").first(), pl.col("weight").sum()
        )
        single = pl.col("end") - pl.col("start") == 1
        found = found.sort(single, "weight", descending=True, maintain_order=True).head(
            int(P["cands"] * room)
        )
        self.pieces = [corpus.text[i:j] for i, j in found.select("start", "end").iter_rows()]
        self._fixed = found.select(single).to_series().to_numpy()
        # A piece with a nukta is there in both spellings, so that both are cut alike.
        self._slots = np.array([1 + (respell_nukta(piece) != piece) for piece in self.pieces])
        self._first_uses = found["weight"].to_numpy()
        self._all = lattice.build(corpus.codes, corpus.words, found["hash"].to_numpy())

    def choose(self, price: float) -> tuple[Floats, float]:
        """Scores, which are -inf for pieces left out, and the tokens that a pretoken then has."""
        corpus = self._corpus
        costs = corpus.misfit + price * corpus.running
        alive = np.ones(len(self.pieces), bool)
        base = _scores(self._first_uses)
        self._shift = np.zeros(len(alive))
        self._squares = np.full(len(alive), 1e-12)
        while (size := self._slots[alive].sum()) > self._room:
            near = size < 2 * self._room
            alive, base = self._pruned(
                alive, base, costs, max(self._room, int(size * (0.88 if near else P["keep"])))
            )
        for n in range(int(P["swaps"])):
            newcomer = float(np.median(base[alive]))
            gains = lattice.promise(
                self._all, np.where(alive, base + self._shift, -np.inf), costs, newcomer
            )
            best = np.argsort(-gains / self._slots, kind="stable")[: self._room // (5 + 3 * n)]
            best = best[gains[best] > 0]
            alive[best], base[best], self._shift[best] = True, newcomer, 0
            for size in ((self._room + self._slots[alive].sum()) // 2, self._room):
                alive, base = self._pruned(alive, base, costs, size)
        scores = np.where(alive, base + self._shift, -np.inf)
        cuts = lattice.covers(self._all, scores, corpus.running, self._weights)[1]
        return scores, 1 + cuts

    def _pruned(self, alive: Flags, base: Floats, costs: Floats, size: int) -> tuple[Flags, Floats]:
        own = lattice.restricted(self._all, alive)
        base = _scores(lattice.covers(own, base + self._shift, costs, self._weights)[0])
        for _ in range(2 if P["learn"] else 0):
            pull = lattice.lessons(own, base + self._shift, costs)
            self._squares += pull**2
            self._shift = np.minimum(self._shift + P["learn"] * pull / np.sqrt(self._squares), 0.95)
        value = lattice.worth(own, base + self._shift, costs, self._fixed) / self._slots
        order = np.argsort(
            -np.where(self._fixed, np.inf, np.where(alive, value, -np.inf)), kind="stable"
        )
        kept = np.zeros(len(alive), bool)
        kept[order[np.cumsum(self._slots[order]) <= size]] = True
        return kept & alive, base


def _scores(uses: Floats) -> Floats:
    """Fewer pieces win, and among as many, the commoner ones."""
    scores: Floats = -1 + P["eps"] * np.log(uses / uses.sum() + 1e-9)
    return scores


def train_morph(
    pretokens: pl.DataFrame,
    boundaries: pl.DataFrame,
    vocab_size: int,
    *,
    extra_tokens: float | None = None,
) -> PlainTokenizer:
    """Train on `pretoken, count` and `word, boundaries, confidence`, all in NFC."""
    check_vocab_size(vocab_size)
    letters = alphabet(pretokens, (vocab_size - len(RESERVED)) // 3)
    pretoken = pl.col("pretoken")
    pretokens = (
        pretokens.filter(
            pretoken.str.len_chars() <= lattice.LONGEST_WORD,
            pretoken.str.extract_all(r"[\s\S]").list.set_difference(letters).list.len() == 0,
        )
        .sort("count", "pretoken", descending=[True, False])
        .head(_MOST_PRETOKENS)
    )
    allowed = (1 + (EXTRA_TOKENS if extra_tokens is None else extra_tokens)) * token_count(
        train_bpe(pretokens, vocab_size), pretokens
    )
    allowed /= float(pretokens["count"].sum())
    corpus = _corpus(pretokens, boundaries)
    unseen = sorted(set(letters) - set(corpus.text))
    vocabulary = _Vocabulary(corpus, vocab_size - len(RESERVED) - 1 - len(unseen))

    tried: list[tuple[float, float, Floats]] = []
    price = 1.0
    for _ in progress.track(range(int(P["prices"])), "Choosing pieces"):
        scores, tokens = vocabulary.choose(price)
        tried.append((price, tokens, scores))
        print(round(price, 3), round(tokens / allowed, 4), end="; ")
        if allowed * 0.997 <= tokens <= allowed:
            break
        slope = -0.05
        if len(tried) > 1:
            slope = min(-0.005, np.log(tokens / tried[-2][1]) / np.log(price / tried[-2][0]))
        price *= np.exp(np.clip(np.log(allowed * 0.9985 / tokens) / slope, -2, 2))
    _, tokens, scores = min(tried, key=lambda t: (max(t[1], allowed), t[0]))
    chosen = sorted(np.flatnonzero(scores > -np.inf), key=lambda n: -scores[n])
    scored = {vocabulary.pieces[n]: round(float(scores[n]), 6) for n in chosen}
    scored |= {respell_nukta(piece): score for piece, score in scored.items()}
    scored |= dict.fromkeys(unseen, min(scored.values()))
    return PlainTokenizer("morph", specification(unigram_model(list(scored.items()))))
