"""Finding a decided stem in a word by its letters, where no analysis of the word shows it.

A likeness of letters is no reason, so three things must hold. The stem has two morphs or more,
since कार is in कारण by chance and अनुभवहीन is nowhere by chance. It is not short. And all the rest
of the word is affixes that the pack or a person knows, or words of the corpus.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import regex

from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.composition.parts import GUESSED, LIKELY, Part
from morphgold.morphology.composition.stems import Stem, Stems
from morphgold.morphology.pack import Pack, Paradigm, Slot, ends_like
from morphgold.morphology.script import aksharas

_SHORTEST_STEM = 4
_SHORTEST_SECOND_STEM = 5  # After a prefix or a root: there is no user in abuser.
_MOST_ADDED = 3
_RAREST_MEMBER = 10  # times rarer than its compound
_SYLLABIC = regex.compile("[\u0900-\u0dff]")


def is_long_enough(form: str, letters: int) -> bool:
    """To be a root. Two aksharas say as much as several letters of an alphabet."""
    if not form[:1].isalpha():
        return False
    return len(aksharas(form)) > 1 if _SYLLABIC.match(form) else len(form) >= letters


def changing_ends(pack: Pack) -> set[str]:
    """What a stem may lose before a suffix."""
    ends = {end for alternation in pack.alternations for end in alternation.changes}
    return {"", *ends, *(paradigm.root for paradigm in pack.paradigms)}


class Letters:
    def __init__(self, stems: Stems, pack: Pack, counts: Mapping[str, int]) -> None:
        self._pack, self._counts = pack, counts
        ends = changing_ends(pack)
        self.by_start: dict[str, list[Stem]] = defaultdict(list)
        """Stems, by the letters that they keep in every word."""
        for stem in stems.decided.values():
            if len(stem.parts) > 1 and len(stem.form) >= _SHORTEST_STEM:
                self.by_start[min(map(stem.form.removesuffix, ends), key=len)].append(stem)
        self._sizes = sorted(set(map(len, self.by_start)), reverse=True)
        used = stems.affixes
        self._prefixes = pack.prefix_set | {form for form, role in used if role is Role.PREFIX}
        self._suffixes = {
            **{
                form: Morph(form, form, Role.SUFFIX, how)
                for (form, role), how in used.items()
                if role is Role.SUFFIX
            },
            **{form: self._ending(form) for form in pack.endings},
            **{
                form: Morph(form, form, Role.SUFFIX, Function.DERIVATIONAL)
                for form in pack.suffix_set
            },
        }
        self._slots: dict[str, list[tuple[Paradigm, Slot]]] = defaultdict(list)
        for paradigm in pack.paradigms:
            for slot in pack.slots(paradigm):
                self._slots[slot.text].append((paradigm, slot))
        self._derived: dict[str, tuple[Stem, list[Part]] | None] = {}

    def derive(self, text: str) -> tuple[Stem, list[Part]] | None:
        """The longest stem that the text is built on, and all the parts of the text."""
        if text not in self._derived:
            self._derived[text] = max(
                self._ways(text), key=lambda way: len(way[0].form), default=None
            )
        return self._derived[text]

    def _ways(self, text: str) -> Iterator[tuple[Stem, list[Part]]]:
        for size in self._sizes:
            for start in range(len(text) - size + 1):
                for stem in self.by_start.get(text[start : start + size], ()):
                    if start and len(stem.form) < _SHORTEST_SECOND_STEM:
                        continue
                    before = self._before(text[:start], text)
                    first = Morph(None, stem.form, Role.ROOT)
                    if before is not None and (way := self._continued(first, text[start:], text)):
                        *head, last = stem.parts
                        spelled = (way[0].surface or "")[
                            sum(len(p.morph.surface or "") for p in head) :
                        ]
                        last = last._replace(morph=last.morph._replace(surface=spelled))
                        yield stem, [*map(_guessed, before), *head, last, *map(_guessed, way[1:])]

    def _before(self, text: str, whole: str) -> list[Morph] | None:
        if not text:
            return []
        if text in self._prefixes:
            return [_prefix(text)]
        if self._is_member(text, whole):
            return [Morph(text, text, Role.ROOT)]
        halves = ((text[:cut], text[cut:]) for cut in range(2, len(text) - 1))
        return next(
            ([*map(_prefix, pair)] for pair in halves if self._prefixes.issuperset(pair)), None
        )

    def _continued(
        self, morph: Morph, text: str, whole: str, room: int = _MOST_ADDED
    ) -> list[Morph] | None:
        """The morph as the text spells it, and the morphs that the rest of the text is."""
        form = morph.form
        if text == form:
            return [morph._replace(surface=text)]
        if not room or morph.function is Function.INFLECTIONAL:
            return None
        cuts = range(max(1, len(form) - 2), min(len(text), len(form) + 2))
        for cut, following in self._suffixes_after(form, text, cuts):
            if rest := self._continued(following, text[cut:], whole, room - 1):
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
            for end in range(len(text), cut, -1):
                if (suffix := self._suffixes.get(text[cut:end])) and (
                    text[:cut] == form or self._pack.join(form, suffix.form) == text[:end]
                ):
                    yield cut, suffix

    def _is_member(self, form: str, compound: str) -> bool:
        count = self._counts.get(form, 0) if is_long_enough(form, 4) else 0
        return count > 0 and count * _RAREST_MEMBER >= self._counts.get(compound, 0)

    def _ending(self, form: str) -> Morph:
        role = Role.CLITIC if form in self._pack.clitic_set else Role.SUFFIX
        derives = form in self._pack.usually_derivational.split()
        return Morph(form, form, role, Function.DERIVATIONAL if derives else Function.INFLECTIONAL)


def _prefix(form: str) -> Morph:
    return Morph(form, form, Role.PREFIX, Function.DERIVATIONAL)


def _guessed(morph: Morph) -> Part:
    return Part(morph, GUESSED, LIKELY)
