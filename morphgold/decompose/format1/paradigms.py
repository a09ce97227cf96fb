"""The endings of format 1: a reading scores the log frequencies of its sister forms."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from morphgold.decompose.chains.endings import ParadigmReading
from morphgold.morphology.pack import Pack, Slot, ends_like

# Weights beside the log of the sisters' support. They were set on training data in three languages.
_WHOLE_FREQUENCY = 0.2  # for staying whole, by the word's own log frequency
_ROOT_FREQUENCY = 0.6
_ROOT_UNSEEN = -0.3
_OUTNUMBERING = -0.4  # by the log of how much commoner the word is than its root, past 10 times
_INFLECTED = -0.6
_ENDING_LETTER = 0.25
_SHORT_STEM = -0.8
_SHARPNESS = 2.0


class _Match(NamedTuple):
    paradigm: int
    stem: str
    """Bare and restored."""
    slot: Slot


class FirstParadigms:
    """`counts` are of lower-case words, and so are the words asked about."""

    def __init__(self, pack: Pack, counts: Mapping[str, int]) -> None:
        self._pack = pack
        self._counts = counts
        self._stems = [ends_like(paradigm.stem).search for paradigm in pack.paradigms]
        self._slots: dict[str, list[tuple[int, Slot]]] = defaultdict(list)
        for index, paradigm in enumerate(pack.paradigms):
            for slot in dict.fromkeys(pack.slots(paradigm)):
                self._slots[slot.text].append((index, slot))
        self._longest = max(map(len, self._slots), default=0)
        # Paradigms that restore roots have already said how their stems change.
        self._alternates = not any(paradigm.root for paradigm in pack.paradigms)
        self._support: list[dict[str, float]] = [defaultdict(float) for _ in pack.paradigms]
        # In a small corpus a sister form is less likely to occur by chance, so it counts for more.
        self._scale = min(30.0, max(1.0, math.sqrt(1e6 / (sum(counts.values()) + 1))))
        for word in counts:
            for index, stem in dict.fromkeys(match[:2] for match in self._matches(word)):
                self._support[index][stem] += self._log_count(word)

    def _log_count(self, word: str) -> float:
        return math.log1p(self._scale * self._counts.get(word, 0))

    def _matches(self, word: str) -> Iterator[_Match]:
        for cut in range(max(1, len(word) - self._longest), len(word) + 1):
            text = word[cut:]
            if text not in self._slots:
                continue
            surface = word[:cut]
            stems = [surface]
            if text and self._alternates:
                stems += [s for s in self._pack.restore(surface, text) if s in self._counts]
            for index, slot in self._slots[text]:
                for stem in stems:
                    if self._stems[index](stem):
                        yield _Match(index, stem, slot)

    def scores(self, word: str) -> dict[tuple[tuple[str, ...], str], float]:
        """The score of each way to read a word, by its segments and root."""
        frequency = self._log_count(word)
        scores: dict[tuple[tuple[str, ...], str], float] = {
            ((word,), word): _WHOLE_FREQUENCY * frequency
        }
        for paradigm, stem, slot in self._matches(word):
            root = stem + self._pack.paradigms[paradigm].root
            ending = sum(map(len, slot.endings))
            score = math.log1p(max(0.0, self._support[paradigm].get(stem, 0.0) - frequency))
            if root == word:
                score += _WHOLE_FREQUENCY * frequency
            else:
                root_frequency = self._log_count(root)
                score += _INFLECTED + (
                    _ROOT_FREQUENCY * math.log1p(root_frequency) if root_frequency else _ROOT_UNSEEN
                )
                score += _OUTNUMBERING * max(0.0, frequency - root_frequency - math.log(10))
                score += _ENDING_LETTER * min(ending, 5) + _SHORT_STEM * (len(stem) < 3)
            key = ((word[: len(word) - ending], *slot.endings), root)
            scores[key] = max(score, scores.get(key, -math.inf))
        for clitic in self._pack.clitics.split():
            host = word.removesuffix(clitic)
            if 1 < len(host) < len(word) and self._counts.get(host, 0) > self._counts.get(word, 0):
                for (segments, root), score in self.scores(host).items():
                    scores[(*segments, clitic), root] = score
        return scores

    def readings(self, word: str) -> list[ParadigmReading]:
        """Best first. The probabilities order readings well, and are not calibrated."""
        scores = self.scores(word)
        best = max(scores.values())
        weights = {key: math.exp(_SHARPNESS * (score - best)) for key, score in scores.items()}
        total = sum(weights.values())
        ranked = sorted(weights.items(), key=lambda item: -item[1])
        return [ParadigmReading(*key, weight / total) for key, weight in ranked]
