"""Which morpheme each morph of the gold is a use of."""

from collections.abc import Iterable

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Function, Reached, Role, Tier
from morphgold.morphology.composition.stems import with_stated_roles
from morphgold.morphology.morphemes import Facet, Morpheme, Statements
from morphgold.morphology.pack import Pack

KEY = Morpheme._fields

_UNKNOWN = Function.UNKNOWN.value
_AFFIXES = [Role.PREFIX.value, Role.SUFFIX.value, Role.CLITIC.value]


def to_morphemes(rows: pl.DataFrame) -> list[Morpheme]:
    return [
        Morpheme(form, Role(role), Function(function), number)
        for form, role, function, number in rows.select(KEY).iter_rows()
    ]


def to_frame(morphemes: Iterable[Morpheme]) -> pl.DataFrame:
    rows = [(m.form, m.role.value, m.function.value, m.number) for m in morphemes]
    return pl.DataFrame(rows, dict.fromkeys(KEY, pl.String) | {"number": pl.Int64}, orient="row")


def find_uses(entries: pl.DataFrame, pack: Pack, statements: Statements) -> pl.DataFrame:
    """`word, count, place, surface, level, voucher` and the `KEY`, in the order of the entries."""
    morphs = _morphs(_with_roles(entries, pack, statements))
    return _merged(_numbered(_with_functions(morphs, pack, statements), statements), statements)


def _with_roles(entries: pl.DataFrame, pack: Pack, statements: Statements) -> pl.DataFrame:
    """An entry that states only roots gets those as its morphs."""
    roleless = entries.select(frames.COLUMNS).filter(pl.col("roles").str.contains(Role.UNKNOWN[0]))
    guessed = frames.to_frame(
        with_stated_roles(a, pack, statements) for a in frames.analyses(roleless)
    )
    is_bare, roots = pl.col("roles") == "", pl.col("root").str.replace_all("[^ ]+ ?", Role.ROOT[0])
    # No person saw a role that is guessed here.
    unseen = pl.col("level", "claim_level").clip(None, Tier.IMPORTED.level)
    guessed = guessed.select("word", "roles").join(entries.select("word", unseen), on="word")
    return entries.update(guessed, on="word").with_columns(
        canonical=pl.when(is_bare).then("root").otherwise(pl.coalesce("canonical", "segments")),
        roles=pl.when(is_bare).then(roots).otherwise("roles"),
    )


def _morphs(entries: pl.DataFrame) -> pl.DataFrame:
    one_root = pl.col("roles").str.contains("^r[sc]*$") & pl.col("functions").str.contains("^ui*$")
    author = pl.when(pl.col("source_id").is_null()).then("author")
    morphs = entries.select(
        *("word", "count", "level", "claim_level", "roles", "functions"),
        is_claimed=pl.col("reached").is_in([Reached.WORD.value, Reached.CASE.value]),
        voucher=pl.coalesce(author, "claim_source"),
        stem=pl.coalesce("lemma", pl.when(one_root).then("root")),
        place=pl.int_ranges(size := pl.col("roles").str.len_chars()),
        form=pl.col("canonical").str.split(" "),
        surface=pl.coalesce(
            pl.col("segments").str.split(" "), pl.lit(None, pl.String).repeat_by(size)
        ),
    ).explode("place", "form", "surface")
    role, function = (pl.col(letters).str.slice("place", 1) for letters in ("roles", "functions"))
    # A source that gives endings vouches for those, whatever is known of the stem.
    is_ending = function == Function.INFLECTIONAL[0]
    level = pl.when(is_ending).then("claim_level").otherwise("level")
    return morphs.filter(pl.col("form") != "").select(
        *("word", "count", "stem", "place", "surface"),
        form=pl.when(role == Role.ROOT[0])
        .then("form")
        .otherwise(pl.col("form").str.to_lowercase()),
        role=role.replace_strict({role[0]: role.value for role in Role}),
        function=function.replace_strict({f[0]: f.value for f in Function}, default=_UNKNOWN),
        number=pl.lit(1, pl.Int64),
        level=level,
        voucher=pl.when(level > 0, pl.col("is_claimed") | is_ending).then("voucher"),
    )


def _with_functions(morphs: pl.DataFrame, pack: Pack, statements: Statements) -> pl.DataFrame:
    """An affix of unknown function takes the one that a person gave to its form.

    Else it takes the only one that the form has after the same morph, or anywhere, or in the pack.
    """
    form, is_affix = pl.col("form"), pl.col("role").is_in(_AFFIXES)
    is_open = is_affix & (pl.col("function") == _UNKNOWN)
    context = ["form", "role", "before"]
    morphs = morphs.with_columns(
        before=pl.when(pl.col("place") > 0).then(form.shift()).fill_null("")
    )
    open_ = morphs.filter(is_open).select(context).unique()
    told = morphs.filter(is_affix, ~is_open).join(open_, on=["form", "role"], how="semi")
    stated = to_frame(
        said.morpheme._replace(function=Function(said.value))
        for said in statements.of(Facet.FUNCTION).values()
        if said.morpheme == Morpheme(said.morpheme.form, said.morpheme.role)
    )
    hints = []
    for rows, keys in ((stated, context[:2]), (told, context), (told, context[:2])):
        sole = rows.select(*keys, "function").unique().filter(pl.len().over(keys) == 1)
        hints.append(open_.join(sole, on=keys, how="left", maintain_order="left")["function"])
    derives = form.is_in([*pack.suffix_set, *pack.usually_derivational.split()])
    inflects = form.is_in(list(pack.endings)) & ~derives & (pl.col("role") != Role.PREFIX.value)
    by_pack = (
        pl.when(inflects)
        .then(pl.lit(Function.INFLECTIONAL.value))
        .otherwise(pl.lit(Function.DERIVATIONAL.value))
    )
    # Beside two like-spelled affixes that have a function, one without would have no name.
    must_choose = form.is_in(told["form"].unique().implode()) | pl.lit(bool(pack.endings))
    guesses = open_.with_columns(
        guess=pl.coalesce(*hints, pl.when(must_choose).then(by_pack), pl.lit(_UNKNOWN))
    )
    morphs = morphs.join(guesses, on=context, how="left", maintain_order="left")
    function = (
        pl.when(is_open).then("guess").when(is_affix).then("function").otherwise(pl.lit(_UNKNOWN))
    )
    return morphs.with_columns(function=function).drop("before", "guess")


def _numbered(morphs: pl.DataFrame, statements: Statements) -> pl.DataFrame:
    """A word that was given to one of several like-spelled morphemes takes its forms along."""
    said = list(statements.of(Facet.HAS).values())
    numbers = to_frame(s.morpheme for s in said).select("form", "role", stated="number")
    for column in ("stem", "word") if said else ():
        owners = numbers.with_columns(pl.Series(column, [s.value for s in said]))
        morphs = morphs.join(owners, on=["form", "role", column], how="left", maintain_order="left")
        morphs = morphs.with_columns(number=pl.coalesce("stated", "number")).drop("stated")
    return morphs.drop("stem")


def _merged(morphs: pl.DataFrame, statements: Statements) -> pl.DataFrame:
    """Composing has merged the morphs of all words but those that a person split."""
    forms = [said.morpheme.form for said in statements.of(Facet.SAME_AS).values()]
    spellings = morphs.filter(pl.col("form").is_in(forms)).select(KEY).unique()
    if spellings.is_empty():
        return morphs
    into = to_frame(statements.merged(spelling)[0] for spelling in to_morphemes(spellings))
    moves = spellings.hstack(into.rename({key: f"new_{key}" for key in KEY}))
    moved = morphs.join(moves, on=KEY, how="left", maintain_order="left")
    return moved.with_columns(pl.coalesce(f"new_{key}", key).alias(key) for key in KEY).select(
        morphs.columns
    )
