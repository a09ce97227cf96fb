"""What a vocabulary says of each gap in a word, in terms that name no letter of any language.

Harris's cues come first: is what stands before the gap a word, and in how many ways does the
vocabulary go on from it? They are silent deep inside a rare word, so each is also averaged over
all the gaps that have the same letters around them: whatever the stem, what ends in `lar` before
`ı` is mostly a word. Everything is read both ways, so prefixes fare as suffixes do.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from morphgold.decompose.archive import Parts
from morphgold.decompose.induction.gaps import Flags, Floats, Gaps, Ints, extended
from morphgold.decompose.induction.sums import Sums

# How many letters before a gap, and how many after it, make a context.
_CONTEXTS = [(0, 1), (0, 2), (0, 3), (0, 5), (1, 0), (2, 0), (3, 0), (5, 0), (1, 1), (2, 2)]


class _OneWay(NamedTuple):
    """The cues from reading words in one direction. Each has a row for each cue."""

    here: Floats
    to_average: Floats


def _trie(gaps: Gaps, commonness: Floats) -> Sums:
    """For each head: its words, its branches, Σ n log n over those, and its own commonness.

    Then come the sums of `_productivity` over its words: after it, and one letter earlier.
    """
    branch = extended(gaps.heads, gaps.letters)
    alike = Sums.of(branch, [np.ones(len(gaps))])[branch][:, 0]
    as_word = (gaps.after == 0) * commonness[gaps.word]
    columns = [np.ones(len(gaps)), 1 / alike, np.log(alike), as_word]
    _, branches, _, as_word = Sums.of(gaps.heads, columns)[gaps.heads].T
    tails = _productivity(gaps, branches > 1.5, as_word > 0)
    return Sums.of(gaps.heads, [*columns, *tails, *np.roll(tails, 1, axis=1)])


def _productivity(gaps: Gaps, branches: Flags, is_word: Flags) -> Floats:
    """How often the rest of the word follows, in other words, a head that branches or is a word."""
    tails, counts = gaps.backwards.heads[gaps.mirror], (gaps.before >= 3) & (gaps.after > 0)
    votes = np.array([counts, counts & branches, counts & is_word], np.float32)
    others, branching, words = Sums.of(tails, list(votes))[tails].T - votes
    return np.array([np.log1p(branching), branching / (others + 2), words / (others + 2)])


def _n_log_n(n: Floats) -> Floats:
    return n * np.log(np.maximum(n, 1))


def _read(trie: Sums, gaps: Gaps) -> _OneWay:
    counts, tails, earlier_tails = np.split(trie[gaps.heads].T, [4, 7])
    words, branches, spread, as_word = counts
    commonness = as_word[gaps.lasts][gaps.word]
    # A word that the vocabulary lacks is counted in, as its rarest.
    new = commonness == 0
    alike = np.where(gaps.after > 0, np.roll(words, -1), ~new)
    # A stem's other words go on with true endings, and those of a chance beginning do not.
    sisters = words - (as_word > 0) - alike * (gaps.after > 0)
    sisters_tails = (tails - np.roll(earlier_tails, -1, axis=1)).clip(0)
    branches = branches + (alike == 0)
    spread = spread + new * (_n_log_n(alike + 1) - _n_log_n(alike))
    words, alike, commonness = words + new, alike + new, commonness + new

    is_word, variety = (as_word > 0) & (gaps.after > 0), np.log(branches)
    entropy, surprise = np.log(words) - spread / words, np.log(words / alike)
    commoner = is_word * np.clip(as_word - commonness, -4, 4)
    place = [np.minimum(gaps.before, 8), *(gaps.before == n for n in range(3))]
    here = [is_word, variety, surprise, entropy, np.log(words), commoner, commonness, *place]
    here += [*sisters_tails / (sisters + 0.5), np.log1p(sisters_tails[1])]
    # Each branch of the trie has one vote, or the short heads that many words share would decide.
    vote = (gaps.before >= 2) * (gaps.after > 0) / alike
    to_average = [gaps.after == 0, vote, vote * is_word, vote * (branches > 1.5), vote * variety]
    return _OneWay(np.array(here, np.float32), np.array(to_average, np.float32))


def _read_both_ways(heads: Sums, tails: Sums, gaps: Gaps) -> tuple[_OneWay, _OneWay]:
    backward = _read(tails, gaps.backwards)
    return _read(heads, gaps), _OneWay(*(cues.take(gaps.mirror, axis=1) for cues in backward))


def _context_keys(gaps: Gaps) -> list[Ints]:
    left, right = gaps.ending(5), gaps.starting(5)
    return [3 * left[before] + right[after] for before, after in _CONTEXTS]


def _averages(keys: Ints, sides: tuple[_OneWay, _OneWay], size: int) -> Sums:
    """For each context, how common it is, and the means of the cues, drawn towards the overall."""
    sums = Sums.of(keys, [np.ones(len(keys)), *sides[0].to_average, *sides[1].to_average], least=2)
    times, columns = sums.rows.T[0] + 1, sums.rows.T[1:]
    averages = [np.log(times / max(size, 1))]
    for side, (at_edge, votes, *voted) in zip(sides, np.split(columns, 2), strict=True):
        _, all_votes, *all_voted = side.to_average.sum(axis=1)
        usual = np.array(all_voted)[:, None] / (all_votes + 1)
        averages += [at_edge / times, *(np.array(voted) + usual) / (votes + 1)]
    return Sums(sums.keys, np.column_stack(averages))


@dataclass(frozen=True)
class GapCues:
    heads: Sums
    tails: Sums
    contexts: list[Sums]

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        gaps = Gaps(list(counts))
        logs = np.log(np.array([*counts.values()], np.float32).clip(1))
        commonness = 1 + logs - logs.min(initial=np.inf)
        heads, tails = _trie(gaps, commonness), _trie(gaps.backwards, commonness)
        sides = _read_both_ways(heads, tails, gaps)
        return cls(heads, tails, [_averages(k, sides, len(counts)) for k in _context_keys(gaps)])

    def commonness(self, gaps: Gaps) -> Floats:
        """For each word, 0 if the vocabulary lacks it, else 1 + log(its count / the least)."""
        return self.heads[gaps.hashes][:, 3]

    def at(self, gaps: Gaps) -> Floats:
        """A row for each gap."""
        here = [side.here.T for side in _read_both_ways(self.heads, self.tails, gaps)]
        averages = map(Sums.__getitem__, self.contexts, _context_keys(gaps))
        return np.hstack([*here, *averages])

    def parts(self) -> Parts:
        parts = self.heads.parts("heads") | self.tails.parts("tails")
        for context, table in zip(_CONTEXTS, self.contexts, strict=True):
            parts |= table.parts("contexts/{}-{}".format(*context))
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        heads, tails = Sums.from_parts(parts, "heads"), Sums.from_parts(parts, "tails")
        contexts = [Sums.from_parts(parts, "contexts/{}-{}".format(*c)) for c in _CONTEXTS]
        return cls(heads, tails, contexts)
