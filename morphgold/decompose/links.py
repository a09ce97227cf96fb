"""The ways to cut a stem in two, and how likely each is before any label is seen.

As in MorphoChain (Narasimhan et al. 2015), a link makes a stem of a shorter one and an affix, or
of two shorter ones.
"""

import math
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from morphgold.decompose.attested import UNUSED, Attested, Side
from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import aksharas

_LEAST_STEMS = 1.5  # An affix that no one has named needs so many.
_ENOUGH_INFORMATION = 16.0
_SHORT = 2.4
_ENOUGH_FREQUENCY = 5.0  # Commoner words are mostly particles, which are no better as bases.
# The vowels that a vowel sign may stand for where two words have run together: सूर्य + उदय.
_SANDHI = {"AA": ("AA", "A"), "O": ("U",), "E": ("I", "II"), "II": ("II", "I")}


class Cues(NamedTuple):
    """What speaks for a link. A base is a part that has to be a stem: a compound has two."""

    suffix: float = 0
    prefix: float = 0
    compound: float = 0
    listed_suffix: float = 0
    listed_prefix: float = 0
    unguided: float = 0
    """A suffix, in a language whose endings no paradigm has taken off."""
    unattested: float = 0
    respelled: float = 0
    base_information: float = 0
    short_base: float = 0
    affix_information: float = 0
    base_frequency: float = 0
    outnumbering: float = 0
    """By how much the stem is commoner than its base: `number` is not made of `numb`."""
    affix_share: float = 0
    affix_stems: float = 0
    base_share: float = 0


# From logistic regressions on training data in five languages, rounded.
WEIGHTS = Cues(
    suffix=-6.15,
    prefix=-6.2,
    compound=-4.6,
    listed_suffix=2.6,
    listed_prefix=1.0,
    unguided=1.5,
    unattested=-2.5,
    respelled=-0.6,
    base_information=0.8,
    short_base=-1.5,
    affix_information=0.4,
    base_frequency=0.15,
    outnumbering=-0.55,
    affix_share=1.6,
    affix_stems=0.15,
    base_share=0.7,
)


Piece = tuple[Side, str]
"""An affix or a member of compounds, by its place and its surface."""


class StemLink(NamedTuple):
    head: Morph
    tail: Morph
    cues: Cues

    @property
    def pieces(self) -> list[Piece]:
        """Its affix, or both members of its compound."""
        head = [] if self.cues.suffix else [(Side.HEAD, self.head.surface or "")]
        return head + ([] if self.cues.prefix else [(Side.TAIL, self.tail.surface or "")])

    @property
    def score(self) -> float:
        """Log odds that the stem has a boundary here."""
        return float(sum(map(mul, self.cues, WEIGHTS)))


class Taught(NamedTuple):
    """What labels and statements add to the pack."""

    morphs: Mapping[Piece, Morph] = {}
    rewrites: Mapping[str, Collection[tuple[str, str]]] = {}
    """Before each tail, the letters that are dropped from a head and added to restore it."""


class Linker:
    """With `loose`, whatever is left beside a base may be a morph, for a person to judge."""

    def __init__(
        self, pack: Pack, attested: Attested, taught: Taught, *, loose: bool = False
    ) -> None:
        self._pack, self._attested, self._taught, self._loose = pack, attested, taught, loose
        self._listed = {Side.HEAD: pack.prefix_set, Side.TAIL: pack.suffix_set}

    def links(self, stem: str) -> Iterator[StemLink]:
        for cut in range(1, len(stem)):
            yield from self.at(stem, cut)

    def at(self, stem: str, cut: int) -> Iterator[StemLink]:
        head, tail = stem[:cut], stem[cut:]
        prefix, suffix = self._affix(Side.HEAD, head), self._affix(Side.TAIL, tail)
        second = self._second(tail)
        is_sandhi = second and second.form != tail and len(tail) > 2
        if suffix and is_sandhi and not self._is_named(Side.TAIL, tail):
            suffix = second  # The corpus has ोदय after many stems, and it is the word उदय.
        first = self._first(head, tail) if suffix or second else None
        if suffix and (first or self._is_named(Side.TAIL, tail)) and _may_be_base(head):
            base = first or Morph(head, head, Role.ROOT)
            yield StemLink(base, suffix, self._of_affix(stem, base, suffix, Side.TAIL))
        if prefix and (second or self._is_named(Side.HEAD, head)) and _may_be_base(tail):
            base = Morph(tail, tail, Role.ROOT)
            yield StemLink(prefix, base, self._of_affix(stem, base, prefix, Side.HEAD))
        if first and second and _may_be_member(head) and _may_be_member(second.form):
            yield StemLink(first, second, self._of_compound(stem, first, second))

    def _is_named(self, side: Side, surface: str) -> bool:
        return surface in self._listed[side] or (side, surface) in self._taught.morphs

    def _affix(self, side: Side, surface: str) -> Morph | None:
        """A taught member of compounds counts as one, since it need not stand alone."""
        if taught := self._taught.morphs.get((side, surface)):
            return taught
        role = Role.PREFIX if side is Side.HEAD else Role.SUFFIX
        if surface in self._listed[side]:
            return Morph(surface, surface, role, Function.DERIVATIONAL)
        is_rare = self._attested.uses[side].get(surface, UNUSED).stems < _LEAST_STEMS
        # An ending was the ranker's to take off.
        if (is_rare and not self._loose) or (side is Side.TAIL and surface in self._pack.endings):
            return None
        if is_rare and len(surface) > 3 and _may_be_member(surface):
            return Morph(surface, surface, Role.ROOT)
        # Where the pack lists the affixes, any other word is a member of a compound.
        if self._pack.suffixes and surface in self._attested.counts and _may_be_member(surface):
            return None
        function = Function.DERIVATIONAL if self._pack.paradigms else Function.UNKNOWN
        return Morph(surface, surface, role, function)

    def _first(self, head: str, tail: str) -> Morph | None:
        forms = [head, *self._pack.restore(head, tail)]
        for dropped, added in sorted(self._taught.rewrites.get(tail, ())):
            if head.endswith(dropped):
                forms.append(head.removesuffix(dropped) + added)
        # Where a suffix takes the place of its like, the stem would be its own base.
        return self._commonest(head, [form for form in forms if form != head + tail])

    def _second(self, tail: str) -> Morph | None:
        return self._commonest(tail, [start + tail[1:] for start in _before_sandhi(tail[0])])

    def _commonest(self, surface: str, forms: list[str]) -> Morph | None:
        counts = self._attested.counts
        form = max(
            forms, key=lambda form: counts.get(form, 0) * (1 + 4 * (form == surface)), default=""
        )
        return Morph(surface, form, Role.ROOT) if form in counts else None

    def _of_affix(self, stem: str, base: Morph, affix: Morph, side: Side) -> Cues:
        attested, surface = self._attested, affix.surface or ""
        use, is_suffix = attested.uses[side].get(surface, UNUSED), side is Side.TAIL
        other = Side.HEAD if is_suffix else Side.TAIL
        listed = surface in self._listed[side]
        frequency = attested.frequency(base.form)
        return Cues(
            suffix=is_suffix,
            prefix=not is_suffix,
            listed_suffix=listed and is_suffix,
            listed_prefix=listed and not is_suffix,
            unguided=is_suffix and not self._pack.paradigms,
            unattested=base.form not in attested.counts,
            respelled=base.form != base.surface,
            base_information=self._information(base),
            short_base=max(0.0, _SHORT - self._information(base)),
            affix_information=self._information(affix),
            base_frequency=min(frequency, _ENOUGH_FREQUENCY),
            outnumbering=max(0.0, attested.family_frequency(stem) - frequency),
            affix_share=math.sqrt(use.share),
            affix_stems=math.log1p(use.stems),
            base_share=math.sqrt(attested.uses[other].get(base.surface or "", UNUSED).share),
        )

    def _of_compound(self, stem: str, first: Morph, second: Morph) -> Cues:
        attested = self._attested
        uses = [
            attested.uses[side].get(member.surface or "", UNUSED)
            for side, member in zip(Side, (first, second), strict=True)
        ]
        frequency = min(attested.frequency(first.form), attested.frequency(second.form))
        return Cues(
            compound=1,
            respelled=(first.form != first.surface) + (second.form != second.surface),
            base_information=min(self._information(first), self._information(second)),
            affix_information=max(self._information(first), self._information(second)),
            base_frequency=min(frequency, _ENOUGH_FREQUENCY),
            outnumbering=max(0.0, attested.family_frequency(stem) - frequency),
            affix_share=math.sqrt(max(use.share for use in uses)),
            affix_stems=math.log1p(max(use.stems for use in uses)),
            base_share=math.sqrt(min(use.share for use in uses)),
        )

    def _information(self, morph: Morph) -> float:
        return min(self._attested.information(morph.surface or ""), _ENOUGH_INFORMATION) / 4


def _may_be_base(form: str) -> bool:
    return len(form) >= 2 and form[0].isalpha()


@lru_cache(maxsize=1 << 16)
def _may_be_member(form: str) -> bool:
    """Parts of one akshara or two letters would explain anything."""
    return len(aksharas(form)) >= (3 if form.isascii() else 2) and form[0].isalpha()


@lru_cache
def _before_sandhi(letter: str) -> tuple[str, ...]:
    """What a word may begin with if it shows this letter first."""
    script, is_sign, vowel = unicodedata.name(letter, "").partition(" VOWEL SIGN ")
    if not is_sign:
        return (letter,)
    try:
        return tuple(unicodedata.lookup(f"{script} LETTER {v}") for v in _SANDHI.get(vowel, ()))
    except KeyError:
        return ()
