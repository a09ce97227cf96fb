"""What the two sides of a cut may have been, before they met."""

from collections.abc import Collection, Container, Iterator, Mapping
from functools import lru_cache

from morphgold.morphology.pack import Junction, Pack, ends_like, starts_like

Rewrites = Mapping[str, Collection[tuple[str, str]]]
"""Before each suffix, the letters that are dropped from a head and added to restore it."""

_CACHED = 1 << 16
_DEEPEST_GRADE = 8  # letters into a stem


class SeamRules:
    """The pack's sandhi, alternations and gradations, looked up by the letters at a cut."""

    def __init__(self, pack: Pack, rewrites: Rewrites, stems: Container[str]) -> None:
        self._pack, self._rewrites, self._stems = pack, rewrites, stems
        self.junctions = lru_cache(_CACHED)(self._junctions)
        self._before = lru_cache(_CACHED)(self._changes_before)

    def _junctions(self, letters: str) -> tuple[list[Junction], list[Junction]]:
        """Of those that fit the letter on each side: which restore the tail, and which do not."""
        fitting = [
            junction
            for junction in self._pack.junctions
            if junction.left[-1:] in ("", letters[0]) and junction.right[:1] in ("", letters[1])
        ]
        changing = [junction for junction in fitting if junction.start != junction.right]
        return changing, [junction for junction in fitting if junction not in changing]

    def heads(self, head: str, tail: str) -> list[str]:
        """The head, and what sandhi may have made it of before a tail that stays as it is."""
        heads = [head]
        for left, right, end, _ in self.junctions(head[-1] + tail[0])[1]:
            if head.endswith(left) and tail.startswith(right):
                heads.append(head.removesuffix(left) + end)
        return heads

    def bases(self, head: str, suffix: str) -> list[str]:
        """The same before a suffix, which may also change the inside of a stem."""
        ends, grades = self._before(suffix)
        bases = self.heads(head, suffix)
        for surface, canonical, after in ends:
            if head.endswith(surface) and ends_like(after).search(
                start := head.removesuffix(surface)
            ):
                bases.append(start + canonical)
        if grades:
            bases += [stem for base in bases for stem in self._ungraded(base, grades)]
        return bases

    def _ungraded(self, base: str, grades: list[tuple[str, str, str]]) -> Iterator[str]:
        for surface, canonical, after in grades:
            at = base.find(surface)
            while 0 <= at < min(len(base), _DEEPEST_GRADE):
                stem = base[:at] + canonical + base[at + len(surface) :]
                if stem in self._stems and starts_like(after).fullmatch(base, 0, at):
                    yield stem
                at = base.find(surface, at + 1)

    def _changes_before(self, suffix: str) -> tuple[list[tuple[str, str, str]], ...]:
        """At the end of a stem, and inside it: the surface, the canonical, and what precedes."""
        ends = [a for a in self._pack.alternations if starts_like(a.before).match(suffix)]
        grades = [g for g in self._pack.gradations if starts_like(g.before).fullmatch(suffix)]
        taught = [(dropped, added, "") for dropped, added in sorted(self._rewrites.get(suffix, ()))]
        at_the_end, inside = (
            [(new, old, rule.after) for rule in rules for old, new in rule.changes.items()]
            for rules in (ends, grades)
        )
        return at_the_end + taught, inside
