"""Gathering words that may share a morpheme, and choosing the families that are worth a task.

A task is worth the entries that it can be expected to put right. In a family those are the words
that the gold splits without being sure, and those that it leaves whole though they may belong.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

from morphgold.morphology.analysis import Analysis, Depth, Function, Morph, Role
from morphgold.morphology.morphemes import Facet, Morpheme, Statements
from morphgold.morphology.script import lower
from morphgold.verify.review.tasks import MOST_MEMBERS

COST = 4
"""A family takes about as long as this many word tasks."""

_FEWEST = 5
UNLIKELY = 0.02
"""How likely a split is that is only proposed, or that only the spelling speaks for."""


class Prospect(NamedTuple):
    """A word that may be asked about."""

    stem: str
    uses: int
    analyses: Sequence[tuple[Analysis, float]]
    """Its entry and then the others, each with its probability."""
    ending_is_vouched: bool = False


class Member(NamedTuple):
    analysis: Analysis
    stem: str
    uses: int
    likelihood: float
    """That the word has the morpheme."""
    in_gold: bool

    @property
    def doubt(self) -> float:
        """How likely the gold is to be wrong about that."""
        return 1 - self.likelihood if self.in_gold else self.likelihood


class Lineup(NamedTuple):
    """The words of a family that one task shows."""

    morpheme: Morpheme
    members: list[Member]

    @property
    def worth(self) -> float:
        """For the time of one word task."""
        return sum(member.doubt for member in self.members) / COST


def memberships(prospect: Prospect, statements: Statements) -> dict[Morpheme, Member]:
    """Each morpheme that the word may have, with the best analysis that has it."""
    members: dict[Morpheme, Member] = {}
    for rank, (analysis, probability) in enumerate(prospect.analyses):
        new = Member(analysis, prospect.stem, prospect.uses, 0, in_gold=not rank)
        spelled = (_morpheme(morph) for morph in analysis.morphs if morph.form)
        for morpheme in dict.fromkeys(statements.merged(spelling)[0] for spelling in spelled):
            member = members.get(morpheme, new)
            members[morpheme] = member._replace(likelihood=min(1, member.likelihood + probability))
    return members


def _morpheme(morph: Morph) -> Morpheme:
    if morph.role is Role.ROOT:
        return Morpheme(morph.form, morph.role)
    inflects = morph.function is Function.INFLECTIONAL or morph.role is Role.CLITIC
    function = Function.INFLECTIONAL if inflects else Function.DERIVATIONAL
    return Morpheme(lower(morph.form), morph.role, function)


def cut_out(prospect: Prospect, morpheme: Morpheme, words: Container[str]) -> Member | None:
    """The word with the morpheme's letters cut from an end of a root, if that leaves a word."""
    entry, form = prospect.analyses[0][0], morpheme.form
    cut = Morph(form, form, morpheme.role, morpheme.function)
    for place, root in enumerate(entry.morphs):
        if root.role is not Role.ROOT or not root.surface or root.canonical is None:
            continue
        surface, splits = root.surface, []
        if morpheme.role is not Role.PREFIX and root.canonical.endswith(form):
            base = root.canonical.removesuffix(form)
            if surface.startswith(base) and surface != base:
                last = cut._replace(surface=surface.removeprefix(base))
                splits.append((base, (Morph(base, base, Role.ROOT), last)))
        if (
            morpheme.role in (Role.PREFIX, Role.ROOT)
            and surface.startswith(form)
            and surface != form
        ):
            base = root.canonical.removeprefix(form)
            splits.append((base, (cut, Morph(surface.removeprefix(form), base, Role.ROOT))))
        for base, parts in splits:
            if len(base) > 1 and base in words:
                morphs = (*entry.morphs[:place], *parts, *entry.morphs[place + 1 :])
                split = replace(entry, morphs=morphs, depth=Depth.FULL, roots=())
                return Member(split, prospect.stem, prospect.uses, UNLIKELY, in_gold=False)
    return None


def gathered(
    prospects: Iterable[Prospect], statements: Statements, endings: Collection[str]
) -> dict[Morpheme, list[Member]]:
    """The possible members of each morpheme, less what people have ruled out."""
    members: dict[Morpheme, list[Member]] = defaultdict(list)
    spoken = {Morpheme(form, Role.SUFFIX, Function.INFLECTIONAL) for form in endings}
    for prospect in prospects:
        for morpheme, member in memberships(prospect, statements).items():
            spoken.add(morpheme)
            if not (prospect.ending_is_vouched and morpheme.function is Function.INFLECTIONAL):
                members[morpheme].append(member)

    def named(morpheme: Morpheme) -> Morpheme:
        """A name has a function only where it takes one to tell two morphemes apart."""
        twins = sum(morpheme._replace(function=function) in spoken for function in Function)
        return morpheme if twins > 1 else morpheme._replace(function=Function.UNKNOWN)

    denied = statements.denied
    return {
        named(morpheme): not_ruled_out(morpheme, its_members, statements)
        for morpheme, its_members in members.items()
        if len(its_members) >= _FEWEST
        and morpheme.role not in (Role.JOINT, Role.UNKNOWN)
        and not any(other.covers(morpheme) for other in denied)
    }


def not_ruled_out(
    morpheme: Morpheme, members: list[Member], statements: Statements
) -> list[Member]:
    lacking = {s.value for s in statements.about(morpheme).values() if s.facet is Facet.LACKS}
    return [m for m in members if lacking.isdisjoint((m.analysis.word, m.stem))]


def family(morpheme: Morpheme, members: Iterable[Member]) -> Lineup:
    """A word for each stem: by turns a likely one that the gold lacks, an unsure and a sure one."""
    by_stem: dict[str, Member] = {}
    for member in sorted(members, key=lambda m: (lower(m.analysis.word) != m.stem, -m.uses)):
        by_stem.setdefault(member.stem, member)
    splits = {member.analysis.canonical for member in by_stem.values()}
    # A decision about बे|रोज़गार reaches बे|रोज़गार|ी.
    simplest = (m for m in by_stem.values() if splits.isdisjoint(_inner_runs(m.analysis)))
    ranked = sorted(simplest, key=lambda m: -m.doubt * math.log(m.uses + 2))
    missed, split = ([m for m in ranked if m.in_gold is in_gold] for in_gold in (False, True))
    unsure, sure = split[: len(split) // 2], sorted(split[len(split) // 2 :], key=lambda m: -m.uses)
    turns = chain.from_iterable(zip_longest(missed[::2], unsure, missed[1::2], sure))
    shown = [member for member in turns if member][:MOST_MEMBERS]
    return Lineup(morpheme, sorted(shown, key=lambda member: -member.likelihood))


def _inner_runs(analysis: Analysis) -> Iterator[tuple[str, ...]]:
    forms = analysis.canonical or ()
    for size in range(2, len(forms)):
        yield from (forms[start : start + size] for start in range(len(forms) - size + 1))


def most_instructive_families(
    members: Mapping[Morpheme, list[Member]], asked: Mapping[str, int]
) -> Iterator[Lineup]:
    """Best first, with no stem in two. `asked` has the words shown so far for each morpheme.

    A family also teaches of the members that it does not show, and its first task teaches most.
    """
    left, tasks = dict(members), {m: asked.get(m.name, 0) / MOST_MEMBERS for m in members}

    def gain(morpheme: Morpheme) -> float:
        reach = math.log(2 + sum(member.doubt for member in left[morpheme]))
        return family(morpheme, left[morpheme]).worth * reach / (1 + tasks[morpheme])

    taken: set[str] = set()
    # Gains only fall, so a fresh one that beats the stale gains of all others is the best.
    heap = sorted((-gain(morpheme), morpheme) for morpheme in left)
    while heap:
        _, morpheme = heapq.heappop(heap)
        left[morpheme] = [member for member in left[morpheme] if member.stem not in taken]
        if heap and (fresh := (-gain(morpheme), morpheme)) > heap[0]:
            heapq.heappush(heap, fresh)
        elif len((best := family(morpheme, left[morpheme])).members) >= _FEWEST:
            taken |= {member.stem for member in best.members}
            yield best
