"""Finding a decided stem in a word by its letters, where no analysis of the word shows it.

A likeness of letters is no reason. The stem must have two morphs or more, since कार is in कारण by
chance, and अनुभवहीन is nowhere by chance. And unless the stem is long, all the rest of the word must
be affixes that the pack or a person knows, or words of the corpus.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import regex

from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.composition.parts import GUESSED, LIKELY, WordPart
from morphgold.morphology.composition.stems import Stem, Stems
from morphgold.morphology.pack import Pack, Paradigm, Slot, ends_like
from morphgold.morphology.script import is_long_enough

_SHORTEST_STEM = 4
_SHORTEST_SECOND_STEM = 5  # After a prefix or a root: there is no user in abuser.
_OPENING = 2
_LONG_STEM = 7
_UNHEARD_OF = 0.6  # The nominal confidence in what stands beside a long stem, and nobody knows
_MOST_ADDED = 4
_RAREST_MEMBER = 10  # times rarer than its compound
_VOWEL_SIGN = regex.compile(r"\p{InSC=Vowel_Dependent}")
_FINAL_SIGN = regex.compile(f"{_VOWEL_SIGN.pattern}$")

Derived = tuple[Stem, list[WordPart]]


def changing_ends(pack: Pack) -> set[str]:
    """What a stem may lose before a suffix."""
    ends = {end for alternation in pack.alternations for end in alternation.changes}
    return {"", *ends, *(paradigm.root for paradigm in pack.paradigms)}


class Letters:
    def __init__(self, stems: Stems, pack: Pack, counts: Mapping[str, int]) -> None:
        self._pack, self._counts = pack, counts
        self._by_start: dict[str, list[Stem]] = defaultdict(list)
        """Stems, by the letters that they keep in every word."""
        # Without a pack few affixes are known, and an unknown piece says less against a match.
        self._long = _LONG_STEM if pack.endings else _SHORTEST_SECOND_STEM
        ends = changing_ends(pack)
        for stem in stems.decided.values():
            if len(stem.parts) > 1 and len(stem.form) >= _SHORTEST_STEM:
                starts = [*map(stem.form.removesuffix, ends), _FINAL_SIGN.sub("", stem.form)]
                self._by_start[min(starts, key=len)].append(stem)
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        for kept in sorted(self._by_start, key=len, reverse=True):
            self._by_opening[kept[:_OPENING]].append(kept)
        self._prefixes = pack.prefix_set | {m.form for m in stems.affixes if m.role is Role.PREFIX}
        suffixes = [
            *(m for m in stems.affixes if m.role in (Role.SUFFIX, Role.CLITIC)),
            *map(self._ending, pack.endings),
            *map(_suffix, pack.suffix_set),
        ]
        self._suffixes = {suffix.form: suffix for suffix in suffixes}
        self._slots: dict[str, list[tuple[Paradigm, Slot]]] = defaultdict(list)
        for paradigm in pack.paradigms:
            for slot in pack.slots(paradigm):
                self._slots[slot.text].append((paradigm, slot))
        self._derived: dict[str, Derived | None] = {}

    def clues(self) -> list[str]:
        """A word that one of the stems is in, with a space before it, holds one of these."""
        return [
            start if any(len(stem.form) >= _SHORTEST_SECOND_STEM for stem in stems) else f" {start}"
            for start, stems in self._by_start.items()
        ]

    def derive(self, text: str) -> Derived | None:
        """The longest stem that the text is built on, and all the parts of the text."""
        if text not in self._derived:
            ways = filter(
                None, (self._way(stem, text, start) for stem, start in self._sightings(text))
            )
            self._derived[text] = max(ways, key=lambda way: len(way[0].form), default=None)
        return self._derived[text]

    def _sightings(self, text: str) -> Iterator[tuple[Stem, int]]:
        for start in range(len(text)):
            for kept in self._by_opening.get(text[start : start + _OPENING], ()):
                for stem in self._by_start[kept] if text.startswith(kept, start) else ():
                    if not start or len(stem.form) >= _SHORTEST_SECOND_STEM:
                        yield stem, start

    def _way(self, stem: Stem, text: str, start: int) -> Derived | None:
        itself, rest = Morph(stem.form, stem.form, Role.ROOT), text[start + len(stem.form) :]
        before = self._before(text[:start], text)
        onward, confidence = self._continued(itself, text[start:], text), LIKELY
        if len(stem.form) >= self._long and text.startswith(stem.form, start):
            if before is None and onward and is_long_enough(text[:start], 4):
                before, confidence = [Morph(text[:start], text[:start], Role.ROOT)], _UNHEARD_OF
            elif not onward and any(map(str.isalpha, rest[1:])):
                onward, confidence = [itself, _suffix(rest)], _UNHEARD_OF
        if before is None or not onward:
            return None
        *head, last = stem.parts
        spelled = (onward[0].surface or "")[sum(len(part.morph.surface or "") for part in head) :]
        if not spelled and len(onward) > 1 and onward[1].function is not Function.INFLECTIONAL:
            return None  # व्यापार|िक has nothing of the ी of व्यापार|ी.
        if stem.may_be_inflected and spelled not in ("", last.morph.form):
            return None  # करते is a sister of कर|ता, and no form of it.
        last = last._replace(morph=last.morph._replace(surface=spelled))
        left, right = (
            [WordPart(m, GUESSED, confidence) for m in side] for side in (before, onward[1:])
        )
        return stem, [*left, *head, last, *right]

    def _before(self, text: str, whole: str) -> list[Morph] | None:
        if not text:
            return []
        if text in self._prefixes:
            return [_prefix(text)]
        if self._is_member(text, whole):
            return [Morph(text, text, Role.ROOT)]
        halves = ((text[:cut], text[cut:]) for cut in range(2, len(text) - 1))
        pair = next(filter(self._prefixes.issuperset, halves), None)
        return [*map(_prefix, pair)] if pair else None

    def _continued(
        self, morph: Morph, text: str, whole: str, room: int = _MOST_ADDED
    ) -> list[Morph] | None:
        """The morph as the text spells it, and the morphs that the rest of the text is."""
        form = morph.form
        if text == form:
            return [morph._replace(surface=text)]
        if room <= 0 or morph.function is Function.INFLECTIONAL:
            return None
        cuts = range(max(1, len(form) - 2), min(len(text), len(form) + 2))
        for cut, suffix in self._suffixes_after(form, text, cuts):
            # A few suffixes of one letter would spell anything, so each counts as two.
            if rest := self._continued(
                suffix, text[cut:], whole, room - 1 - (len(suffix.form) == 1)
            ):
                return [morph._replace(surface=text[:cut]), *rest]
        for cut in cuts:
            for paradigm, slot in self._slots.get(text[cut:], ()):
                if text[:cut] + paradigm.root == form and ends_like(paradigm.stem).search(
                    text[:cut]
                ):
                    spelled = morph._replace(surface=text[:cut] + slot.theme)
                    return [spelled, *map(self._ending, slot.endings)]
        if text.startswith(form) and self._is_member(member := text[len(form) :], whole):
            return [morph._replace(surface=form), Morph(member, member, Role.ROOT)]
        return None

    def _suffixes_after(self, form: str, text: str, cuts: range) -> Iterator[tuple[int, Morph]]:
        for cut in sorted(cuts, key=lambda cut: abs(cut - len(form))):
            # A letter carries one vowel sign, so that of a suffix takes the place of the stem's.
            gives_way = text[:cut] == form[:-1] and all(
                map(_VOWEL_SIGN.match, (form[-1], text[cut]))
            )
            for end in range(len(text), cut, -1):
                if (suffix := self._suffixes.get(text[cut:end])) and (
                    text[:cut] == form
                    or (gives_way and suffix.function is not Function.INFLECTIONAL)
                    or self._pack.join(form, suffix.form) == text[:end]
                ):
                    yield cut, suffix

    def _is_member(self, form: str, compound: str) -> bool:
        count = self._counts.get(form, 0) if is_long_enough(form, 4) else 0
        return count > 0 and count * _RAREST_MEMBER >= self._counts.get(compound, 0)

    def _ending(self, form: str) -> Morph:
        if form in self._pack.usually_derivational.split():
            return _suffix(form)
        role = Role.CLITIC if form in self._pack.clitic_set else Role.SUFFIX
        return Morph(form, form, role, Function.INFLECTIONAL)


def _prefix(form: str) -> Morph:
    return Morph(form, form, Role.PREFIX, Function.DERIVATIONAL)


def _suffix(form: str) -> Morph:
    return Morph(form, form, Role.SUFFIX, Function.DERIVATIONAL)
