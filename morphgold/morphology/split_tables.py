"""Gold entries as the tables that tokenizers learn from, and that users export for their own."""

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.analysis import Morph, Role
from morphgold.morphology.depth import with_roles
from morphgold.morphology.notation import to_pieces
from morphgold.morphology.pack import Pack

_ROLES = {role[0]: role for role in Role}


def morphtable(entries: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """`word, pieces` for the words of two or more morphs. A `#` inside one could not be read."""
    forms = pl.coalesce("canonical", "segments")
    has_hash = forms.str.contains("#", literal=True)
    split = entries.filter(pl.col("roles").str.len_chars() > 1, ~has_hash)
    split = split.with_row_index()
    # The roles alone say where the marks go, unless they have to be guessed or one is a joint.
    is_odd = pl.col("roles").str.contains(f"[{Role.UNKNOWN[0]}{Role.JOINT[0]}]")
    odd = split.filter(is_odd)
    guessed = (" ".join(to_pieces(with_roles(a, pack).morphs)) for a in frames.analyses(odd))
    parts = [odd.select("index", "word", pieces=pl.Series(guessed, dtype=pl.String))]
    usual = split.filter(~is_odd).select("index", "word", "roles", forms=forms.str.split(" "))
    for (roles,), alike in usual.group_by("roles"):
        blanks = [Morph(None, "{}", _ROLES[letter]) for letter in roles]
        each = (pl.col("forms").list.get(place) for place in range(len(blanks)))
        pieces = pl.format(" ".join(to_pieces(blanks)), *each)
        parts.append(alike.select("index", "word", pieces=pieces))
    return pl.concat(parts).sort("index").drop("index")


def boundaries(entries: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """`word, boundaries`: the code-point offsets in the NFC word that no token should cross."""
    offsets = frames.boundaries("segments").cast(pl.List(pl.String)).list.join(",")
    return entries.select("word", boundaries=offsets).filter(pl.col("boundaries") != "")
