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
_CONTEXTS = [
    *((0, n) for n in (1, 2, 3, 5)),
    *((n, 0) for n in (1, 2, 3, 5)),
    *((n, n) for n in (1, 2, 3)),
    (1, 3),
    (3, 1),
]


class _OneWay(NamedTuple):
    """The cues from reading words in one direction. Each has a row for each cue."""

    here: Floats
    to_average: Floats


def _trie(gaps: Gaps, commonness: Floats) -> Sums:
    """For each head: its words, its branches, Σ n log n over those, and its own commonness."""
    branch = extended(gaps.heads, gaps.letters)
    alike = Sums.of(branch, [np.ones(len(gaps))])[branch][0]
    as_word = (gaps.after == 0) * commonness[gaps.word]
    return Sums.of(gaps.heads, [np.ones(len(gaps)), 1 / alike, np.log(alike), as_word])


def _n_log_n(n: Floats) -> Floats:
    return n * np.log(np.maximum(n, 1))


def _read(trie: Sums, gaps: Gaps) -> _OneWay:
    words, branches, spread, as_word = trie[gaps.heads]
    commonness = as_word[gaps.lasts][gaps.word]
    # A word that the vocabulary lacks is counted in, as its rarest.
    new = commonness == 0
    alike = np.where(gaps.after > 0, np.roll(words, -1), ~new)
    branches = branches + (alike == 0)
    spread = spread + new * (_n_log_n(alike + 1) - _n_log_n(alike))
    words, alike, commonness = words + new, alike + new, commonness + new

    is_word, variety = (as_word > 0) & (gaps.after > 0), np.log(branches)
    entropy, surprise = np.log(words) - spread / words, np.log(words / alike)
    commoner = is_word * np.clip(as_word - commonness, -4, 4)
    place = [np.minimum(gaps.before, 8), *(gaps.before == n for n in range(3))]
    here = [is_word, variety, surprise, entropy, np.log(words), commoner, commonness, *place]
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


@dataclass(frozen=True)
class GapCues:
    size: int
    heads: Sums
    tails: Sums
    contexts: list[Sums]
    totals: Floats
    """The sums of what is averaged, over all contexts."""

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        gaps = Gaps(list(counts))
        logs = np.log(np.array([*counts.values()], np.float32).clip(1))
        commonness = 1 + logs - logs.min(initial=np.inf)
        heads, tails = _trie(gaps, commonness), _trie(gaps.backwards, commonness)
        forward, backward = _read_both_ways(heads, tails, gaps)
        columns = [np.ones(len(gaps)), *forward.to_average, *backward.to_average]
        contexts = [Sums.of(keys, columns, least=2) for keys in _context_keys(gaps)]
        totals = np.array([column.sum() for column in columns], np.float32)
        return cls(len(counts), heads, tails, contexts, totals)

    def has(self, gaps: Gaps) -> Flags:
        """Whether the vocabulary has each word."""
        return self.heads[gaps.hashes][-1] > 0

    def at(self, gaps: Gaps) -> Floats:
        """A row for each gap."""
        cues = [reading.here for reading in _read_both_ways(self.heads, self.tails, gaps)]
        totals = self.totals[1:].reshape(2, -1, 1)
        for table, keys in zip(self.contexts, _context_keys(gaps), strict=True):
            sums = table[keys]
            times = sums[:1] + 1
            cues.append(np.log(times / max(self.size, 1)))
            for side, total in zip(np.split(sums[1:], 2), totals, strict=True):
                at_edge, votes, voted = side[:1], side[1], side[2:]
                cues += [at_edge / times, (voted + total[2:] / (total[1] + 1)) / (votes + 1)]
        return np.concatenate(cues).T

    def parts(self) -> Parts:
        parts = {"size": self.size, "totals": self.totals}
        parts |= self.heads.parts("heads") | self.tails.parts("tails")
        for context, table in zip(_CONTEXTS, self.contexts, strict=True):
            parts |= table.parts("contexts/{}-{}".format(*context))
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        heads, tails = Sums.from_parts(parts, "heads"), Sums.from_parts(parts, "tails")
        contexts = [Sums.from_parts(parts, "contexts/{}-{}".format(*c)) for c in _CONTEXTS]
        return cls(parts["size"], heads, tails, contexts, parts["totals"])
