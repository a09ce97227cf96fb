"""The ways to cut a stem in two.

As in MorphoChain (Narasimhan et al. 2015), a link makes a stem of a shorter one and an affix, or
of two shorter ones. Either part may be respelled where they meet.
"""

from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from morphgold.decompose.chains.attested import Attested, Piece, Side
from morphgold.decompose.chains.dictionary import Dictionary, Pieces
from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.pack import Junction, Pack
from morphgold.morphology.script import aksharas, fold

_LEAST_STEMS = 1.5  # An affix that no one has named needs so many.
_PRODUCTIVE_MEMBER = 3  # A member that joins so many stems may also join one that is unknown.
_IN_DICTIONARY = 2
_UNCHANGED = 5  # A part that needs no respelling beats one that is so many times as common.
_CACHED = 1 << 17


class Kind(IntEnum):
    SUFFIX = 0
    PREFIX = 1
    COMPOUND = 2


class StemLink(NamedTuple):
    head: Morph
    tail: Morph
    kind: Kind

    @property
    def pieces(self) -> list[Piece]:
        """Its affix, or both members of its compound."""
        head = [] if self.kind is Kind.SUFFIX else [(Side.HEAD, self.head.surface or "")]
        return head + ([] if self.kind is Kind.PREFIX else [(Side.TAIL, self.tail.surface or "")])


class Taught(NamedTuple):
    """What labels and statements add to the pack."""

    morphs: Mapping[Piece, Morph] = {}
    rewrites: Mapping[str, Collection[tuple[str, str]]] = {}
    """Before each tail, the letters that are dropped from a head and added to restore it."""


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
        self._taught, self._loose = taught, loose
        self._listed = {
            Side.HEAD: pack.prefix_set | pack.rare_prefix_set,
            Side.TAIL: pack.suffix_set | pack.rare_suffix_set,
        }
        self._affix = lru_cache(_CACHED)(self._find_affix)
        self._junctions = lru_cache(_CACHED)(self._find_junctions)

    def links(self, stem: str) -> list[StemLink]:
        if stem in self._pack.closed_forms:
            return []
        links = [link for cut in range(1, len(stem)) for link in self.at(stem, cut)]
        label = self._dictionary.words.get(stem)
        if label and len(label.forms) == 2 and stem not in label.forms:
            links = [link for link in links if link.head.surface != label.surfaces[0]]
            links.append(self._labelled(label))
        return links

    def _labelled(self, label: Pieces) -> StemLink:
        head, tail = (Morph(*pair, Role.ROOT) for pair in zip(*label[:2], strict=True))
        if head.surface in self._listed[Side.HEAD]:
            head = head._replace(role=Role.PREFIX, function=Function.DERIVATIONAL)
            return StemLink(head, tail, Kind.PREFIX)
        if tail.surface in self._listed[Side.TAIL] or not _may_be_member(tail.form):
            form = tail.surface if tail.surface == fold(tail.form) else tail.form
            return StemLink(
                head, Morph(tail.surface, form, Role.SUFFIX, Function.DERIVATIONAL), Kind.SUFFIX
            )
        return StemLink(head, tail, Kind.COMPOUND)

    def at(self, stem: str, cut: int) -> Iterator[StemLink]:
        head, tail = stem[:cut], stem[cut:]
        seams = [(head, tail)]
        for left, right, end, start in self._junctions(stem[cut - 1 : cut + 1]):
            if head.endswith(left) and tail.startswith(right):
                seams.append((head.removesuffix(left) + end, start + tail.removeprefix(right)))
        words = [(first, second) for first, second in seams if self._is_stem(second)]
        if words and (compound := self._compound(stem, head, tail, words)):
            yield compound
        suffix = self._affix(Side.TAIL, tail)
        if suffix and cut > 1 and (not words or self._is_affix_too(tail)):
            firsts = [first for first, second in seams if second == tail]
            base = self._base(stem, head, tail, firsts)
            if (
                base
                or self._is_named(Side.TAIL, tail)
                or self._is_productive(Side.TAIL, tail, head)
            ):
                yield StemLink(Morph(head, base or head, Role.ROOT), suffix, Kind.SUFFIX)
        if cut < len(stem) - 1:
            yield from self._prefixed(head, tail, words)

    def _prefixed(self, head: str, tail: str, words: list[tuple[str, str]]) -> Iterator[StemLink]:
        known = [(first, second) for first, second in words if first in self._listed[Side.HEAD]]
        known = known or [(first, second) for first, second in words if first == head]
        first, second = head, tail
        if known:
            first, second = max(known, key=lambda seam: self._weight(tail, seam[1]))
        elif not tail[0].isalpha():
            return
        prefix = self._affix(Side.HEAD, first)
        if prefix and (known or self._is_named(Side.HEAD, head)):
            base = Morph(tail, second, Role.ROOT)
            yield StemLink(prefix._replace(surface=head), base, Kind.PREFIX)
        elif not known and self._is_stem(head) and self._is_productive(Side.HEAD, head, tail):
            yield StemLink(
                Morph(head, head, Role.ROOT), Morph(tail, tail, Role.ROOT), Kind.COMPOUND
            )

    def _compound(
        self, stem: str, head: str, tail: str, words: list[tuple[str, str]]
    ) -> StemLink | None:
        if self._is_named(Side.HEAD, head) or self._is_named(Side.TAIL, tail):
            return None
        words = [(first, second) for first, second in words if _may_be_member(second)]
        both = [(a, b) for a, b in words if self._is_stem(a) and _may_be_member(a) and a != stem]
        if not both and words and self._is_productive(Side.TAIL, tail, head):
            both = [(head, second) for _, second in words]
        if not both:
            return None
        uses = self._attested.uses[Side.TAIL]

        def likelihood(seam: tuple[str, str]) -> float:
            # विद्यालय has आलय and not लय, because पुस्तकालय and हिमालय can have nothing else.
            joins = uses.stems[uses.rows.get(fold(seam[1]), -1)]
            return float(
                (1 + joins) ** 4 * self._weight(head, seam[0]) * self._weight(tail, seam[1])
            )

        first, second = max(both, key=likelihood)
        return StemLink(
            Morph(head, first, Role.ROOT), Morph(tail, second, Role.ROOT), Kind.COMPOUND
        )

    def _base(self, stem: str, head: str, tail: str, firsts: list[str]) -> str | None:
        firsts += self._pack.restore(head, tail)
        for dropped, added in sorted(self._taught.rewrites.get(tail, ())):
            if head.endswith(dropped):
                firsts.append(head.removesuffix(dropped) + added)
        firsts += [form for first in firsts for form in self._pack.ungrade(first, tail)]
        # Where a suffix takes the place of its like, the stem would be its own base.
        bases = [first for first in firsts if first != stem and self._is_stem(first)]
        return max(bases, key=lambda base: self._weight(head, base), default=None)

    def _is_stem(self, form: str) -> bool:
        is_known = form in self._attested.rows or form in self._dictionary.forms
        return is_known and len(form) > 1 and form[0].isalpha()

    def _weight(self, surface: str, form: str) -> float:
        count = self._attested.count(form) + 3 * self._dictionary.forms[form] + 0.1
        is_inflected = self._attested.as_inflected(form) is not None
        return count * (_UNCHANGED if form == surface else 1) * (0.05 if is_inflected else 1)

    def _is_named(self, side: Side, surface: str) -> bool:
        return surface in self._listed[side] or (side, surface) in self._taught.morphs

    def _is_affix_too(self, word: str) -> bool:
        """Where the pack lists the affixes, any other word is a member of a compound."""
        return (
            self._is_named(Side.TAIL, word) or not self._pack.suffixes or not _may_be_member(word)
        )

    def _is_productive(self, side: Side, surface: str, rest: str) -> bool:
        uses = self._attested.uses[side]
        joins = uses.stems[uses.rows.get(surface, -1)] + self._dictionary.cuts[side, surface]
        return joins >= _PRODUCTIVE_MEMBER and len(surface) > 2 and _may_be_member(rest)

    def _is_a_chain(self, side: Side, surface: str) -> bool:
        """The corpus has `ization` after many stems, and it is two suffixes."""
        listed = self._pack.prefix_set if side is Side.HEAD else self._pack.suffix_set
        halves = ((surface[:cut], surface[cut:]) for cut in range(2, len(surface)))
        return any(
            second in listed and not listed.isdisjoint((first, *self._pack.restore(first, second)))
            for first, second in halves
        )

    def _find_junctions(self, seam: str) -> list[Junction]:
        return [
            junction
            for junction in self._pack.junctions
            if junction.left[-1:] in ("", seam[0]) and junction.right[:1] in ("", seam[1])
        ]

    def _find_affix(self, side: Side, surface: str) -> Morph | None:
        """A taught member of compounds counts as one, since it need not stand alone."""
        if taught := self._taught.morphs.get((side, surface)):
            return taught
        role = Role.PREFIX if side is Side.HEAD else Role.SUFFIX
        if surface in self._listed[side]:
            return Morph(surface, surface, role, Function.DERIVATIONAL)
        if side is Side.TAIL and surface in self._pack.endings:
            return None  # It was the ending's to take off.
        if self._is_a_chain(side, surface):
            return None
        if side is Side.HEAD and self._pack.prefixes and self._is_stem(surface):
            return None
        uses = self._attested.uses[side]
        is_rare = uses.stems[uses.rows.get(surface, -1)] < _LEAST_STEMS
        is_rare &= self._dictionary.cuts[side, surface] < _IN_DICTIONARY
        if is_rare and not self._loose:
            return None
        if is_rare and len(surface) > 3 and _may_be_member(surface):
            return Morph(surface, surface, Role.ROOT)
        function = Function.DERIVATIONAL if self._pack.paradigms else Function.UNKNOWN
        return Morph(surface, surface, role, function)


@lru_cache(_CACHED)
def _may_be_member(form: str) -> bool:
    """Parts of one akshara or two letters would explain anything."""
    return len(aksharas(form)) >= (3 if form.isascii() else 2) and form[0].isalpha()
