"""Finding where canonical morphs lie in a word: bat + ing is batt|ing."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from morphgold.morphology.analysis import Depth, Morph, Role
from morphgold.morphology.script import fold, lower

_IMPOSSIBLE = float("inf")
_VANISHING = 0.5  # on top of the letters lost


def aligned(word: str, morphs: Sequence[Morph], depth: Depth = Depth.FULL) -> tuple[Morph, ...]:
    """Canonical morphs with their surfaces filled in, or set to unknown if none can be found.

    A partial label vouches for nothing but its boundaries, so it gets none that is a guess.
    """
    forms = [m.form for m in morphs]
    is_hidden = depth is Depth.PARTIAL and lower("".join(forms)) != lower(word)
    surfaces: Sequence[str | None] | None = None if is_hidden else align(word, forms)
    return tuple(
        m._replace(surface=surface, canonical=m.form)
        for surface, m in zip(surfaces or [None] * len(morphs), morphs, strict=True)
    )


def canonical_morphs(
    word: str, forms: Sequence[str], depth: Depth = Depth.FULL
) -> tuple[Morph, ...]:
    """Aligned morphs of unknown roles, from their canonical forms."""
    role = Role.ROOT if len(forms) == 1 else Role.UNKNOWN
    return aligned(word, [Morph(None, form, role) for form in forms], depth)


def align(word: str, forms: Sequence[str]) -> list[str] | None:
    """One surface for each canonical form, or None if no boundary can be placed.

    Affixes keep their own letters and the stem takes any change: batt|ing, us|ed, happi|ness.
    Morphs that cannot be told apart share the surface of the first: over + eat + ed gives
    "over", "ate", "".
    """
    if "".join(forms) == word:
        return list(forms)
    spelled = [fold(form) for form in forms if form]
    if not spelled:
        return None
    lengths = _lengths(fold(word), spelled)
    if len(spelled) > 1 and sum(map(bool, lengths)) < 2:
        return None
    surfaces = (word[i:j] for i, j in pairwise(accumulate(lengths, initial=0)))
    return [next(surfaces) if form else "" for form in forms]


def _lengths(text: str, forms: list[str]) -> list[int]:
    """Peel off the morphs that stand unchanged at either end, then place the rest."""
    left: list[int] = []
    right: list[int] = []
    while len(forms) > 1 and len(text) > len(forms[-1]) and text.endswith(forms[-1]):
        right.append(len(forms.pop()))
        text = text[: -right[-1]]
    while len(forms) > 1 and len(text) > len(forms[0]) and text.startswith(forms[0]):
        left.append(len(forms.pop(0)))
        text = text[left[-1] :]
    return [*left, *_place(text, tuple(forms)), *reversed(right)]


@lru_cache(maxsize=1 << 16)
def _place(text: str, forms: tuple[str, ...]) -> tuple[int, ...]:
    """The cheapest division of `text` among `forms`. If there is none, the first takes it all."""
    fused = (len(text), *[0] * (len(forms) - 1))
    if len(forms) == 1 or text[0] != forms[0][0]:
        return fused
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for index, form in enumerate(forms):
        last = index == len(forms) - 1
        reached: dict[int, tuple[float, tuple[int, ...]]] = {}
        for start, (cost, lengths) in best.items():
            longest = min(len(text), start + len(form) + 3)
            for end in [len(text)] if last else range(start + (index == 0), longest + 1):
                total = cost + _cost(text[start:end], form, last)
                if total < reached.get(end, (_IMPOSSIBLE,))[0]:
                    reached[end] = (total, (*lengths, end - start))
        best = reached
    return best[len(text)][1] if len(text) in best else fused


def _cost(surface: str, form: str, last: bool) -> float:
    if not surface:
        return len(form) + _VANISHING
    starts_alike, ends_alike = surface[0] == form[0], surface[-1] == form[-1]
    # One shared letter at the start of a last morph is chance: mad|e is not make + ed.
    if not (ends_alike or (surface[:2] == form[:2] if last else starts_alike)):
        return _IMPOSSIBLE
    return Indel.distance(surface, form) + (0.0 if starts_alike else 0.25)
