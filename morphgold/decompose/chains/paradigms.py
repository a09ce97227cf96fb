"""The ways to read a word as a form of one of the pack's paradigms, with any clitics after it."""

import string
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morphgold.decompose.chains.vocabulary import Vocabulary, rows_of
from morphgold.morphology.pack import Pack, ends_like

_PUNCTUATION = string.punctuation + "\N{RIGHT SINGLE QUOTATION MARK}"

WHOLE = -1
"""The slot of a word that no paradigm explains. Arrays by slot end in a row for it."""


class _Slot(NamedTuple):
    number: int
    paradigm: int
    root: str
    endings: tuple[str, ...]
    letters: int
    """Of its endings."""


class Match(NamedTuple):
    """One way to read the `word`th word: a form of a paradigm, the `host`, and then clitics."""

    word: int
    host: str
    slot: int
    family: str
    """The paradigm and its bare stem."""
    root: str
    segments: tuple[str, ...]
    is_respelled: bool = False


class Paradigms:
    """Words are asked about in lower case."""

    def __init__(self, pack: Pack, vocabulary: Vocabulary) -> None:
        self._pack, self._vocabulary = pack, vocabulary
        self._fits = [ends_like(p.stem).search if p.stem else None for p in pack.paradigms]
        self._slots: dict[str, list[_Slot]] = defaultdict(list)
        texts: list[tuple[int, int, bool]] = []
        for place, paradigm in enumerate(pack.paradigms):
            for text, slot in {s.text: s for s in reversed(pack.slots(paradigm))}.items():
                letters = sum(map(len, slot.endings))
                entry = _Slot(len(texts), place, paradigm.root, slot.endings, letters)
                self._slots[text].append(entry)
                texts.append((len(text), letters, "".join(slot.endings) in pack.suffix_set))
        self.shapes = np.array([*texts, (0, 0, False)], np.float64).T
        """For each slot: its letters, those of its endings, and whether they spell a suffix too."""
        self._longest = max(map(len, self._slots), default=0)
        # Paradigms that restore roots have already said how their stems change.
        self._alternates = not any(paradigm.root for paradigm in pack.paradigms)
        self._clitics = tuple(sorted(pack.clitic_set))

    def matches(self, words: Sequence[str]) -> list[Match]:
        matches: list[Match] = []
        for number, word in enumerate(words):
            self._match(number, word, (), matches)
        return matches

    def _match(self, number: int, host: str, clitics: tuple[str, ...], into: list[Match]) -> None:
        if closed := self._pack.closed_forms.get(host):
            into.append(Match(number, host, WHOLE, "", closed.root, closed.segments + clitics))
            return
        into.append(Match(number, host, WHOLE, "", host, (host, *clitics)))
        size = len(host)
        for cut in range(max(1, size - self._longest), size + 1):
            # No stem ends in punctuation: it's is not the plural of it'.
            if (slots := self._slots.get(text := host[cut:])) and host[cut - 1] not in _PUNCTUATION:
                stems = [surface := host[:cut]]
                if text and self._alternates:
                    # No stem in s takes a bare s, so `kindness` is not a plural.
                    if surface[-1] == text[0] and self._pack.join(surface, text) != host:
                        stems = []
                    stems += filter(
                        self._vocabulary.rows.__contains__, self._pack.restore(surface, text)
                    )
                for slot, paradigm, root, endings, letters in slots:
                    fits, segments = self._fits[paradigm], (host[: size - letters], *endings)
                    for stem in filter(fits, stems):
                        family, spelled = f"{paradigm} {stem}", segments + clitics
                        into.append(
                            Match(number, host, slot, family, stem + root, spelled, stem != surface)
                        )
        if host.endswith(self._clitics) and len(clitics) < 2:
            for clitic in self._clitics:
                if host.endswith(clitic) and size > len(clitic) + 1:
                    self._match(number, host.removesuffix(clitic), (clitic, *clitics), into)


class MatchColumns:
    """Matches as arrays, with the rows that their hosts and roots have in the corpus."""

    def __init__(self, matches: Sequence[Match], paradigms: Paradigms, corpus: Vocabulary) -> None:
        hosts, self.roots = [m.host for m in matches], [m.root for m in matches]
        self.families = [m.family for m in matches]
        self.word = np.array([m.word for m in matches], np.intp)
        self.slot = np.array([m.slot for m in matches], np.intp)
        self.host, self.root = rows_of(corpus.rows, hosts), rows_of(corpus.rows, self.roots)
        self.size = np.fromiter(map(len, hosts), np.intp)
        self.is_root = np.fromiter(map(str.__eq__, hosts, self.roots), bool)
        self.slot_letters, self.ending_letters, self.is_suffix = paradigms.shapes[:, self.slot]
