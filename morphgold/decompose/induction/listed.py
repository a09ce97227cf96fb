"""Favouring the affixes that a language pack lists."""

from collections.abc import Iterable, Sequence

import numpy as np

from morphgold.decompose.induction.gaps import Floats, Gaps
from morphgold.decompose.induction.morph_counts import LONGEST, MorphCounts
from morphgold.morphology.script import lower

_COMMON = 0.001
"""The share of all morphs from which an affix needs no favour."""
_FEW = 8
_SHORTEST_STEM = 2
_FAVOUR_PER_LETTER, _MOST_FAVOUR = 1.1, 5


def overlooked(affixes: Iterable[str], counts: MorphCounts) -> list[str]:
    """To favour the others too would count their evidence twice, in a pack drafted from it."""
    forms = sorted(map(lower, affixes))
    as_morph = counts.strings[Gaps(forms).hashes][:, 0]
    enough = max(_COMMON * counts.size, _FEW)
    return [form for form, times in zip(forms, as_morph, strict=True) if times < enough]


def favours(gaps: Gaps, prefixes: Sequence[str], suffixes: Sequence[str]) -> Floats:
    """What to add to the scores of a `CutLattice`. A long affix is less often there by chance."""
    scores = np.zeros((LONGEST + 1, len(gaps)), np.float32)
    before, after = Gaps(prefixes).hashes, Gaps(suffixes).hashes
    longest = min(LONGEST, max(map(len, [*prefixes, *suffixes]), default=0))
    for length, keys in enumerate(gaps.starting(longest)[1:], 1):
        is_prefix = np.isin(keys, before) & (gaps.after >= length + _SHORTEST_STEM)
        is_suffix = np.isin(keys, after) & (gaps.before >= _SHORTEST_STEM)
        scores[length - 1, is_prefix | is_suffix] = min(_FAVOUR_PER_LETTER * length, _MOST_FAVOUR)
    return scores
