"""The morphology of an invented language: its word classes, their slots, and its derivations."""

from random import Random
from typing import NamedTuple

from morphgold.decompose.induction.invented.chance import Zipf
from morphgold.decompose.induction.invented.seams import Seams
from morphgold.decompose.induction.invented.sounds import VOWELS, Sounds
from morphgold.morphology.analysis import Role

NOUN, VERB, ADJECTIVE = range(3)
DRAWS = 1500
# The most slots for prefixes and for suffixes that a word class has.
_TYPES = [
    *((0, suffixes) for suffixes in (1, 2, 2, 3, 4, 5, 6)),
    *((1, 2), (1, 3), (2, 1), (2, 2), (3, 1), (3, 2), (4, 2), (4, 3)),
]
_PREFIX_SHAPES = ["CV V C VCV CVC VC CCV", "CV VC CVC C V VCV CVCV"]
_SUFFIX_SHAPES = "V VC CV C CVC VCV CCV VCC VCVC CVCV CVCVC"


class AffixSlot(NamedTuple):
    filled: float
    affix: Zipf[str]


class Derivation(NamedTuple):
    role: Role
    affix: str
    takes: int
    gives: int


Inflection = tuple[tuple[str, ...], tuple[str, ...]]
"""The prefixes and the suffixes of one form."""


class WordClass(NamedTuple):
    syllables: float
    closed: float
    """The share of its roots that end in a consonant."""
    declensions: list[list[Inflection]]
    """Each has `DRAWS` forms, of which the common ones recur."""


class Grammar:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        vowels = rng.randint(4, 10)
        self.sounds, self.foreign_sounds = Sounds(rng, vowels), Sounds(rng, vowels)
        self.seams = Seams(rng, self.sounds)
        prefixes, suffixes = rng.choice(_TYPES)
        self.ends_in_vowels = rng.random() < (0.6 if prefixes > 1 else 0.25)
        shapes = sorted(
            _SUFFIX_SHAPES.split(), key=lambda shape: max(len(shape), 1.6) * rng.uniform(0.5, 1.6)
        )
        self._shape = {
            Role.PREFIX: Zipf(rng, rng.choice(_PREFIX_SHAPES).split(), rng.uniform(0.7, 1.5)),
            Role.SUFFIX: Zipf(rng, shapes, rng.uniform(0.6, 1.2), 2),
        }
        self._affixes: dict[Role, list[str]] = {Role.PREFIX: [], Role.SUFFIX: []}
        self.classes = [
            self._word_class(prefixes, max(rng.randint(suffixes // 2, suffixes), prefixes < 2)),
            self._word_class(prefixes, suffixes),
            self._word_class(min(prefixes, 2), min(rng.randint(suffixes // 2, suffixes), 2)),
        ]
        roles = rng.choices(
            [Role.PREFIX, Role.SUFFIX], [rng.choice([0, 0.1, 0.5, 1]), 1], k=rng.randint(6, 50)
        )
        self.derivation = Zipf(rng, map(self._derivation, roles), rng.uniform(0.8, 1.3), 2)

    def _affix(self, role: Role, *, long: bool = False) -> str:
        rng, earlier = self._rng, self._affixes[role]
        if earlier and rng.random() < 0.25:
            affix = rng.choice(earlier)
        elif earlier and len(kin := rng.choice(earlier[-6:])) > 1 and rng.random() < 0.35:
            affix = self._akin_to(kin)
        else:
            affix = self.sounds.affix(max((self._shape[role]() for _ in range(1 + long)), key=len))
        earlier.append(affix)
        return affix

    def _akin_to(self, affix: str) -> str:
        """Affixes come in families, whose members differ by a letter and are still not split."""
        rng, sounds = self._rng, self.sounds
        if rng.random() < 0.5:
            return affix + sounds.affix("C" if affix[-1] in VOWELS else "V")
        at = rng.randrange(len(affix))
        return affix[:at] + sounds.affix("V" if affix[at] in VOWELS else "C") + affix[at + 1 :]

    def _derivation(self, role: Role) -> Derivation:
        takes, gives = self._rng.choices([NOUN, VERB, ADJECTIVE], [2, 2, 1], k=2)
        affix = self._affix(role, long=self._rng.random() < 0.5)
        return Derivation(role, affix, takes, gives if role is Role.SUFFIX else takes)

    def _slot(self, role: Role, *, always: bool, vocalic: bool = False) -> AffixSlot:
        rng = self._rng
        size = rng.choice([3, 5, 8, 14] if always else [1, 2, 3, 5, 8, 12])
        affixes = [self._affix(role) for _ in range(size)]
        if vocalic:
            affixes = [
                a if a[0] in VOWELS else self.sounds.vowel() + a[: rng.choice([0, 0, 1, 2])]
                for a in affixes
            ]
        affixes.sort(key=lambda affix: len(affix) * rng.uniform(0.3, 1.7))
        filled = 1 if always else rng.uniform(0.1, 0.75)
        return AffixSlot(filled, Zipf(rng, affixes, rng.uniform(0.6, 1.6)))

    def _word_class(self, most_prefixes: int, suffixes: int) -> WordClass:
        rng = self._rng
        mixed = [rng.uniform(0.3, 0.9), rng.uniform(0.5, 1)]
        closed = rng.choice([*([0, 0.1] if self.ends_in_vowels else mixed), 1])
        before = [
            self._slot(Role.PREFIX, always=most_prefixes > 1 and rng.random() < 0.4)
            for _ in range(rng.randint(most_prefixes // 2, most_prefixes))
        ]
        # A bound root is no word until one of its slots is filled.
        bound = rng.random() < (0.1 if closed < 1 else 1 if self.ends_in_vowels else 0.65)
        needed = rng.choice([suffixes - 1, rng.randrange(suffixes)]) if bound and suffixes else None
        after = [
            self._slot(Role.SUFFIX, always=n == needed, vocalic=n == needed and closed == 1)
            for n in range(suffixes)
        ]
        declensions = [after]
        if 0 < suffixes < 4 and rng.random() < 0.5:
            for _ in range(rng.randint(1, 3)):
                last = self._slot(Role.SUFFIX, always=needed == suffixes - 1, vocalic=closed > 0.5)
                declensions.append([*after[:-1], last])
        syllables = rng.uniform(1, 2.2) + 0.7 * (closed < 0.3)
        return WordClass(syllables, closed, [self._forms(before, slots) for slots in declensions])

    def _forms(self, before: list[AffixSlot], after: list[AffixSlot]) -> list[Inflection]:
        rng = self._rng
        habits: dict[tuple[object, ...], tuple[float, str]] = {}

        def chain(slots: list[AffixSlot]) -> tuple[str, ...]:
            """An affix bears on whether the next slot is filled, and with what."""
            affixes: list[str] = []
            for slot in slots:
                if (context := (slot, *affixes[-1:])) not in habits:
                    habits[context] = slot.filled ** rng.lognormvariate(0, 0.6), slot.affix()
                filled, favourite = habits[context]
                if rng.random() < filled:
                    affixes.append(favourite if rng.random() < 0.25 else slot.affix())
            return tuple(affixes)

        return [(chain(before), chain(after)) for _ in range(DRAWS)]
