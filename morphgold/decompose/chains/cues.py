"""What speaks for a link: that its parts are words, recur, and mean something like the whole."""

from collections.abc import Sequence
from functools import lru_cache
from math import log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.decompose.chains.attested import Attested, Side
from morphgold.decompose.chains.contexts import cosines, unrelated
from morphgold.decompose.chains.dictionary import Dictionary
from morphgold.decompose.chains.links import Linker, LinkKind, StemLink
from morphgold.decompose.chains.network import Cues, Rows
from morphgold.decompose.chains.vocabulary import ABSENT, rows_of
from morphgold.morphology.analysis import Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import NUKTAS, VIRAMAS, fold

_ENOUGH_INFORMATION = 20.0


class _Part(NamedTuple):
    """The cues that a part has in whatever stem, and where to find the others."""

    information: float
    respelled: bool
    productive: bool
    rare: bool
    closed: bool
    is_ending: bool
    has_a_suffix: bool
    strangeness: float
    edge: float
    dictionary_cuts: float
    dictionary_edge: float
    dictionary_form: float
    row: int
    """Among the stems."""
    piece: int
    """Its row among the pieces of its side."""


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
        is_prefix = kind == LinkKind.PREFIX
        cues = {}
        for name in head:
            cues[f"base_{name}"] = np.where(is_prefix, tail[name], head[name])
            cues[f"added_{name}"] = np.where(is_prefix, head[name], tail[name])
        cuts = [(text, len(m.surface or "")) for text, m in zip(stems, heads, strict=True)]
        onward = np.log1p([count(Side.HEAD, text[: cut + 1]) for text, cut in cuts])
        backward = np.log1p([count(Side.TAIL, text[cut - 1 :]) for text, cut in cuts])
        frequency = attested.family_frequency[stem]
        likeness = head["like_the_stem"] + tail["like_the_stem"]
        return {
            **attested.corpus.cues,
            **cues,
            "unrelated": unrelated(likeness, attested.counts[stem]),
            "suffix": kind == LinkKind.SUFFIX,
            "prefix": is_prefix,
            "compound": kind == LinkKind.COMPOUND,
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

    def _parts(self, side: Side, parts: Sequence[Morph], stem: Rows) -> dict[str, NDArray[Any]]:
        attested, uses = self._attested, self._attested.uses[side]
        described = np.array([self._describe(side, part) for part in parts]).T
        cues = dict(zip(_Part._fields, described, strict=True))
        row, piece = (cues.pop(name).astype(np.intp) for name in ("row", "piece"))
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

    def _look_up(self, side: Side, part: Morph) -> _Part:
        attested, dictionary = self._attested, self._dictionary
        surface, form, is_root = part.surface or "", part.form, part.role is Role.ROOT
        is_rare = form in self._rare[side]
        # An affix that the pack lacks, and that people have shown, is as good as a listed one.
        is_taught = not is_rare and self._linker.taught.morphs.get((side, surface)) == part
        pieces = attested.uses[side].rows
        in_sandhi = fold(form) if side is Side.TAIL and form != surface else surface
        return _Part(
            information=min(attested.spelling.information(surface), _ENOUGH_INFORMATION) / 4,
            respelled=form != surface,
            productive=is_taught or form in self._productive[side],
            rare=is_rare,
            closed=is_root and form in self._pack.closed_forms,
            is_ending=surface in self._pack.endings,
            has_a_suffix=form not in attested.rows and self._linker.has_a_suffix(form),
            strangeness=attested.spelling.strangeness(surface),
            edge=log1p(attested.edges.count(side, surface)),
            dictionary_cuts=log1p(dictionary.cuts[side, surface]),
            dictionary_edge=log1p(dictionary.edges.count(side, surface)),
            dictionary_form=log1p(dictionary.forms[form]),
            row=attested.rows.get(form, ABSENT) if is_root else ABSENT,
            piece=pieces.get(in_sandhi, pieces.get(surface, ABSENT)),
        )


def _is_joined(stem: str, cut: int) -> bool:
    return stem[cut - 1] in VIRAMAS or stem[cut] in VIRAMAS + NUKTAS
