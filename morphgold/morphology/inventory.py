"""The roots and affixes of a language: read off its gold, with people's statements laid over."""

from functools import cached_property

import polars as pl

from morphgold.morphology.analysis import Function, Role, Tier
from morphgold.morphology.morphemes import Facet, Morpheme, Statement, Statements
from morphgold.morphology.pack import Pack
from morphgold.morphology.uses import KEY, find_uses, to_frame, to_morphemes

_EXAMPLES = 5


class MorphemeInventory:
    """`entries` is the gold at full depth, commonest word first, with the columns of `NEEDS`."""

    NEEDS = ("author", "source_id", "level", "claim_level", "claim_source")

    def __init__(self, entries: pl.DataFrame, pack: Pack, statements: Statements) -> None:
        self.entries, self._pack, self.statements = entries, pack, statements

    @cached_property
    def uses(self) -> pl.DataFrame:
        """`word, morpheme, place, surface` and the morpheme's parts: a row for each morph."""
        return self._uses.join(self._names, on=KEY, maintain_order="left")

    @cached_property
    def morphemes(self) -> pl.DataFrame:
        """A row for each morpheme that a word has or a person has spoken of, most words first."""
        uses = self.uses.unique(["morpheme", "word"], keep="first", maintain_order=True)
        stated = self._stated()

        def listed(name: str, *rows: pl.DataFrame) -> pl.DataFrame:
            pairs = pl.concat(rows).drop_nulls().unique(maintain_order=True)
            return pairs.group_by("morpheme").agg(name)

        def said(column: str, name: str) -> pl.DataFrame:
            return stated.select("morpheme", pl.col(column).alias(name)).explode(name)

        spelled = uses.filter(pl.col("surface") != pl.col("form"), pl.col("surface") != "")
        spelled = spelled.select(
            "morpheme", "form", allomorphs=pl.col("surface").str.to_lowercase()
        )
        spelled = spelled.filter(pl.col("allomorphs") != pl.col("form").str.to_lowercase())
        vouchers = (
            uses.select("morpheme", vouched_by="voucher").drop_nulls().unique().sort("vouched_by")
        )
        parts = (
            uses.group_by("morpheme").agg(
                pl.col("count").sum(),
                pl.col("level").max(),
                words=pl.len().cast(pl.Int64),
                examples=pl.col("word").head(_EXAMPLES),
            ),
            listed("allomorphs", spelled.drop("form"), said("spellings", "allomorphs")),
            listed("vouched_by", said("authors", "vouched_by"), vouchers),
            stated,
        )
        every = self._names
        for part in parts:
            every = every.join(part, on="morpheme", how="left")
        none = pl.lit([], pl.List(pl.String))
        level = pl.when(pl.col("exists").is_not_null()).then(Tier.REVIEWED.level)
        return every.select(
            "morpheme",
            *("form", "role", "function"),
            allomorphs=pl.col("allomorphs").fill_null(none),
            gloss="gloss",
            words=pl.col("words").fill_null(0),
            count=pl.col("count").fill_null(0),
            tier=pl.max_horizontal("level", level, 0).replace_strict(
                {t.level: t.value for t in Tier}, return_dtype=pl.String
            ),
            exists="exists",
            vouched_by=pl.col("vouched_by").fill_null(none),
            note="note",
            examples=pl.col("examples").fill_null(none),
        ).sort("words", "morpheme", descending=[True, False])

    def find(self, wanted: Morpheme) -> list[str]:
        """The names of those that it stands for. A bare form stands for any role and number."""

        def is_wanted(morpheme: Morpheme) -> bool:
            if wanted.role is not Role.UNKNOWN:
                return wanted.covers(morpheme)
            number = morpheme.number if wanted.number == 1 else wanted.number
            return wanted._replace(role=morpheme.role, number=number).covers(morpheme)

        alike = self._names.filter(form=wanted.form)
        pairs = zip(alike["morpheme"], to_morphemes(alike), strict=True)
        return [name for name, morpheme in pairs if is_wanted(morpheme)]

    @cached_property
    def _uses(self) -> pl.DataFrame:
        return find_uses(self.entries, self._pack, self.statements)

    @cached_property
    def _names(self) -> pl.DataFrame:
        """A name has a function only where it takes one to tell two morphemes apart."""
        used = self._uses.select(*KEY).unique()
        spoken_of = {
            self.statements.merged(said.morpheme)[0]
            for said in self.statements.by_id.values()
            if said.facet is not Facet.LACKS
        }
        present = to_morphemes(used.filter(pl.col("form").is_in([m.form for m in spoken_of])))
        unused = [
            m
            for m in spoken_of
            if not any(m.covers(other) and m != other for other in spoken_of)
            and not any(map(m.covers, present))
        ]
        every = pl.concat([used, to_frame(unused)])
        marks = {role.value: Morpheme("{}", role).name for role in Role}
        start, end = (
            pl.col("role").replace_strict(
                {role: mark.split("{}")[side] for role, mark in marks.items()}
            )
            for side in (0, 1)
        )
        tags = {function.value: Morpheme("", Role.ROOT, function).name for function in Function}
        has_twins = pl.col("function").n_unique().over("form", "role", "number") > 1
        name = pl.concat_str(
            start,
            "form",
            end,
            pl.when(has_twins).then(pl.col("function").replace_strict(tags)),
            pl.when(pl.col("number") > 1).then(pl.format(":{}", "number")),
            ignore_nulls=True,
        )
        return every.with_columns(morpheme=name)

    def _stated(self) -> pl.DataFrame:
        spoken_of = {
            self.statements.merged(said.morpheme)[0].form for said in self.statements.by_id.values()
        }
        names = self._names.filter(pl.col("form").is_in(list(spoken_of)))
        rows = []
        for name, morpheme in zip(names["morpheme"], to_morphemes(names), strict=True):
            said = self.said_of(morpheme)
            last = {s.facet: s.value for s in said.values()}
            rows.append(
                {
                    "morpheme": name,
                    "gloss": last.get(Facet.GLOSS) or None,
                    "exists": last.get(Facet.EXISTS),
                    "spellings": [
                        s.morpheme.form
                        for s in said.values()
                        if s.facet is Facet.SAME_AS and s.morpheme.form != morpheme.form
                    ],
                    "authors": sorted(
                        {
                            self.statements.authors[id]
                            for id, s in said.items()
                            if s.facet is not Facet.LACKS
                        }
                    ),
                    "note": "; ".join(dict.fromkeys(s.note for s in said.values() if s.note))
                    or None,
                }
            )
        texts = dict.fromkeys(("morpheme", "gloss", "exists", "note"), pl.String)
        return pl.DataFrame(
            rows, texts | dict.fromkeys(("spellings", "authors"), pl.List(pl.String))
        )

    def said_of(self, morpheme: Morpheme) -> dict[int, Statement]:
        """What holds of those that were merged into it, and after that of itself."""
        spellings = (said.morpheme for said in self.statements.of(Facet.SAME_AS).values())
        merged = [s for s in spellings if self.statements.merged(s)[0].covers(morpheme)]
        inherited = {
            id: said
            for s in merged
            for id, said in self.statements.about(s).items()
            if said.facet in (Facet.SAME_AS, Facet.GLOSS)
        }
        return inherited | self.statements.about(morpheme)
