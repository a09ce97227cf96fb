"""The stems that someone vouches for."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth, Function, Morph, Reached, Role, restored
from morphgold.morphology.composition.parts import DECIDED, WordPart
from morphgold.morphology.depth import listed_affixes, with_roles
from morphgold.morphology.morphemes import YES, Facet, Statements
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import is_long_enough

_STATED = 0.99


class Stem(NamedTuple):
    form: str
    parts: tuple[WordPart, ...]
    may_be_inflected: bool = False
    """Whether its last suffix may be an ending after all, which would make it no stem."""

    @property
    def level(self) -> int:
        return self.parts[0].level


class Stems:
    """An entry of full depth without an ending is a stem.

    What a person decides here also gives the stems inside it: अनुभव|हीन|ता gives अनुभव|हीन, and
    विद्या|लय|ों gives विद्या|लय. An entry for the stem itself outranks that.
    """

    def __init__(self, entries: pl.DataFrame, pack: Pack, statements: Statements) -> None:
        self._pack = pack
        vouched = entries.filter(
            pl.col("level") > 0,
            pl.col("segments").is_not_null(),
            reached=Reached.WORD.value,
            depth=Depth.FULL.value,
        )
        by_people = vouched.filter(pl.col("level") >= DECIDED)
        self.imported = vouched.filter(pl.col("level") < DECIDED)
        """There may be very many of these, so each is read only when it is needed."""
        self.decided: dict[str, Stem] = {}
        self.affixes: list[Morph] = []
        """Those that people have used here, or have said to exist."""
        words = [
            (row, self._parts(row, statements))
            for row in by_people.sort("run", "word").iter_rows(named=True)
        ]
        for parts in (parts for row, parts in words if row["source_id"] is None):
            self.decided |= {stem.form: stem for stem in self._inside(parts)}
            self.affixes += (part.morph for part in parts if part.morph.role is not Role.ROOT)
        for id, said in statements.of(Facet.EXISTS).items():
            form = said.morpheme.form
            if (said.morpheme.role, said.value) == (Role.ROOT, YES):
                root = WordPart(Morph(form, form, Role.ROOT), DECIDED, _STATED, (f"m{id}",))
                self.decided[form] = Stem(form, (root,))
            elif said.value == YES:
                self.affixes.append(Morph(form, form, said.morpheme.role, said.morpheme.function))
        for row, parts in words:
            if stem := self._whole(row["word"], parts):
                self.decided[stem.form] = stem
        self._statements = statements

    def __bool__(self) -> bool:
        return bool(self.decided) or not self.imported.is_empty()

    def get(self, form: str) -> Stem | None:
        if form in self.decided or form not in self._rows:
            return self.decided.get(form)
        row = self.imported.row(self._rows[form], named=True)
        return self._whole(form, self._parts(row, self._statements))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.imported["word"])}

    def _parts(self, row: dict[str, Any], statements: Statements) -> tuple[WordPart, ...]:
        analysis = with_stated_roles(
            frames.from_row([row[c] for c in frames.COLUMNS]), self._pack, statements
        )
        level, confidence = min(DECIDED, row["level"]), row["confidence"]
        return tuple(
            WordPart(morph._replace(canonical=morph.form), level, confidence, (f"w{row['id']}",))
            for morph in analysis.morphs
        )

    def _whole(self, word: str, parts: tuple[WordPart, ...]) -> Stem | None:
        is_inflected = any(self._inflects(part.morph) for part in (parts[0], parts[-1]))
        last = parts[-1].morph
        is_unsure = last.role is Role.SUFFIX and last.function is Function.UNKNOWN
        return (
            None
            if is_inflected
            else Stem(word, parts, is_unsure and last.form in self._pack.endings)
        )

    def _inflects(self, morph: Morph) -> bool:
        """Surely, that is: Hindi ता is an ending in चलता, and derives सफलता."""
        if morph.role is Role.CLITIC or morph.function is not Function.UNKNOWN:
            return morph.function is not Function.DERIVATIONAL
        pack = self._pack
        derives = morph.form in pack.suffix_set or morph.form in pack.usually_derivational.split()
        return morph.role is Role.SUFFIX and morph.form in pack.endings and not derives

    def _inside(self, parts: tuple[WordPart, ...]) -> Iterator[Stem]:
        morphs = [part.morph for part in parts]
        starts = [
            n for n, m in enumerate(morphs) if m.role in (Role.ROOT, Role.PREFIX) and m.surface
        ]
        for start in starts:
            for end in range(start + 1, len(parts) + 1):
                inner, rest = morphs[start:end], [*morphs[:start], *morphs[end:]]
                # That a word was cut no deeper says little of its roots, unless that is all it has.
                is_told = len(inner) > 1 or all(map(self._inflects, rest))
                if is_told and any(morph.role is Role.ROOT for morph in inner):
                    last = parts[end - 1]._replace(morph=inner[-1]._replace(surface=inner[-1].form))
                    stem = self._whole(restored(inner), (*parts[start : end - 1], last))
                    yield from [stem] if stem and inner[-1].role is not Role.PREFIX else ()


def with_stated_roles(analysis: Analysis, pack: Pack, statements: Statements) -> Analysis:
    """Fill in unknown roles: by what people have stated of the morphs, and else by guessing."""
    if all(morph.role is not Role.UNKNOWN for morph in analysis.morphs):
        return analysis
    last, listed = len(analysis.morphs) - 1, listed_affixes(analysis.morphs, pack)

    if all(listed):  # अधि|कार is no prefix with a suffix, and the root is the later of the two.
        listed[
            next((n for n, m in enumerate(analysis.morphs) if m.form not in pack.prefix_set), last)
        ] = False

    def stated(place: int, morph: Morph) -> Morph:
        for said in statements.of(Facet.EXISTS, morph.form).values():
            role = said.morpheme.role
            fits = place < last if role is Role.PREFIX else place > 0 or role is Role.ROOT
            if morph.role is Role.UNKNOWN and said.value == YES and fits:
                return morph._replace(role=role)
        could_be_word = pack.suffixes and not listed[place] and is_long_enough(morph.form, 4)
        return (
            morph._replace(role=Role.ROOT)
            if could_be_word and morph.role is Role.UNKNOWN
            else morph
        )

    morphs = tuple(stated(*pair) for pair in enumerate(analysis.morphs))
    return with_roles(Analysis(analysis.word, morphs, analysis.depth, analysis.roots), pack)
