"""Giving predicted morphs the roles and functions that the gold gives them."""

from collections.abc import Sequence

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Function, Morph, Role
from morphgold.morphology.pack import Pack

_FIRST, _INSIDE, _LAST = range(3)
_RARE = 20
_ROOT_LENGTH = 4


def count_roles(entries: pl.DataFrame) -> pl.DataFrame:
    """For each form and place in a word: how often it occurs, and its usual role and function."""
    form = pl.coalesce("canonical", "segments").str.to_lowercase().str.split(" ")
    morphs = entries.filter(pl.col("roles").str.len_chars() > 1).select(
        pl.col("roles", "functions").str.extract_all("."),
        form=form,
        index=pl.int_ranges(form.list.len()),
        last=form.list.len() - 1,
    )
    place = pl.when(index=0).then(_FIRST).when(index=pl.col("last")).then(_LAST).otherwise(_INSIDE)
    morphs = morphs.explode("roles", "functions", "form", "index").with_columns(place=place)
    ways = morphs.group_by("form", "place", "roles", "functions").len()
    ways = ways.sort(
        "form", "place", pl.col("roles") == "u", -pl.col("len").cast(int), "roles", "functions"
    )
    return ways.group_by("form", "place", maintain_order=True).agg(
        pl.col("roles", "functions").first(), pl.col("len").sum()
    )


class Roles:
    """Where the gold names no roles, the root is the rarest morph: affixes recur, roots less so."""

    def __init__(self, table: pl.DataFrame, pack: Pack) -> None:
        self.table = table
        self._pack = pack
        self._count = dict(table.group_by("form").agg(pl.col("len").sum()).iter_rows())
        self._usual = {
            (form, place): frames.unpack_morphs((None, form, role, function))[0]
            for form, place, role, function, _ in table.iter_rows()
        }

    def assign(self, surfaces: Sequence[str], forms: Sequence[str]) -> list[Morph]:
        if len(forms) == 1:
            return [Morph(surfaces[0], forms[0], Role.ROOT)]
        places = [_FIRST, *[_INSIDE] * (len(forms) - 2), _LAST]
        usual = [
            self._usual.get(key) or Morph(None, None) for key in zip(forms, places, strict=True)
        ]
        roles = [
            self._listed(form, place) if in_gold.role is Role.UNKNOWN else in_gold.role
            for form, place, in_gold in zip(forms, places, usual, strict=True)
        ]
        open_ = [i for i, role in enumerate(roles) if role is Role.UNKNOWN]
        if Role.ROOT not in roles:
            rarest = min(
                open_ or range(len(forms)),
                key=lambda i: (self._count.get(forms[i], 0), -len(forms[i])),
            )
            roles[rarest] = Role.ROOT
        root = roles.index(Role.ROOT)
        for i in open_:
            if self._count.get(forms[i], 0) < _RARE and len(forms[i]) >= _ROOT_LENGTH:
                roles[i] = Role.ROOT
            elif roles[i] is Role.UNKNOWN:
                roles[i] = Role.PREFIX if i < root else Role.SUFFIX
        return [
            Morph(surface, form, role, Function.UNKNOWN if role is Role.ROOT else in_gold.function)
            for surface, form, role, in_gold in zip(surfaces, forms, roles, usual, strict=True)
        ]

    def _listed(self, form: str, place: int) -> Role:
        pack = self._pack
        if place != _LAST and form in pack.prefix_set:
            return Role.PREFIX
        if place != _FIRST and (form in pack.suffix_set or form in pack.endings):
            return Role.CLITIC if form in pack.clitic_set else Role.SUFFIX
        return Role.UNKNOWN
