"""How an invented language spells morphs where they meet."""

from collections.abc import Sequence
from random import Random

from morphgold.decompose.induction.invented.sounds import VOWELS, Sounds
from morphgold.morphology.analysis import Role

Pieces = Sequence[tuple[Role, str]]


class Seams:
    def __init__(self, rng: Random, sounds: Sounds) -> None:
        vowels, consonants, consonant = sounds.vowels, sounds.consonants, sounds.consonant
        # Vowel n is of class n % classes, and a suffix takes the class of its root's last vowel.
        classes = rng.choice([2, 2, 4]) if rng.random() < 0.35 else 1
        self._harmony = {
            ord(trigger): {
                ord(vowel): vowels[min(n - n % classes + kind % classes, len(vowels) - 1)]
                for n, vowel in enumerate(vowels)
            }
            for kind, trigger in enumerate(vowels)
        }
        ways = [["left"], ["left"], ["right"], ["buffer"], ["both"], ["left", "right", "buffer"]]
        self._hiatus = {Role.PREFIX: rng.choice(ways), Role.SUFFIX: rng.choice(ways)}
        self._buffers = [consonant(), consonant()]
        self._glides = {vowel: consonant() for vowel in vowels if rng.random() < 0.3}
        self._epenthetic = sounds.vowel() if rng.random() < 0.4 else ""
        self._softened = {c: consonant() for c in rng.sample(consonants, rng.choice([0, 2, 4]))}
        self._hard = rng.sample(consonants, 6)
        self._hardened = {c: consonant() for c in rng.sample(consonants[:8], rng.randint(0, 2))}
        # As in an abugida.
        self._unwritten = vowels[0] if rng.random() < 0.12 else ""

    def _between_vowels(self, left: str, right: str, affix: Role) -> tuple[str, str]:
        habit, ways = sum(map(ord, right)), self._hiatus[affix]
        way = ways[habit % len(ways)]
        if way == "left" and affix is Role.PREFIX and left[-1] in self._glides:
            return left[:-1] + self._glides[left[-1]], right
        if way == "left" and len(left) > 1:
            return left[:-1], right
        if way == "right" and len(right) > 1:
            return left, right[1:]
        return left, right if way == "both" else self._buffers[habit % 2] + right

    def _before_suffix(self, left: str, suffix: str) -> tuple[str, str]:
        """Where `left` ends in a consonant."""
        if suffix[0] in VOWELS:
            softened = left[:-1] + self._softened.get(left[-1], left[-1])
            return softened if len(left) > 2 else left, suffix
        if self._epenthetic and len(suffix) < 3 and suffix[-1] not in VOWELS:
            return left, self._epenthetic + suffix
        if left[-1] in self._hard:
            return left, self._hardened.get(suffix[0], suffix[0]) + suffix[1:]
        return left, suffix

    def spell(self, pieces: Pieces) -> Pieces:
        roles, forms = [role for role, _ in pieces], [form for _, form in pieces]
        for n in range(1, len(forms)):
            left, right = forms[n - 1 : n + 1]
            affix = Role.SUFFIX if roles[n] is Role.SUFFIX else roles[n - 1]
            if left[-1] in VOWELS and right[0] in VOWELS and affix is not Role.ROOT:
                forms[n - 1 : n + 1] = self._between_vowels(left, right, affix)
            elif left[-1] not in VOWELS and roles[n] is Role.SUFFIX:
                forms[n - 1 : n + 1] = self._before_suffix(left, right)
        spelled, harmony = [], dict[int, str]()
        for role, form in zip(roles, forms, strict=True):
            if role is Role.ROOT:
                last_vowel = next((c for c in reversed(form) if c in VOWELS), VOWELS[0])
                harmony = self._harmony[ord(last_vowel)]
            elif role is Role.SUFFIX:
                form = form.translate(harmony)
            spelled.append((role, form[0] + form[1:].replace(self._unwritten, "")))
        return spelled
