"""What speaks for a link: that its parts are words, recur, and mean something like the whole."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphgold.decompose.chains.attested import Attested, Side
from morphgold.decompose.chains.contexts import cosines
from morphgold.decompose.chains.dictionary import Dictionary
from morphgold.decompose.chains.links import Kind, Linker, StemLink
from morphgold.decompose.chains.network import Cues, Rows
from morphgold.decompose.chains.vocabulary import ABSENT, rows_of
from morphgold.morphology.analysis import Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import NUKTAS, VIRAMAS, fold

_ENOUGH_INFORMATION = 20.0
_OF_PART = (
    "information",
    "respelled",
    "productive",
    "rare",
    "closed",
    "is_ending",
    "has_a_suffix",
    "strangeness",
    "edge",
    "dictionary_cuts",
    "dictionary_edge",
    "dictionary_form",
)


class LinkCues:
    """A link has a `base`, and an `added` part: its affix, or the last member of a compound."""

    def __init__(
        self, pack: Pack, attested: Attested, dictionary: Dictionary, linker: Linker
    ) -> None:
        self._linker = linker
        self._pack, self._attested, self._dictionary = pack, attested, dictionary
        self._productive = {Side.HEAD: pack.prefix_set, Side.TAIL: pack.suffix_set}
        self._rare = {Side.HEAD: pack.rare_prefix_set, Side.TAIL: pack.rare_suffix_set}
        self._name_endings = tuple(pack.names.endings.split())
        self._describe = lru_cache(maxsize=1 << 17)(self._look_up)

    def of(self, stems: Sequence[str], links: Sequence[StemLink]) -> Cues:
        """Each link is one of the stem in the same place."""
        attested, count = self._attested, self._attested.edges.count
        stem, kind = rows_of(attested.rows, stems), np.array([link.kind for link in links])
        heads, tails = [link.head for link in links], [link.tail for link in links]
        head, tail = self._parts(Side.HEAD, heads, stem), self._parts(Side.TAIL, tails, stem)
        is_prefix = kind == Kind.PREFIX
        cues = {}
        for name in head:
            cues[f"base_{name}"] = np.where(is_prefix, tail[name], head[name])
            cues[f"added_{name}"] = np.where(is_prefix, head[name], tail[name])
        cuts = [(text, len(m.surface or "")) for text, m in zip(stems, heads, strict=True)]
        onward = np.log1p([count(Side.HEAD, text[: cut + 1]) for text, cut in cuts])
        backward = np.log1p([count(Side.TAIL, text[cut - 1 :]) for text, cut in cuts])
        frequency = attested.family_frequency[stem]
        return {
            **attested.corpus.cues,
            **cues,
            "suffix": kind == Kind.SUFFIX,
            "prefix": is_prefix,
            "compound": kind == Kind.COMPOUND,
            "unguided": not self._pack.suffixes,
            "frequency": frequency,
            "seen": np.log1p(attested.counts[stem].clip(0, 30)),
            "inflections": np.log1p(attested.inflections[stem]),
            "outnumbering": (frequency - cues["base_family_frequency"]).clip(0),
            "branching_after": head["edge"] - onward,
            "branching_before": tail["edge"] - backward,
            "name": attested.name[stem],
            "strangeness": [attested.spelling.strangeness(text) for text in stems],
            "seam": [attested.spelling.seam(text[max(0, cut - 2) : cut + 1]) for text, cut in cuts],
            "in_dictionary": [cut in self._dictionary.boundaries(text) for text, cut in cuts],
            "name_ending": [text.endswith(self._name_endings) for text in stems],
            "capitalised": attested.capitalised[stem],
            "inside_a_conjunct": [_is_joined(text, cut) for text, cut in cuts],
        }

    def _parts(self, side: Side, parts: Sequence[Morph], stem: Rows) -> dict[str, ArrayLike]:
        attested, uses = self._attested, self._attested.uses[side]
        described: NDArray[np.float64] = np.array([self._describe(side, part) for part in parts]).T
        row, piece = described[-2:].astype(np.intp)
        cues: dict[str, ArrayLike] = dict(zip(_OF_PART, described, strict=False))
        counted = slice(_OF_PART.index("edge"), len(_OF_PART))
        cues |= dict(zip(_OF_PART[counted], np.log1p(described[counted]), strict=True))
        return cues | {
            "is_word": row != ABSENT,
            "is_stem": attested.is_stem[row],
            "frequency": attested.frequency[row],
            "family_frequency": attested.family_frequency[row],
            "seen": np.log1p(attested.counts[row].clip(0, 30)),
            "inflections": np.log1p(attested.inflections[row]),
            "name": attested.name[row],
            "capitalised": attested.capitalised[row],
            "like_the_stem": cosines(attested.topic[row], attested.topic[stem]),
            "used_like_the_stem": cosines(attested.use[row], attested.use[stem]),
            "stems": np.log1p(uses.stems[piece]),
            "share": np.sqrt(uses.share[piece]),
            "coherence": uses.coherence[piece],
            "usual_effect": cosines(uses.directions[piece], attested.use[stem]),
        }

    def _look_up(self, side: Side, part: Morph) -> tuple[float, ...]:
        """`_OF_PART`, then its row among the stems, and its row among the pieces."""
        attested, dictionary, surface, form = (
            self._attested,
            self._dictionary,
            part[0] or "",
            part.form,
        )
        pieces = attested.uses[side].rows
        # An affix that the pack lacks, and that people have shown, is as good as a listed one.
        is_taught = (
            self._linker.taught.morphs.get((side, surface)) == part and form not in self._rare[side]
        )
        in_sandhi = fold(form) if side is Side.TAIL and form != surface else surface
        return (
            min(attested.spelling.information(surface), _ENOUGH_INFORMATION) / 4,
            form != surface,
            form in self._productive[side] or is_taught,
            form in self._rare[side],
            part.role is Role.ROOT and form in self._pack.closed_forms,
            surface in self._pack.endings,
            form not in attested.rows and self._linker.has_a_suffix(form),
            attested.spelling.strangeness(surface),
            attested.edges.count(side, surface),
            dictionary.cuts[side, surface],
            dictionary.edges.count(side, surface),
            dictionary.forms[form],
            attested.rows.get(form, ABSENT) if part.role is Role.ROOT else ABSENT,
            pieces.get(in_sandhi, pieces.get(surface, ABSENT)),
        )


def _is_joined(stem: str, cut: int) -> bool:
    return stem[cut - 1] in VIRAMAS or stem[cut] in VIRAMAS + NUKTAS
