"""Finding a word's ending, by which of its sister forms the corpus has and how they are used.

लड़कियों is read as a form of लड़की because लड़की and लड़कियाँ occur, in like sentences. Each slot of a
paradigm that fits a word gives a reading, and staying whole is a reading like any other.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.decompose.chains.contexts import cosines, pooled
from morphgold.decompose.chains.network import Cues, Floats, Network, Rows, softmax
from morphgold.decompose.chains.vocabulary import ABSENT, Vocabulary, rows_of
from morphgold.morphology.pack import Pack, ends_like

_WHOLE = -1  # The slot of a word that no paradigm explains
_LEAST_LIKELY = 0.002
_BATCH = 20_000
_TOY = (100, 1500)  # words


class ParadigmReading(NamedTuple):
    segments: tuple[str, ...]
    root: str
    probability: float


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


class Families(NamedTuple):
    """What a first, rough reading of the whole corpus shows."""

    table: pl.DataFrame
    """For each `family`, over its forms in the corpus: their number, their log frequencies, how
    much they seem to be its own, the rates of their slots, and the rows of the two commonest."""
    slots: Floats
    """For each slot: the rate of families that fill it, the rate of its matches that seem true,
    and by how much its words are commoner than their sisters."""
    uses: Floats
    """For each slot, how its words are used."""
    inflected: Floats
    """For each word of the corpus, how much it seems to be a form of another."""


class Paradigms:
    """Words are asked about in lower case."""

    def __init__(self, pack: Pack, vocabulary: Vocabulary, families: Families | None) -> None:
        self._pack, self._vocabulary = pack, vocabulary
        self._fits = [ends_like(p.stem).search if p.stem else None for p in pack.paradigms]
        self._slots: dict[str, list[_Slot]] = defaultdict(list)
        texts = []
        for place, paradigm in enumerate(pack.paradigms):
            for text, slot in {s.text: s for s in reversed(pack.slots(paradigm))}.items():
                letters = sum(map(len, slot.endings))
                entry = _Slot(len(texts), place, paradigm.root, slot.endings, letters)
                self._slots[text].append(entry)
                texts.append((len(text), letters, "".join(slot.endings) in pack.suffix_set))
        self._shapes = np.array([*texts, (0, 0, False)], np.float64).T
        self._longest = max(map(len, self._slots), default=0)
        # Paradigms that restore roots have already said how their stems change.
        self._alternates = not any(paradigm.root for paradigm in pack.paradigms)
        self._clitics = tuple(sorted(pack.clitic_set))
        self.families = families or self._survey()

    def readings(self, words: Sequence[str], network: Network) -> Iterator[list[ParadigmReading]]:
        """For each word, best first."""
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            matches = self.matches(batch)
            of_word = np.array([match.word for match in matches])
            cues = self.cues(batch, matches)
            # The network has not seen so small a corpus, in which any sister means a great deal.
            toy = float(np.interp(len(self._vocabulary.words), _TOY, (1, 0)))
            rough = np.subtract(cues["rough_log"], np.clip(cues["clitic_outnumbering"], -1, 1) * 3)
            chances = softmax((1 - toy) * network.scores(cues) + toy * rough, of_word)
            pools: list[dict[tuple[tuple[str, ...], str], float]] = [{} for _ in batch]
            for match, p in zip(matches, chances.tolist(), strict=True):
                if p > _LEAST_LIKELY:
                    pool, key = pools[match.word], (match.segments, match.root)
                    pool[key] = pool.get(key, 0.0) + p
            for pool in pools:
                yield [ParadigmReading(*k, pool[k]) for k in sorted(pool, key=lambda k: -pool[k])]

    def matches(self, words: Sequence[str]) -> list[Match]:
        matches: list[Match] = []
        for number, word in enumerate(words):
            self._match(number, word, (), matches)
        return matches

    def _match(self, number: int, host: str, clitics: tuple[str, ...], into: list[Match]) -> None:
        if closed := self._pack.closed_forms.get(host):
            into.append(Match(number, host, _WHOLE, "", closed.root, closed.segments + clitics))
            return
        into.append(Match(number, host, _WHOLE, "", host, (host, *clitics)))
        size = len(host)
        for cut in range(max(1, size - self._longest), size + 1):
            if slots := self._slots.get(text := host[cut:]):
                stems = [surface := host[:cut]]
                if text and self._alternates:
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

    def cues(self, words: Sequence[str], matches: Sequence[Match]) -> Cues:
        corpus, columns = self._vocabulary, _Columns(matches, self._vocabulary)
        host, root, slot = columns.host, columns.root, columns.slot
        word = rows_of(corpus.rows, words)[columns.word]
        family = rows_of(self._family_rows, columns.families)
        forms, mass, claimed, coverage, first, second = self._by_family[:, family]
        is_counted = (host != ABSENT) & (family != ABSENT)  # No word is evidence for itself.
        support = mass - corpus.frequency[host] * is_counted
        rough = self._rough(columns, support)
        rate, reliability, usual_surplus = self.families.slots[:, slot]
        # पानी is far commoner than a feminine infinitive of पाना would be.
        others = forms - is_counted
        surplus = corpus.frequency[host] - support / others.clip(1) - usual_surplus
        sister = np.where(first == host, second, first).astype(np.intp)
        claimed = np.log1p((claimed - rough * is_counted).clip(0))
        coverage = np.sqrt((coverage - rate * is_counted).clip(0))
        best_claimed = np.zeros(len(words))
        np.maximum.at(best_claimed, columns.word, claimed)
        text, letters, is_suffix = self._shapes[:, slot]
        is_root = columns.is_root
        closed = self._pack.closed_forms.__contains__
        clitic_letters = np.array(list(map(len, words)))[columns.word] - columns.size
        return {
            **corpus.cues,
            "whole": slot == _WHOLE,
            "citation_form": is_root & (slot != _WHOLE),
            "has_ending": letters > 0,
            "ending_letters": np.log1p(letters),
            "theme_letters": text - letters,
            "also_derivational": is_suffix,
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
            "like_sister": cosines(corpus.topic[host], corpus.topic[sister]),
            "used_like_sister": cosines(corpus.use[host], corpus.use[sister]),
            "used_like_slot": cosines(corpus.use[host], self.families.uses[slot]),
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

    def _rough(self, columns: "_Columns", support: NDArray[np.float64]) -> NDArray[np.float64]:
        """A probability among the readings of a host, from frequencies alone."""
        frequency = self._vocabulary.frequency
        of_host, of_root = frequency[columns.host], frequency[columns.root]
        text, letters, _ = self._shapes[:, columns.slot]
        inflected = (
            np.where(columns.root == ABSENT, -0.9, 0.6 * np.log1p(of_root) - 0.6)
            - 0.4 * (of_host - of_root - np.log(10)).clip(0)
            + 0.25 * letters.clip(0, 5)
            - 0.8 * (columns.size - text < 3)
        )
        scores = np.log1p(support.clip(0)) + np.where(columns.is_root, 0.2 * of_host, inflected)
        return softmax(2 * scores, np.cumsum(columns.slot == _WHOLE))

    def _survey(self) -> Families:
        corpus, size = self._vocabulary, self._shapes.shape[1]
        matches = [m for m in self.matches(corpus.words) if m.host == corpus.words[m.word]]
        columns = _Columns(matches, corpus)
        frequency, slot = corpus.frequency[columns.host], columns.slot % size
        forms = pl.DataFrame(
            {"family": columns.families, "row": columns.host, "mass": frequency},
            schema_overrides={"family": pl.String},
        )
        support = forms.select(pl.col("mass").sum().over("family")).to_series().to_numpy()
        rough = self._rough(columns, (support - frequency) * (columns.slot != _WHOLE))
        forms = forms.with_columns(claimed=rough, slot=slot).filter(pl.col("family") != "")
        # A slot's rate is its share of the families that other forms vouch for.
        others = (pl.col("claimed").sum().over("family") - pl.col("claimed")).clip(0, 3)
        paradigm = pl.col("family").str.extract(r"^(\d+)")
        filled = forms.select("slot", paradigm, others=others).group_by("slot", "family").sum()
        filled = filled.select(
            "slot", rate=pl.col("others") / (pl.max("others").over("family") + 1)
        )
        rate = np.zeros(size)
        rate[filled["slot"].to_numpy()] = filled["rate"]
        reliability = (np.bincount(slot, rough, size) + 1) / (np.bincount(slot, None, size) + 2)
        sisters = forms.select(pl.len().over("family") - 1).to_series().to_numpy()
        mass, filling = forms["mass"].to_numpy(), forms["slot"].to_numpy()
        surplus = mass - (support[columns.slot != _WHOLE] - mass) / sisters.clip(1)
        trust = forms["claimed"].to_numpy() * sisters.clip(0, 5)
        usual = np.bincount(filling, surplus * trust, size) / (
            np.bincount(filling, trust, size) + 5
        )
        table = forms.with_columns(coverage=rate[forms["slot"].to_numpy()]).group_by("family")
        table = table.agg(
            pl.len(),
            pl.col("mass", "claimed", "coverage").sum().round(4).cast(pl.Float32),
            first=pl.col("row").first().cast(pl.Int32),
            second=pl.col("row").slice(1, 1).first().fill_null(ABSENT).cast(pl.Int32),
        )
        uses = pooled(corpus.use[columns.host], slot, rough**2 * frequency, size)
        inflected = np.bincount(columns.host, rough * ~columns.is_root, len(corpus.counts))
        by_slot = np.array([rate, reliability, usual], np.float32).round(4)
        return Families(table.sort("family"), by_slot, uses, inflected.astype(np.float32).round(2))


class _Columns:
    """Matches as arrays, with the rows that their hosts and roots have in the corpus."""

    def __init__(self, matches: Sequence[Match], corpus: Vocabulary) -> None:
        words, hosts, slots, self.families, self.roots, *_ = (
            list(zip(*matches, strict=True)) or [()] * 5
        )
        self.word: Rows = np.array(words, np.intp)
        self.slot: Rows = np.array(slots, np.intp)
        self.host, self.root = rows_of(corpus.rows, hosts), rows_of(corpus.rows, self.roots)
        self.size = np.fromiter(map(len, hosts), np.intp)
        self.is_root = np.fromiter(map(str.__eq__, hosts, self.roots), bool)
