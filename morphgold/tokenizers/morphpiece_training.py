"""Training MorphPiece: trim the table by the corpus, then learn BPE on the text that is left."""

from collections import Counter

import polars as pl

from morphgold.errors import MorphgoldError
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import WORD, lower
from morphgold.tokenizers.morphpiece import MARKERS, MorphPiece, find_entry, is_one_word
from morphgold.tokenizers.sutra import MIN_VOCAB_SIZE, check_vocab_size, train_sutra

# Morphs get the share of the vocabulary that they have in the paper, or as much more as it takes
# to cover most running occurrences of table words.
_USUAL_SHARE = 18_304 / 50_006
_LARGEST_SHARE = 0.75
_COVERAGE = 0.98


def train_morphpiece(
    pretokens: pl.DataFrame, table: pl.DataFrame, vocab_size: int, pack: Pack, *, min_count: int = 5
) -> MorphPiece:
    """Train on `pretoken, count` and `word, pieces`."""
    check_vocab_size(vocab_size, MIN_VOCAB_SIZE + len(MARKERS))
    entries = dict(table.filter(pl.col("word").str.contains(f"^{WORD}$")).iter_rows())
    # `Years` needs no entry of its own: it is a shape of `years`.
    entries = {
        w: pieces for w, pieces in entries.items() if w == lower(w) or lower(w) not in entries
    }
    counts: Counter[str] = Counter()
    for pretoken, count in pretokens.select("pretoken", "count").iter_rows():
        if entry := find_entry(pretoken, entries):
            counts[entry[0]] += count
    room = vocab_size - MIN_VOCAB_SIZE - len(MARKERS)
    kept = trimmed(entries, counts, room, min_count)
    if not kept:
        raise MorphgoldError(
            "no split word of the gold occurs in the corpus, so MorphPiece has no table; "
            "ingest a lexicon or a larger corpus"
        )
    morphs = {piece for pieces in kept.values() for piece in pieces.split(" ")}
    rest = pretokens.filter(pl.Series([not find_entry(p, kept) for p in pretokens["pretoken"]]))
    bpe = train_sutra(rest, None, vocab_size - len(MARKERS) - len(morphs))
    return MorphPiece(bpe, kept, pack)


def trimmed(
    entries: dict[str, str], counts: Counter[str], room: int, min_count: int
) -> dict[str, str]:
    """The entries whose morphs are all common, even if the word itself is not."""
    # Of the words that share their pieces, only the commonest can be decoded.
    words: dict[str, str] = {}
    for word in sorted(entries, key=lambda word: (-counts[word], len(word), word)):
        words.setdefault(entries[word], word)
    seen = {p: counts[word] for p, word in words.items() if counts[word] and is_one_word(p.split())}
    uses: Counter[str] = Counter()
    for pieces, count in seen.items():
        for piece in set(pieces.split()):
            uses[piece] += count

    chosen: set[str] = set()
    covered, total = 0, counts.total()
    for pieces in sorted(seen, key=lambda p: (-min(map(uses.__getitem__, p.split())), p)):
        new = set(pieces.split()) - chosen
        size = len(chosen) + len(new)
        affordable = size <= _USUAL_SHARE * room and all(uses[piece] >= min_count for piece in new)
        if affordable or (covered < _COVERAGE * total and size <= _LARGEST_SHARE * room) or not new:
            chosen |= new
            covered += seen[pieces]
    return {
        word: pieces
        for pieces, word in words.items()
        if chosen.issuperset(pieces.split()) and is_one_word(pieces.split())
    }
