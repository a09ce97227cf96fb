"""The ways to cut a stem in two.

As in MorphoChain (Narasimhan et al. 2015), a link makes a stem of a shorter one and an affix, or
of two shorter ones. Either part may be respelled where they meet.
"""

from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from morphgold.decompose.chains.attested import Attested, Piece, Side, may_be_base
from morphgold.decompose.chains.dictionary import Dictionary, Pieces
from morphgold.decompose.chains.seams import Rewrites, SeamRules
from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import JOINERS, NUKTAS, aksharas, fold

_LEAST_STEMS = 1.5  # An affix that no one has named needs so many.
_PRODUCTIVE = 3  # A member that joins so many stems may also join one that is unknown.
_IN_DICTIONARY = 2
_UNCHANGED = 5  # A part that needs no respelling beats one that is so many times as common.
_CACHED = 1 << 17
_HEAD, _TAIL = Side.HEAD, Side.TAIL
_ROOT = Role.ROOT

Seam = tuple[str, str]
"""The two parts of a stem, restored."""


class LinkKind(IntEnum):
    SUFFIX = 0
    PREFIX = 1
    COMPOUND = 2


class StemLink(NamedTuple):
    head: Morph
    tail: Morph
    kind: LinkKind

    @property
    def pieces(self) -> list[Piece]:
        """Its affix, or both members of its compound."""
        head = [] if self.kind is LinkKind.SUFFIX else [(Side.HEAD, self.head.surface or "")]
        return head + (
            [] if self.kind is LinkKind.PREFIX else [(Side.TAIL, self.tail.surface or "")]
        )


class Taught(NamedTuple):
    """What labels and statements add to the pack."""

    morphs: Mapping[Piece, Morph]
    rewrites: Rewrites


class Linker:
    """With `loose`, whatever is left beside a base may be a morph, for a person to judge."""

    def __init__(
        self,
        pack: Pack,
        attested: Attested,
        dictionary: Dictionary,
        taught: Taught,
        *,
        loose: bool = False,
    ) -> None:
        self._pack, self._attested, self._dictionary = pack, attested, dictionary
        self.taught, self._loose = taught, loose
        self._listed = {
            Side.HEAD: pack.prefix_set | pack.rare_prefix_set,
            Side.TAIL: pack.suffix_set | pack.rare_suffix_set,
        }
        self._stems = attested.standing
        if dictionary.forms:
            forms = filter(may_be_base, dictionary.forms)
            self._stems = self._stems | {
                f: self._stems.get(f, 0) + 3 * dictionary.forms[f] for f in forms
            }
        self._seams = SeamRules(pack, taught.rewrites, self._stems)
        self._named = {
            side: listed | {piece for on, piece in taught.morphs if on is side}
            for side, listed in self._listed.items()
        }
        self._productive = {side: self._recurring(side, _PRODUCTIVE, _PRODUCTIVE) for side in Side}
        self._affixes = {
            side: self._named[side] | self._recurring(side, _LEAST_STEMS, _IN_DICTIONARY)
            for side in Side
        }
        self._affix = lru_cache(_CACHED)(self._find_affix)

    def _recurring(self, side: Side, in_corpus: float, in_dictionary: int) -> set[str]:
        joining = self._attested.uses[side].table.filter(pl.col("stems") >= in_corpus)["piece"]
        cuts = self._dictionary.cuts.items()
        return {*joining, *(piece for (on, piece), n in cuts if on is side and n >= in_dictionary)}

    def links(self, stem: str) -> list[StemLink]:
        if stem in self._pack.closed_forms:
            return []
        links = self.at(stem, *range(1, len(stem)))
        label = self._dictionary.words.get(stem)
        if label and len(label.forms) == 2 and stem not in label.forms:
            links = [link for link in links if link.head.surface != label.surfaces[0]]
            links.append(self._labelled(label))
        return links

    def at(self, stem: str, *cuts: int) -> list[StemLink]:
        stems, junctions, loose = self._stems, self._seams.junctions, self._loose
        prefixes, suffixes = self._affixes[_HEAD], self._affixes[_TAIL]
        links: list[StemLink | None] = []
        for cut in cuts:
            head, tail = stem[:cut], stem[cut:]
            # What the two parts may be, if the second is a stem.
            seams = (
                [(first, tail) for first in self._seams.heads(head, tail)] if tail in stems else []
            )
            for left, right, end, start in junctions(stem[cut - 1 : cut + 1])[0]:
                second = start + tail[len(right) :]
                if second in stems and head.endswith(left) and tail.startswith(right):
                    seams.append((head.removesuffix(left) + end, second))
            if seams:
                links.append(self._compound(stem, head, tail, seams))
            if (tail in suffixes or loose) and cut > 1 and (not seams or self._is_affix_too(tail)):
                links.append(self._suffixed(stem, head, tail))
            if seams or head in prefixes or loose:
                links.append(self._prefixed(head, tail, seams))
        return [link for link in links if link]

    def _compound(self, stem: str, head: str, tail: str, seams: list[Seam]) -> StemLink | None:
        if head in self._named[_HEAD] or tail in self._named[_TAIL]:
            return None
        seams = [seam for seam in seams if _may_be_member(seam[1])]
        both = [(a, b) for a, b in seams if a in self._stems and _may_be_member(a) and a != stem]
        if not both and seams and self._may_join_any(_TAIL, tail, head):
            both = [(head, second) for _, second in seams]
        if not both:
            return None
        uses = self._attested.uses[_TAIL]

        def likelihood(seam: Seam) -> float:
            # विद्यालय has आलय and not लय, because पुस्तकालय and हिमालय can have nothing else.
            joins = uses.share[uses.rows.get(fold(seam[1]), -1)] + 0.02
            return float(
                joins * (self._weight(head, seam[0]) * self._weight(tail, seam[1])) ** 0.06
            )

        first, second = max(both, key=likelihood) if len(both) > 1 else both[0]
        return StemLink(Morph(head, first, _ROOT), Morph(tail, second, _ROOT), LinkKind.COMPOUND)

    def _suffixed(self, stem: str, head: str, tail: str) -> StemLink | None:
        if (suffix := self._affix(_TAIL, tail)) is None:
            return None
        # Where a suffix takes the place of its like, the stem would be its own base.
        forms = [form for form in self._seams.bases(head, tail) if form != stem]
        if bases := [form for form in forms if form in self._stems]:
            base = max(bases, key=lambda base: self._weight(head, base))
        elif tail in self._named[_TAIL] or self._may_join_any(_TAIL, tail, head):
            base = next(filter(self.has_a_suffix, forms), head)
        else:
            return None
        return StemLink(Morph(head, base, _ROOT), suffix, LinkKind.SUFFIX)

    def _prefixed(self, head: str, tail: str, seams: list[Seam]) -> StemLink | None:
        seams = [s for s in seams if s[0] in self._listed[_HEAD]] or [
            s for s in seams if s[0] == head
        ]
        if seams:
            first, second = max(seams, key=lambda seam: self._weight(tail, seam[1]))
        elif may_be_base(tail):
            first, second = head, tail
        else:
            return None
        base = Morph(tail, second, _ROOT)
        if (seams or head in self._named[_HEAD]) and (prefix := self._affix(_HEAD, first)):
            return StemLink(prefix._replace(surface=head), base, LinkKind.PREFIX)
        if not seams and head in self._stems and self._may_join_any(_HEAD, head, tail):
            return StemLink(Morph(head, head, _ROOT), base, LinkKind.COMPOUND)
        return None

    def _labelled(self, label: Pieces) -> StemLink:
        head, tail = (Morph(*pair, Role.ROOT) for pair in zip(*label[:2], strict=True))
        if head.surface in self._listed[Side.HEAD]:
            head = head._replace(role=Role.PREFIX, function=Function.DERIVATIONAL)
            return StemLink(head, tail, LinkKind.PREFIX)
        if tail.surface in self._listed[Side.TAIL] or not _may_be_member(tail.form):
            form = tail.surface if tail.surface == fold(tail.form) else tail.form
            return StemLink(
                head, Morph(tail.surface, form, Role.SUFFIX, Function.DERIVATIONAL), LinkKind.SUFFIX
            )
        return StemLink(head, tail, LinkKind.COMPOUND)

    def has_a_suffix(self, form: str) -> bool:
        """`globalize` need not occur for `globalization` to be made of it."""
        listed, stems = self._pack.suffix_set, self._stems
        return any(form[cut:] in listed and form[:cut] in stems for cut in range(3, len(form) - 1))

    def _weight(self, surface: str, form: str) -> float:
        return self._stems.get(form, 0.01) * (_UNCHANGED if form == surface else 1)

    def _is_affix_too(self, word: str) -> bool:
        """Where the pack lists the affixes, any other word is a member of a compound."""
        return word in self._named[_TAIL] or not self._pack.suffixes or not _may_be_member(word)

    def _may_join_any(self, side: Side, surface: str, rest: str) -> bool:
        return surface in self._productive[side] and len(surface) > 2 and _may_be_member(rest)

    def _is_a_chain(self, side: Side, surface: str) -> bool:
        """The corpus has `ization` after many stems, and it is two suffixes."""
        listed = self._pack.prefix_set if side is _HEAD else self._pack.suffix_set
        halves = ((surface[:cut], surface[cut:]) for cut in range(2, len(surface)))
        return any(
            second in listed and not listed.isdisjoint(self._seams.bases(first, second))
            for first, second in halves
        )

    def _find_affix(self, side: Side, surface: str) -> Morph | None:
        """A taught member of compounds counts as one, since it need not stand alone."""
        if taught := self.taught.morphs.get((side, surface)):
            return taught
        role = Role.PREFIX if side is _HEAD else Role.SUFFIX
        if surface in self._listed[side]:
            return Morph(surface, surface, role, Function.DERIVATIONAL)
        if surface[0] in JOINERS + NUKTAS:
            return None
        is_rare = surface not in self._affixes[side]
        # An ending was the reading's to take off, and a word is a member of compounds.
        is_taken = surface in (self._pack.endings if side is _TAIL else self._stems)
        if (is_rare and not self._loose) or self._is_a_chain(side, surface):
            return None
        if is_taken and (side is _TAIL or self._pack.prefixes):
            return None
        if is_rare and len(surface) > 3 and _may_be_member(surface):
            return Morph(surface, surface, _ROOT)
        function = Function.DERIVATIONAL if self._pack.paradigms else Function.UNKNOWN
        return Morph(surface, surface, role, function)


@lru_cache(_CACHED)
def _may_be_member(form: str) -> bool:
    """Parts of one akshara or two letters would explain anything."""
    is_long = len(form) > 6 or len(aksharas(form)) >= (3 if form.isascii() else 2)
    return is_long and form[0].isalpha()
