"""The roots and affixes of a language: read off its gold, with people's statements laid over."""

from functools import cached_property

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Function, Reached, Role, Tier
from morphgold.morphology.composition.stems import with_stated_roles
from morphgold.morphology.morphemes import Facet, Morpheme, Statement, Statements
from morphgold.morphology.pack import Pack

_EXAMPLES = 5
_KEY = {"form": pl.String, "role": pl.String, "function": pl.String, "number": pl.Int64}
_UNKNOWN = Function.UNKNOWN.value


class MorphemeInventory:
    """`entries` is the gold at full depth, commonest word first, with the columns of `NEEDS`."""

    NEEDS = ("author", "source_id", "level", "claim_level", "claim_source")

    def __init__(self, entries: pl.DataFrame, pack: Pack, statements: Statements) -> None:
        self.entries, self._pack, self.statements = entries, pack, statements

    @cached_property
    def uses(self) -> pl.DataFrame:
        """`word, morpheme, place, surface` and the morpheme's parts: a row for each morph."""
        return self._uses.join(self._names, on=list(_KEY), maintain_order="left")

    @cached_property
    def morphemes(self) -> pl.DataFrame:
        """A row for each morpheme that a word has or a person has spoken of, most words first."""
        surface = pl.col("surface").str.to_lowercase()
        is_spelling = (surface != pl.col("form").str.to_lowercase()) & (surface != "")
        counted = (
            self._uses.unique([*_KEY, "word"], keep="first", maintain_order=True)
            .group_by(*_KEY)
            .agg(
                allomorphs=surface.filter(is_spelling).unique(maintain_order=True),
                words=pl.len().cast(pl.Int64),
                count=pl.col("count").sum(),
                level=pl.col("level").max(),
                vouched_by=pl.col("voucher").drop_nulls().unique().sort(),
                examples=pl.col("word").head(_EXAMPLES),
            )
        )
        every = self._names.join(counted, on=list(_KEY), how="left").join(
            self._stated(), on="morpheme", how="left"
        )
        no_names = pl.lit([], pl.List(pl.String))

        def union(*columns: str) -> pl.Expr:
            return pl.concat_list(pl.col(c).fill_null(no_names) for c in columns).list.unique(
                maintain_order=True
            )

        level = pl.when(pl.col("exists").is_not_null()).then(Tier.REVIEWED.level)
        return every.select(
            "morpheme",
            *("form", "role", "function"),
            allomorphs=union("allomorphs", "spellings"),
            gloss="gloss",
            words=pl.col("words").fill_null(0),
            count=pl.col("count").fill_null(0),
            tier=pl.max_horizontal("level", level, 0).replace_strict(
                {t.level: t.value for t in Tier}, return_dtype=pl.String
            ),
            exists="exists",
            vouched_by=union("authors", "vouched_by"),
            note="note",
            examples=union("examples"),
        ).sort("words", "morpheme", descending=[True, False])

    def find(self, wanted: Morpheme) -> list[str]:
        """The names of those that it stands for. An unknown role stands for any."""
        alike = self._names.filter(form=wanted.form)
        return [
            name
            for name, morpheme in zip(alike["morpheme"], _morphemes(alike), strict=True)
            if (
                wanted._replace(role=morpheme.role) if wanted.role is Role.UNKNOWN else wanted
            ).covers(morpheme)
        ]

    @cached_property
    def _uses(self) -> pl.DataFrame:
        morphs = self._with_functions(self._morphs())
        if self.statements.of(Facet.HAS):
            owners = [
                (s.morpheme.form, s.morpheme.role.value, s.value, s.morpheme.number)
                for s in self.statements.of(Facet.HAS).values()
            ]
            numbers = pl.DataFrame(owners, ["form", "role", "owner", "stated"], orient="row")
            for column in ("stem", "word"):
                morphs = morphs.join(
                    numbers,
                    left_on=["form", "role", column],
                    right_on=["form", "role", "owner"],
                    how="left",
                    maintain_order="left",
                )
                morphs = morphs.with_columns(number=pl.coalesce("stated", "number")).drop("stated")
        return self._merged(morphs).drop("stem")

    def _morphs(self) -> pl.DataFrame:
        entries = self.entries.with_row_index()
        roleless = entries.filter(pl.col("roles").str.contains("u"))
        guessed = (
            with_stated_roles(a, self._pack, self.statements) for a in frames.analyses(roleless)
        )
        entries = pl.concat(
            [
                entries.join(roleless, on="index", how="anti"),
                frames.replace_analyses(roleless, guessed),
            ]
        ).sort("index")
        has_morphs, is_local = pl.col("roles") != "", pl.col("source_id").is_null()
        form = (
            pl.when(has_morphs)
            .then(pl.coalesce("canonical", "segments"))
            .otherwise("root")
            .str.split(" ")
        )
        size = form.list.len()

        def letters(column: str, otherwise: str) -> pl.Expr:
            return (
                pl.when(has_morphs)
                .then(pl.col(column).str.extract_all("."))
                .otherwise(pl.lit(otherwise).repeat_by(size))
            )

        is_inflected_root = pl.col("roles").str.contains("^r[sc]*$") & pl.col(
            "functions"
        ).str.contains("^ui*$")
        morphs = entries.select(
            *("word", "count", "level", "claim_level"),
            is_claimed=pl.col("reached").is_in([Reached.WORD.value, Reached.CASE.value]),
            voucher=pl.when(is_local)
            .then(pl.coalesce("author", "claim_source"))
            .otherwise("claim_source"),
            stem=pl.coalesce("lemma", pl.when(is_inflected_root).then("root")),
            place=pl.int_ranges(size),
            form=form,
            surface=pl.coalesce(
                pl.col("segments").str.split(" "), pl.lit(None, pl.String).repeat_by(size)
            ),
            role=letters("roles", "r"),
            function=letters("functions", "u"),
        ).explode("place", "form", "surface", "role", "function")
        # A source that gives endings vouches for those, whatever is known of the stem.
        is_ending = pl.col("function") == Function.INFLECTIONAL[0]
        level = pl.when(is_ending).then("claim_level").otherwise("level")
        return morphs.filter(pl.col("form") != "").select(
            *("word", "count", "stem", "place", "surface"),
            form=pl.when(role=Role.ROOT[0])
            .then("form")
            .otherwise(pl.col("form").str.to_lowercase()),
            role=pl.col("role").replace_strict({role[0]: role.value for role in Role}),
            function=pl.col("function").replace_strict({f[0]: f.value for f in Function}),
            number=pl.lit(1, pl.Int64),
            level=level,
            voucher=pl.when(level > 0, pl.col("is_claimed") | is_ending).then("voucher"),
        )

    def _with_functions(self, morphs: pl.DataFrame) -> pl.DataFrame:
        """An affix of unknown function joins those that are spelled like it, where they are one."""
        pack, form, function = self._pack, pl.col("form"), pl.col("function")
        is_affix = pl.col("role").is_in([Role.PREFIX.value, Role.SUFFIX.value, Role.CLITIC.value])
        told = pl.when(function != _UNKNOWN).then(function)
        for said in self.statements.of(Facet.FUNCTION).values():
            about = said.morpheme
            is_it = (form == about.form) & (pl.col("role") == about.role.value)
            if about.number == 1 and about.function is Function.UNKNOWN:
                morphs = morphs.with_columns(
                    function=pl.when(is_it).then(pl.lit(said.value)).otherwise(function)
                )
        morphs = morphs.with_columns(before=pl.when(pl.col("place") > 0).then(form.shift()))
        affixes = (
            morphs.filter(is_affix).select("form", "role", "before", told=told).drop_nulls("told")
        )

        def sole(*keys: str) -> pl.DataFrame:
            return affixes.select(*keys, "told").unique().filter(pl.len().over(keys) == 1)

        derives = form.is_in([*pack.suffix_set, *pack.usually_derivational.split()])
        inflects = form.is_in(list(pack.endings)) & ~derives & (pl.col("role") != Role.PREFIX.value)
        by_pack = (
            pl.when(inflects)
            .then(pl.lit(Function.INFLECTIONAL.value))
            .otherwise(pl.lit(Function.DERIVATIONAL.value))
        )
        has_twins = pl.struct("form", "role").is_in(
            affixes.select(pl.struct("form", "role")).to_series().unique().implode()
        )
        morphs = morphs.join(
            sole("form", "role", "before"),
            on=["form", "role", "before"],
            how="left",
            maintain_order="left",
        )
        morphs = morphs.join(
            sole("form", "role"),
            on=["form", "role"],
            how="left",
            suffix="_anywhere",
            maintain_order="left",
        )
        guess = pl.coalesce(
            "told", "told_anywhere", pl.when(has_twins | pl.lit(bool(pack.endings))).then(by_pack)
        )
        function = pl.when(is_affix).then(pl.coalesce(told, guess)).fill_null(_UNKNOWN)
        return morphs.with_columns(function=function).drop("before", "told", "told_anywhere")

    def _merged(self, morphs: pl.DataFrame) -> pl.DataFrame:
        """Composing has merged the morphs of all words but those that a person split."""
        forms = [said.morpheme.form for said in self.statements.of(Facet.SAME_AS).values()]
        spellings = morphs.filter(pl.col("form").is_in(forms)).select(*_KEY).unique()
        if spellings.is_empty():
            return morphs
        into = _frame([self.statements.merged(spelling)[0] for spelling in _morphemes(spellings)])
        moves = spellings.hstack(into.rename({key: f"new_{key}" for key in _KEY}))
        morphs = morphs.join(moves, on=list(_KEY), how="left", maintain_order="left")
        return morphs.with_columns(pl.coalesce(f"new_{key}", key).alias(key) for key in _KEY).drop(
            f"new_{key}" for key in _KEY
        )

    @cached_property
    def _names(self) -> pl.DataFrame:
        """A name has a function only where it takes one to tell two morphemes apart."""
        used = self._uses.select(*_KEY).unique()
        spoken_of = {
            self.statements.merged(said.morpheme)[0]
            for said in self.statements.by_id.values()
            if said.facet is not Facet.LACKS
        }
        present = _morphemes(used.filter(pl.col("form").is_in([m.form for m in spoken_of])))
        unused = [
            m
            for m in spoken_of
            if not any(m.covers(other) and m != other for other in spoken_of)
            and not any(map(m.covers, present))
        ]
        every = pl.concat([used, _frame(unused)])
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
        for name, morpheme in zip(names["morpheme"], _morphemes(names), strict=True):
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


def _morphemes(rows: pl.DataFrame) -> list[Morpheme]:
    return [
        Morpheme(form, Role(role), Function(function), number)
        for form, role, function, number in rows.select(*_KEY).iter_rows()
    ]


def _frame(morphemes: list[Morpheme]) -> pl.DataFrame:
    return pl.DataFrame(
        [(m.form, m.role.value, m.function.value, m.number) for m in morphemes], _KEY, orient="row"
    )
