"""Analyses as people type and read them, and as a MorphTable writes them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import regex
from rapidfuzz.distance import Indel

from morphgold.morphology.align import aligned
from morphgold.morphology.analysis import (
    JOINT,
    Analysis,
    AnalysisError,
    Depth,
    Function,
    Morph,
    Role,
)
from morphgold.morphology.script import fold, nfc

_TAGS = {
    "root": (Role.ROOT, Function.UNKNOWN),
    "prefix": (Role.PREFIX, Function.UNKNOWN),
    "suffix": (Role.SUFFIX, Function.UNKNOWN),
    "clitic": (Role.CLITIC, Function.UNKNOWN),
    "joint": (Role.JOINT, Function.UNKNOWN),
    "infl": (Role.UNKNOWN, Function.INFLECTIONAL),
    "deriv": (Role.UNKNOWN, Function.DERIVATIONAL),
}
_SEPARATOR = regex.compile(r"(?:\s|[|+·]|@@)+")
_DOTTED_CIRCLE = "\u25cc"  # Comes along when a lone vowel sign is copied from a screen.
# An Indic keyboard layout puts the danda on the key of the bar.
_LOOKALIKES = str.maketrans("।¦｜＋＝/", "|||+=|", "\u200b\u200e\u200f")
_ROOT_ALONE = regex.compile(r"\?\s*\(root (?<root>\s*\p{L}[^()=]*)\)|\??\s*=(?<root>\s*\p{L}[^=]*)")


def parse(word: str, text: str, depth: Depth = Depth.FULL) -> Analysis:
    """Read `batt|ing`, `bat + ing`, `bat #ing` or `batt|ing = bat:root + ing:infl`.

    Morphs are separated by `|`, `+`, `@@`, spaces, or hyphens if the word has none.
    `? (root go)` and `= go` give the root alone.
    """
    text = nfc(text.replace(_DOTTED_CIRCLE, "")).translate(_LOOKALIKES).strip()
    if alone := _ROOT_ALONE.fullmatch(text):
        return Analysis(word, (), depth, tuple(_SEPARATOR.split(alone["root"].strip())))
    if "-" not in word and ":" not in text:
        text = text.replace("-", " ")
    sides = [[_morph(p) for p in _SEPARATOR.split(side) if p] for side in text.split("=")]
    if len(sides) > 2 or not all(sides):
        raise AnalysisError(f"cannot read {text!r}; write morphs such as batt|ing or bat + ing")
    if len(sides) == 2:
        surfaces = [m.form for m in sides[0]]
        if len(sides[1]) == 1 and len(surfaces) > 1:
            return segmented(word, surfaces, depth, sides[1][0].form)
        if len(surfaces) != len(sides[1]):
            raise AnalysisError(f"the two sides of {text!r} have different numbers of morphs")
        morphs = tuple(m._replace(surface=s) for s, m in zip(surfaces, sides[1], strict=True))
    else:
        morphs = aligned(word, sides[0])
        spelled = "".join(m.form for m in morphs)
        if "|" in text and spelled != word:
            raise AnalysisError(
                f"{text} does not spell {word!r}; join restored forms with + instead of |"
            )
        if Indel.normalized_similarity(fold(spelled), fold(word)) < 0.5 and ":" not in text:
            raise AnalysisError(
                f"{text} looks nothing like {word!r}; if it is right, tag its root, as in "
                "go:root + ed"
            )
    return Analysis(word, _settle_roles(morphs, depth), depth)


def gives_only_cuts(text: str, analysis: Analysis) -> bool:
    """Whether its author wrote where to cut, and no restored form or tag."""
    return analysis.canonical == analysis.segments and set(text).isdisjoint(":#+=＋＝")


def parse_several(word: str, text: str, depth: Depth) -> tuple[Analysis, ...]:
    """Analyses that are separated by semicolons or line breaks."""
    parts = regex.split(r"[;\n]", text)
    return tuple(dict.fromkeys(parse(word, part, depth) for part in parts if part.strip()))


def _morph(piece: str) -> Morph:
    form, *tags = piece.split(":")
    morph = from_piece(form, bare=Role.UNKNOWN)
    for tag in tags:
        matching = [name for name in _TAGS if tag and name.startswith(tag.lower()[:4])]
        if len(matching) != 1:
            raise AnalysisError(f"unknown tag {tag!r} in {piece!r}; use {', '.join(_TAGS)}")
        role, function = _TAGS[matching[0]]
        if role is not Role.UNKNOWN:
            morph = morph._replace(role=role)
        else:
            morph = morph._replace(function=function)
    return morph


def _settle_roles(morphs: Sequence[Morph], depth: Depth) -> tuple[Morph, ...]:
    """Give the roles that follow from what was said, and leave the others unknown."""
    open_ = [
        i for i, m in enumerate(morphs) if (m.role, m.function) == (Role.UNKNOWN, Function.UNKNOWN)
    ]
    roots = [i for i, m in enumerate(morphs) if m.role is Role.ROOT]
    if not roots and open_ and (len(open_) == 1 or depth is Depth.INFLECTION):
        roots = open_[:1]
    if not roots:
        return tuple(morphs)
    settled = []
    for i, morph in enumerate(morphs):
        if morph.role is Role.UNKNOWN:
            role = Role.ROOT if i in roots else Role.PREFIX if i < roots[0] else Role.SUFFIX
            morph = morph._replace(role=role)
        if depth is Depth.INFLECTION and morph.role in (Role.PREFIX, Role.SUFFIX):
            morph = morph._replace(function=Function.INFLECTIONAL)
        settled.append(morph)
    return tuple(settled)


def with_roots(analysis: Analysis, roots: Sequence[str] = ()) -> Analysis:
    """Give each restored root to the morph that is most like it. The others are its affixes."""
    morphs = list(analysis.morphs)
    place = -1
    for n, root in enumerate(roots if len(roots) <= len(morphs) else ()):
        places = range(place + 1, len(morphs) - (len(roots) - n - 1))
        alike = {i: Indel.normalized_similarity(morphs[i].form, root) for i in places}
        place = max(places, key=alike.__getitem__)
        # Inflection is mostly suffixes, and a stem may look nothing like its root: आ|ले is of ये.
        if analysis.depth is Depth.INFLECTION and (alike[place] < 0.7 or len(root) < 3):
            place = places[0]
        morphs[place] = morphs[place]._replace(role=Role.ROOT)
    if place >= 0 and morphs[0].canonical is None:
        rest = iter(roots)
        morphs = [
            m._replace(canonical=next(rest) if m.role is Role.ROOT else m.surface) for m in morphs
        ]
    return replace(analysis, morphs=_settle_roles(morphs, analysis.depth), roots=tuple(roots))


def segmented(word: str, segments: Sequence[str], depth: Depth, *roots: str) -> Analysis:
    """An analysis from surface pieces, and restored roots if they are known."""
    return with_roots(Analysis(word, tuple(Morph(s, None) for s in segments), depth), roots)


def display(analysis: Analysis) -> str:
    """The short form for people: `batt|ing = bat + ing`."""
    segments, canonical = analysis.segments, analysis.canonical
    if not analysis.morphs:
        return f"? (root {' + '.join(analysis.roots)})"
    if segments and canonical and segments != canonical:
        return f"{'|'.join(segments)} = {' + '.join(canonical)}"
    return "|".join(segments) if segments else " + ".join(canonical or ())


def to_pieces(morphs: Sequence[Morph]) -> list[str]:
    """MorphPiece's spelling: `dis#` is a prefix, `#ing` a suffix and `#` joins a compound."""
    if all(m.role is not Role.JOINT for m in morphs):
        joined = list(morphs[:1])
        for before, morph in pairwise(morphs):
            if before.role is not Role.PREFIX and morph.role in (Role.ROOT, Role.PREFIX):
                joined.append(JOINT)
            joined.append(morph)
        morphs = joined
    return [_piece(m) for m in morphs]


def _piece(morph: Morph) -> str:
    match morph.role:
        case Role.PREFIX:
            return f"{morph.form}#"
        case Role.SUFFIX | Role.CLITIC:
            return f"#{morph.form}"
        case Role.JOINT:
            return f"#{morph.form}#" if morph.form else "#"
        case _:
            return morph.form


def from_piece(piece: str, bare: Role = Role.ROOT) -> Morph:
    """The morph that a MorphTable piece stands for. `##` is read as `#`."""
    roles = {(True, True): Role.JOINT, (True, False): Role.SUFFIX, (False, True): Role.PREFIX}
    role = roles.get((piece.startswith("#"), piece.endswith("#")), bare)
    return Morph(None, piece.strip("#"), role)
