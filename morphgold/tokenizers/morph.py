"""`morph`: a Unigram vocabulary that is chosen for where it cuts words.

Every place in every word has a cost. A cut at a boundary of the gold earns something, one elsewhere
costs, and one inside an akshara costs more. Each cut also pays a price for making running text
longer. Pieces are dropped and swapped by what they do to the total. The price is set so that the
corpus has just as many more tokens than under BPE as are allowed.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from morphgold import progress
from morphgold.errors import MorphgoldError
from morphgold.morphology.script import AKSHARA, respell_nukta
from morphgold.tokenizers import lattice
from morphgold.tokenizers.base import RESERVED, check_vocab_size
from morphgold.tokenizers.baselines import alphabet, train_bpe
from morphgold.tokenizers.boundaries import boundary_offsets, with_entries
from morphgold.tokenizers.defaults import MORPH_EXTRA_TOKENS
from morphgold.tokenizers.lattice import Flags, Floats, Ints
from morphgold.tokenizers.plain import PlainTokenizer, specification, token_count, unigram_model

# These four were chosen on a part of the training gold that was held out.
_WORTH_CUTTING = 0.25  # A cut raises F1 if a boundary is likelier than about half of the F1.
_INSIDE_AKSHARA = 0.25
_COMMON = 5  # per million. Above it, a word is about sure to turn up in a sample of text.
_VOUCHED_SHARE = 0.2

_MOST_PRETOKENS = 500_000
_CANDIDATES = 12  # for each token
_SWAPS = 10
_PRICES = 5


class _Corpus(NamedTuple):
    text: str
    codes: Ints
    words: Ints
    weights: Floats
    """How much each word matters, as a type and as running text."""
    may_cut: Flags
    misfit: Floats
    """What a cut before each character costs, apart from its price."""
    running: Floats
    """The share of the text that each character's word has, and 0 for its first."""


def _type_weights(pretokens: pl.DataFrame, gold: pl.DataFrame) -> Floats:
    """Boundaries are scored on word types. Without an entry, no cut is right or wrong."""
    entries = with_entries(pretokens, gold)
    listed = (entries["space"] & entries["boundaries"].is_not_null()).to_numpy()
    share = pretokens["count"].to_numpy() / pretokens["count"].sum()
    common = -np.expm1(-share * 1e6 / _COMMON) * listed
    # Labels are a sample of the words that matter. Only a split one's stem recurs in other words.
    vouched = (entries["vouched"] & (entries["boundaries"] != "")).fill_null(
        False
    ).to_numpy() * listed
    weights: Floats = (1 - _VOUCHED_SHARE) * common / (common.sum() or 1)
    weights += _VOUCHED_SHARE * vouched / (vouched.sum() or 1)
    return weights


def _corpus(pretokens: pl.DataFrame, gold: pl.DataFrame) -> _Corpus:
    lengths = pretokens["pretoken"].str.len_chars().to_numpy().astype(np.int64)
    words, text = np.concatenate(([0], np.cumsum(lengths))), "".join(pretokens["pretoken"])
    aksharas = pretokens["pretoken"].str.extract_all(AKSHARA).explode().str.len_chars().to_numpy()
    edge = np.zeros(len(text) + 1, bool)
    edge[np.concatenate(([0], np.cumsum(aksharas, dtype=np.int64)))] = True
    offsets, boundary = boundary_offsets(pretokens, gold), np.zeros(len(text) + 1)
    boundary[words[offsets["row"].to_numpy()] + offsets["offset"].to_numpy()] = offsets[
        "confidence"
    ]

    types, shares = (
        _type_weights(pretokens, gold),
        pretokens["count"].to_numpy() / pretokens["count"].sum(),
    )
    inner = np.ones(len(text), bool)
    inner[words[:-1]] = False
    weight, running = (np.repeat(per_word, lengths) * inner for per_word in (types, shares))
    needless = ~edge[:-1] & (boundary[:-1] == 0)
    misfit = weight * (_WORTH_CUTTING - boundary[:-1]) + _INSIDE_AKSHARA * needless * (
        weight + running
    )
    codes = np.frombuffer(text.encode("utf-32-le"), np.int32)
    return _Corpus(text, codes, words, types + shares, edge | (boundary > 0), misfit, running)


def _scores(uses: Floats) -> Floats:
    """Fewer pieces win, and among as many, the commoner ones."""
    scores: Floats = -1 + 0.03 * np.log(uses / uses.sum() + 1e-9)
    return scores


class _Vocabulary:
    """The pieces that may be chosen, and the choice among them at a price."""

    def __init__(self, corpus: _Corpus, room: int) -> None:
        self._corpus, self._room = corpus, room
        hashes, starts, ends = lattice.substrings(corpus.codes, corpus.words, corpus.may_cut)
        weight = corpus.weights[np.searchsorted(corpus.words, starts, "right") - 1]
        # Whole numbers add up alike in any order, so the choice does not depend on the threads.
        candidates = pl.DataFrame(
            {
                "hash": hashes,
                "start": starts,
                "end": ends,
                "weight": (weight * 1e15).astype(np.int64),
            }
        )
        candidates = candidates.group_by("hash", maintain_order=True).agg(
            pl.col("start", "end").first(), pl.col("weight").sum()
        )
        single = pl.col("end") - pl.col("start") == 1
        candidates = candidates.sort(single, "weight", descending=True, maintain_order=True).head(
            _CANDIDATES * room
        )
        self.pieces = [corpus.text[i:j] for i, j in candidates.select("start", "end").iter_rows()]
        self._fixed = candidates.select(single).to_series().to_numpy()
        # A piece with a nukta is there in both spellings, so that both are cut alike.
        self._slots = np.array([1 + (respell_nukta(piece) != piece) for piece in self.pieces])
        self._first_scores = _scores(candidates["weight"].to_numpy().astype(float))
        self._all = lattice.build(corpus.codes, corpus.words, candidates["hash"].to_numpy())

    def choose(self, price: float) -> tuple[Floats, float]:
        """Scores, which are -inf for pieces left out, and the tokens that a pretoken then has."""
        corpus, room, scores = self._corpus, self._room, self._first_scores
        costs = corpus.misfit + price * corpus.running
        while (size := self._size(scores)) > room:
            scores = self._pruned(
                scores, costs, max(room, int(size * (0.88 if size < 2 * room else 0.75)))
            )
        # A piece that was dropped early may be worth more now that its rivals have gone.
        for swap in range(_SWAPS):
            newcomer = float(np.median(scores[scores > -np.inf]))
            gains = lattice.promise(self._all, scores, costs, newcomer)
            best = np.argsort(-gains / self._slots, kind="stable")[: room // (5 + 3 * swap)]
            scores = scores.copy()
            scores[best[gains[best] > 0]] = newcomer
            for size in ((room + self._size(scores)) // 2, room):
                scores = self._pruned(scores, costs, size)
        return scores, 1 + lattice.covers(self._all, scores, corpus.running, corpus.weights)[1]

    def _size(self, scores: Floats) -> int:
        return int(self._slots[scores > -np.inf].sum())

    def _pruned(self, scores: Floats, costs: Floats, size: int) -> Floats:
        alive = scores > -np.inf
        remaining = lattice.restricted(self._all, alive)
        scores = _scores(lattice.covers(remaining, scores, costs, self._corpus.weights)[0])
        value = lattice.worth(remaining, scores, costs, self._fixed) / self._slots
        order = np.argsort(
            -np.where(self._fixed, np.inf, np.where(alive, value, -np.inf)), kind="stable"
        )
        alive[order[np.cumsum(self._slots[order]) > size]] = False
        return np.where(alive, scores, -np.inf)


def _within(vocabulary: _Vocabulary, allowed: float) -> Floats:
    """The choice at the lowest price that gives no more tokens than are allowed, or the closest."""
    tried: list[tuple[float, float, Floats]] = []
    price, slope = 0.1, -0.03  # of the log of the tokens, against that of the price
    for _ in progress.track(range(_PRICES), "Choosing pieces"):
        scores, tokens = vocabulary.choose(price)
        if tried:
            slope = min(-0.005, np.log(tokens / tried[-1][1]) / np.log(price / tried[-1][0]))
        tried.append((price, tokens, scores))
        if 0.997 * allowed <= tokens <= allowed:
            break
        price *= np.exp(np.clip(np.log(0.9985 * allowed / tokens) / slope, -2, 2))
    return min(tried, key=lambda attempt: (max(attempt[1], allowed), attempt[0]))[2]


def train_morph(
    pretokens: pl.DataFrame,
    gold: pl.DataFrame,
    vocab_size: int,
    *,
    extra_tokens: float | None = None,
) -> PlainTokenizer:
    """Train on `pretoken, count` and `word, boundaries, confidence, vouched`, all in NFC.

    The gold has its unsplit words too, with no boundaries.
    """
    check_vocab_size(vocab_size)
    letters, pretoken = alphabet(pretokens, (vocab_size - len(RESERVED)) // 3), pl.col("pretoken")
    usual = train_bpe(pretokens, vocab_size)
    absent = gold.filter("vouched").select(pretoken=" " + pl.col("word"), count=pl.lit(0, pl.Int64))
    pretokens = pl.concat([pretokens, absent], how="diagonal_relaxed").group_by("pretoken").sum()
    pretokens = pretokens.filter(
        pretoken.str.len_chars() <= lattice.LONGEST_WORD,
        pretoken.str.extract_all(r"[\s\S]").list.set_difference(letters).list.len() == 0,
    )
    pretokens = pretokens.sort("count", "pretoken", descending=[True, False]).head(_MOST_PRETOKENS)
    if not pretokens["count"].sum():
        raise MorphgoldError(
            f"{vocab_size} tokens cannot spell any word of the corpus; ask for more"
        )
    allowed = 1 + (MORPH_EXTRA_TOKENS if extra_tokens is None else extra_tokens)
    allowed *= token_count(usual, pretokens) / float(pretokens["count"].sum())

    corpus = _corpus(pretokens, gold)
    unseen = sorted(set(letters) - set(corpus.text))
    vocabulary = _Vocabulary(corpus, vocab_size - len(RESERVED) - 1 - len(unseen))
    scores = _within(vocabulary, allowed)
    chosen = sorted(np.flatnonzero(scores > -np.inf), key=lambda n: -scores[n])
    scored = {vocabulary.pieces[n]: round(float(scores[n]), 6) for n in chosen}
    scored |= {respell_nukta(piece): score for piece, score in scored.items()}
    scored |= dict.fromkeys(unseen, min(scored.values()))
    return PlainTokenizer("morph", specification(unigram_model(list(scored.items()))))
