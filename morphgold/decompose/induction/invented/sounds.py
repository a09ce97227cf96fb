"""The sounds of an invented language, and the roots and affixes that they make."""

from random import Random

from morphgold.decompose.induction.invented.chance import Zipf, jostled

VOWELS = "aeiouäöüıé"
_CONSONANTS = "bcdfghjklmnpqrstvwxyzçšžñ"


class Sounds:
    def __init__(self, rng: Random, vowels: int) -> None:
        self._rng = rng
        self.vowels = rng.sample(VOWELS[:vowels], vowels)
        self.consonants = rng.sample(_CONSONANTS, rng.randint(13, 25))
        self.vowel = Zipf(rng, self.vowels, rng.uniform(0.4, 1.2), 2)
        self.consonant = Zipf(rng, self.consonants, rng.uniform(0.7, 1.6), 4)
        self._affix_consonant = Zipf(rng, jostled(rng, self.consonants, 0.5), rng.uniform(1, 2), 4)

        clusters = [self.consonant() + self.consonant() for _ in range(rng.choice([0, 8, 25, 50]))]
        onsets = sorted(
            self.consonants + clusters,
            key=lambda onset: (self.consonants.index(onset[0]) + 4) * len(onset) ** 1.5,
        )
        diphthongs = [self.vowel() + self.vowel() for _ in range(rng.choice([0, 0, 5, 14]))]
        # Each letter has its own likely successors, so that some strings are common by chance.
        letters = ["", *self.vowels, *self.consonants]
        self._onset = {x: Zipf(rng, jostled(rng, onsets, 0.7), 1.4, 4) for x in letters}
        nuclei = self.vowels + diphthongs
        self._nucleus = {x: Zipf(rng, jostled(rng, nuclei, 0.5), 1.3, 2) for x in letters}
        self._coda = Zipf(rng, jostled(rng, self.consonants, 0.5)[: rng.randint(4, 20)], 1.2, 2)
        self._codas = rng.choice([0, rng.uniform(0, 0.3), rng.uniform(0.2, 0.6)])
        self._first_vowels = rng.uniform(0, 0.3)

    def root(self, syllables: int, closed: float) -> str:
        """`closed` is the chance that it ends in a consonant."""
        rng, root = self._rng, ""
        for number in range(1, syllables + 1):
            if root or rng.random() > self._first_vowels:
                root += self._onset[root[-1:]]()
            root += self._nucleus[root[-1:]]()
            if number < syllables and rng.random() < self._codas:
                root += self._coda()
        if rng.random() < closed:
            root += rng.choice([self._onset[root[-1]], self._coda])()
        return root

    def affix(self, shape: str) -> str:
        """Of a shape such as CVC."""
        return "".join(self.vowel() if kind == "V" else self._affix_consonant() for kind in shape)
