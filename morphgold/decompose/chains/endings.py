"""Finding a word's ending, by which of its sister forms the corpus has and how they are used.

लड़कियों is read as a form of लड़की because लड़की and लड़कियाँ occur, in like sentences. Each slot of a
paradigm that fits a word gives a reading, and staying whole is a reading like any other.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphgold.decompose.chains.contexts import cosines, unrelated
from morphgold.decompose.chains.families import Families, roughly
from morphgold.decompose.chains.network import CueNetwork, Cues, softmax
from morphgold.decompose.chains.paradigms import WHOLE, Match, MatchColumns, Paradigms
from morphgold.decompose.chains.vocabulary import ABSENT, Vocabulary, rows_of
from morphgold.morphology.pack import Pack

_LEAST_LIKELY = 0.002
_BATCH = 20_000


class ParadigmReading(NamedTuple):
    segments: tuple[str, ...]
    root: str
    probability: float


class Endings:
    """Words are asked about in lower case."""

    def __init__(self, pack: Pack, vocabulary: Vocabulary, families: Families | None) -> None:
        self._pack, self._vocabulary = pack, vocabulary
        self.paradigms = Paradigms(pack, vocabulary)
        self.families = families or Families.survey(self.paradigms, vocabulary)

    def readings(
        self, words: Sequence[str], network: CueNetwork
    ) -> Iterator[list[ParadigmReading]]:
        """For each word, best first."""
        is_tiny = self._vocabulary.is_tiny
        # The network has learned how many paradigms give one reading, and the rough guess has not.
        together: Callable[[float, float], float] = max if is_tiny else operator.add
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            matches = self.paradigms.matches(batch)
            of_word = np.array([match.word for match in matches])
            cues = self.cues(batch, matches)
            if is_tiny:  # The network has seen no such corpus.
                scores = np.subtract(cues["rough_log"], 3 * np.sign(cues["clitic_outnumbering"]))
            else:
                scores = network.scores(cues)
            chances = softmax(scores, of_word)
            pools: list[dict[tuple[tuple[str, ...], str], float]] = [{} for _ in batch]
            for match, p in zip(matches, chances.tolist(), strict=True):
                if p > _LEAST_LIKELY:
                    pool, key = pools[match.word], (match.segments, match.root)
                    pool[key] = together(pool.get(key, 0.0), p)
            for pool in pools:
                total = sum(pool.values()) if is_tiny else 1
                yield [
                    ParadigmReading(*k, pool[k] / total)
                    for k in sorted(pool, key=lambda k: -pool[k])
                ]

    def cues(self, words: Sequence[str], matches: Sequence[Match]) -> Cues:
        corpus = self._vocabulary
        columns = MatchColumns(matches, self.paradigms, corpus)
        host, root, slot = columns.host, columns.root, columns.slot
        word = rows_of(corpus.rows, words)[columns.word]
        family = rows_of(self._family_rows, columns.families)
        forms, mass, claimed, coverage, first, second = self._by_family[:, family]
        is_counted = (host != ABSENT) & (family != ABSENT)  # No word is evidence for itself.
        support = mass - corpus.weight[host] * is_counted
        rough = roughly(columns, support, corpus)
        rate, reliability, usual_surplus = self.families.slots[:, slot]
        # पानी is far commoner than a feminine infinitive of पाना would be.
        others = forms - is_counted
        surplus = corpus.frequency[host] - support / others.clip(1) - usual_surplus
        sister = np.where(first == host, second, first).astype(np.intp)
        claimed = np.log1p((claimed - rough * is_counted).clip(0))
        coverage = np.sqrt((coverage - rate * is_counted).clip(0))
        best_claimed = np.zeros(len(words))
        np.maximum.at(best_claimed, columns.word, claimed)
        text, letters = columns.slot_letters, columns.ending_letters
        is_root = columns.is_root
        closed = self._pack.closed_forms.__contains__
        clitic_letters = np.array(list(map(len, words)))[columns.word] - columns.size
        like_sister = cosines(corpus.topic[host], corpus.topic[sister])
        used_like_slot = cosines(corpus.use[host], self.families.uses[slot])
        likeness = np.maximum(like_sister, used_like_slot)
        return {
            **corpus.cues,
            "unrelated": unrelated(likeness, corpus.counts[host]) * ~is_root,
            "whole": slot == WHOLE,
            "citation_form": is_root & (slot != WHOLE),
            "has_ending": letters > 0,
            "ending_letters": np.log1p(letters),
            "theme_letters": text - letters,
            "also_derivational": columns.is_suffix,
            "stem_letters": np.log(np.clip(columns.size - text, 1, 7)),
            "word_letters": np.log(columns.size.clip(1, 12)),
            "respelled": [match.is_respelled for match in matches],
            "rough": rough,
            "rough_log": np.log(rough + 1e-3),
            "slot_rate": np.sqrt(rate),
            "slot_reliability": reliability,
            "sisters": np.log1p(others),
            "surplus": surplus * (others > 0),
            "sister_frequency": corpus.frequency[sister],
            "sisters_claimed": claimed,
            "sisters_claimed_gap": best_claimed[columns.word] - claimed,
            "sisters_coverage": coverage,
            "host_frequency": corpus.frequency[host],
            "host_seen": corpus.seen[host],
            "root_frequency": corpus.frequency[root] * ~is_root,
            "root_seen": corpus.seen[root] * ~is_root,
            "root_inflected": self.families.inflected[root] * ~is_root,
            "root_is_closed": np.fromiter(map(closed, columns.roots), bool),
            "outnumbering": (corpus.frequency[host] - corpus.frequency[root]).clip(0),
            "like_root": cosines(corpus.topic[host], corpus.topic[root]) * ~is_root,
            "like_sister": like_sister,
            "used_like_sister": cosines(corpus.use[host], corpus.use[sister]),
            "used_like_slot": used_like_slot,
            "name": corpus.name[host],
            "root_name": corpus.name[root] * ~is_root,
            "capitalised": corpus.capitalised[host],
            "capitalised_beyond_root": corpus.capitalised[host] - corpus.capitalised[root],
            "clitic_letters": np.log1p(clitic_letters),
            "clitic_outnumbering": corpus.frequency[word] - corpus.frequency[host],
            "like_host": cosines(corpus.topic[word], corpus.topic[host]) * (clitic_letters > 0),
        }

    @cached_property
    def _family_rows(self) -> dict[str, int]:
        families = self.families.table["family"].to_list()
        return dict(zip(families, range(len(families)), strict=True))

    @cached_property
    def _by_family(self) -> NDArray[np.float64]:
        absent = [0, 0, 0, 0, ABSENT, ABSENT]
        return np.vstack((self.families.table.drop("family").to_numpy(), absent)).T
