"""What full-depth labels and statements about morphemes teach of the links in other stems.

Each affix or compound member gets a shift of its log odds, fitted to its own links alone. So a
decision moves only the words that share a morpheme with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from morphgold.decompose import paths
from morphgold.decompose.chains import dictionary
from morphgold.decompose.chains.attested import Attested, Piece, Side
from morphgold.decompose.chains.cues import LinkCues
from morphgold.decompose.chains.links import Linker, LinkKind, StemLink, Taught
from morphgold.decompose.chains.network import CueNetwork
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth, Function, Morph, Role, Tier, restored
from morphgold.morphology.depth import stem_span, with_roles
from morphgold.morphology.gold import LEVEL
from morphgold.morphology.morphemes import NO, Facet, Morpheme
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower, lower_pieces

Doubles = NDArray[np.float64]
Stated = Sequence[tuple[str, str, str]]
"""The statements that hold: a morpheme's name, a facet and its value."""

_STATEMENTS = dict.fromkeys(("morpheme", "facet", "value"), pl.String)
_PATTERN = 2  # One example may be an exception.
_INSIDE = 0.25  # Whoever splits a word may not have looked inside its parts.
# The variance of a shift before any label. A few examples show less of a piece that many stems
# have, most of them by chance, so it is halved for one that has the spread `_WIDE`.
_RISE, _FALL = 24.0, 1.0
_WIDE = 0.003
# Nothing moves until the labels contradict the model by so much, in sum of probabilities.
_SURPRISE_TO_RISE, _SURPRISE_TO_FALL = 0.2, 1.2
_AFFIRMED = 4.0
_SHORT = 9.6  # The information of a base that may be there by chance
_SIDES = {Role.PREFIX: (Side.HEAD,), Role.ROOT: tuple(Side)}


class Teaching(NamedTuple):
    labels: pl.DataFrame
    """Entries of full depth that have surfaces, with their tier."""
    statements: pl.DataFrame
    partial: pl.DataFrame
    """Labels of depth `partial`, as `dictionary.placed` gives them."""
    endings: pl.DataFrame
    """`word, segments, canonical, reviewed`: as labels of depth `inflection` read words."""

    @classmethod
    def of(cls, labels: pl.DataFrame, statements: Stated = ()) -> Self:
        full = labels.filter(pl.col("segments").is_not_null(), depth=Depth.FULL.value)
        stated = pl.DataFrame(list(statements), _STATEMENTS, orient="row")
        partial = dictionary.placed(labels.filter(depth=Depth.PARTIAL.value))
        shallow = labels.filter(pl.col("roles").str.starts_with("r"), depth=Depth.INFLECTION.value)
        endings = paths.examples(shallow.drop_nulls("segments"), Depth.INFLECTION)
        endings = endings.select("segments", "canonical", "reviewed", word="given")
        return cls(full.select(*frames.COLUMNS, "tier").sort("word"), stated, partial, endings)

    @classmethod
    def nothing(cls) -> Self:
        return cls.of(frames.to_frame([]).with_columns(tier=pl.lit("")))

    @property
    def named_words(self) -> pl.Series:
        """Those that a statement tells something of."""
        return self.statements.filter(pl.col("facet").is_in([Facet.HAS, Facet.LACKS]))["value"]


class Trial(NamedTuple):
    """Someone's word on whether a stem has a boundary at one place."""

    stem: str
    cut: int
    holds: bool
    weight: float = 1.0
    pieces: tuple[Piece, ...] = ()
    """Those that it is about. Without any, it is about whatever would make the link."""


class Lessons:
    def __init__(
        self, pack: Pack, attested: Attested, network: CueNetwork, teaching: Teaching
    ) -> None:
        self._pack, self._attested, self._network = pack, attested, network
        self._dictionary = dictionary.Dictionary(teaching.partial)
        self.stems: dict[str, tuple[Morph, ...]] = {}
        """Those that a label or a statement analyses."""
        self.denied: set[Piece] = set()
        self._affirmed: dict[Piece, Morph] = {}
        self._seen: dict[Piece, Counter[Morph]] = defaultdict(Counter)
        self._rewrites: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._trials: list[Trial] = []
        labels = teaching.labels.sort(LEVEL, "word")
        weights: dict[str, float] = {}
        for analysis, tier in zip(frames.analyses(labels), labels["tier"], strict=True):
            morphs = self._stem(with_roles(analysis, pack).morphs)
            self.stems[stem := _spelled(morphs)] = morphs
            weights[stem] = paths.LLM_WEIGHT if tier == Tier.LLM_VERIFIED else 1.0
        for stem, weight in weights.items():
            self._read_stem(self.stems[stem], weight)
        for name, facet, value in teaching.statements.iter_rows():
            self._read_statement(Morpheme.parse(name), Facet(facet), value)
        usual = {
            piece: morphs.most_common(1)[0][0]
            for piece, morphs in self._seen.items()
            if morphs.total() >= _PATTERN
        }
        self.taught = Taught(usual | self._affirmed, self._rewrites)
        self.linker = Linker(pack, attested, self._dictionary, self.taught)
        self.cues = LinkCues(pack, attested, self._dictionary, self.linker)
        self._shifts = self._fit(self.linker)

    def loose_linker(self) -> Linker:
        return Linker(self._pack, self._attested, self._dictionary, self.taught, loose=True)

    def partly_known(self, stem: str) -> Sequence[Morph]:
        """The pieces that the pack or a label of depth `partial` gives a stem, if either does."""
        if closed := self._pack.closed_forms.get(stem):
            if len(closed.stem) == 1 or closed.endings:
                return ()
            morphs = map(Morph, closed.stem, closed.stem)
        elif (label := self._dictionary.words.get(stem)) and not label.is_guessed:
            morphs = map(Morph, label.surfaces, label.forms)
        else:
            return ()
        return list(
            map(self._in_a_stem, with_roles(Analysis(stem, tuple(morphs)), self._pack).morphs)
        )

    def _in_a_stem(self, morph: Morph) -> Morph:
        """An affix of a stem is no ending, however it is spelled."""
        is_open = morph.role is not Role.ROOT and morph.function is Function.UNKNOWN
        return (
            morph._replace(function=Function.DERIVATIONAL)
            if is_open and self._pack.endings
            else morph
        )

    def boundaries(self, word: str) -> list[int]:
        """Those that a partial label gives the word."""
        label = self._dictionary.words.get(word)
        return self._dictionary.boundaries(word) if label and not label.is_guessed else []

    def is_taught(self, link: StemLink) -> bool:
        cuts = self._dictionary.cuts
        return any(piece in self.taught.morphs or cuts[piece] >= _PATTERN for piece in link.pieces)

    def inflected(self, form: str) -> tuple[tuple[str, str], list[Morph]] | None:
        """The surface and root of an inflected word's stem, and its endings, as part of a stem."""
        if form in self.stems or (read := self._attested.as_inflected(form)) is None:
            return None
        (surface, *endings), root = read
        return (surface, root), [self._in_a_stem(Morph(e, e, Role.SUFFIX)) for e in endings]

    def _stem(self, morphs: tuple[Morph, ...]) -> tuple[Morph, ...]:
        """Without its inflection, in lower case, and spelled as a word of its own."""
        surfaces = lower_pieces([m.surface or "" for m in morphs])
        morphs = tuple(
            m._replace(surface=surface, canonical=surface if m.form == m.surface else lower(m.form))
            for m, surface in zip(morphs, surfaces, strict=True)
        )
        start, end = stem_span(morphs, self._pack)
        # What is spelled like an ending may be derivation: मानव|ता is a stem, and चल|ता is none.
        while (
            end < len(morphs)
            and morphs[end].function is not Function.INFLECTIONAL
            and (morphs[end].form in self._pack.suffix_set or not self._pack.endings)
            and (restored(morphs[: end + 1]) in self._attested.rows or not self._pack.endings)
        ):
            end += 1
        return _standing_alone([m for m in morphs[start:end] if m.form])

    def _read_stem(self, morphs: tuple[Morph, ...], weight: float) -> None:
        morphs = tuple(m for m in morphs if m.surface)
        last_root = max((i for i, m in enumerate(morphs) if m.role is Role.ROOT), default=0)
        for i, head in enumerate(morphs[:-1]):
            # A suffix is added to all that precedes it, and a prefix to all that follows.
            if i == 0 or morphs[i + 1].role is not Role.PREFIX:
                inner = _standing_alone(morphs[: i + 2])
                self._read_link(inner, i + 1, Side.TAIL, inner[-1], weight)
                self._read_rewrite(inner)
            if i < last_root or (i == 0 and self._may_be_root(morphs[1])):
                self._read_link(morphs[i:], 1, Side.HEAD, head, weight)
        stem = _spelled(morphs)
        cuts = set(accumulate(len(m.surface or "") for m in morphs))
        # A rival of a true boundary is refuted more surely than one inside a part.
        doubt = weight if len(morphs) == 1 else weight * _INSIDE
        self._trials += [Trial(stem, c, False, doubt) for c in range(1, len(stem)) if c not in cuts]

    def _may_be_root(self, morph: Morph) -> bool:
        """Roles are often guessed from lengths, which makes a suffix of the पथ in त्रि|पथ."""
        is_listed = morph.form in self._pack.suffix_set or morph.form in self._pack.endings
        return bool(self._pack.suffixes) and not is_listed and morph.form in self._attested.rows

    def _read_link(
        self, morphs: Sequence[Morph], place: int, side: Side, morph: Morph, weight: float
    ) -> None:
        piece = side, morph.surface or ""
        stem, cut = _spelled(morphs), len(_spelled(morphs[:place]))
        self._seen[piece][self._in_a_stem(morph)] += 1
        self._trials.append(Trial(stem, cut, True, weight, (piece,)))

    def _read_rewrite(self, morphs: Sequence[Morph]) -> None:
        """How a base changes before the last morph, as the label or else the corpus has it."""
        surface, form = _spelled(morphs[:-1]), restored(morphs[:-1])
        stems = self._attested.rows
        if form not in stems and form[:-1] in stems:  # पुस्तका|लय is made of पुस्तक.
            form = form[:-1]
        if form != surface:
            shared = Prefix.similarity(surface, form)
            self._rewrites[morphs[-1].surface or ""].add((surface[shared:], form[shared:]))

    def _read_statement(self, morpheme: Morpheme, facet: Facet, value: str) -> None:
        form, sides = lower(morpheme.form), _SIDES.get(morpheme.role, (Side.TAIL,))
        morph = Morph(form, form, morpheme.role, morpheme.function)
        if facet is Facet.EXISTS and value == NO:
            self.denied.update((side, form) for side in sides)
        elif facet is Facet.EXISTS and morpheme.role is Role.ROOT:
            self.stems[form] = (morph,)
        elif facet is Facet.EXISTS and not self._is_ending(morph):
            self._affirmed[sides[0], form] = morph
        elif facet in (Facet.HAS, Facet.LACKS) and not self._is_ending(morph):
            for side, stem, cut in _places(lower(value), form, sides):
                self._trials.append(Trial(stem, cut, facet is Facet.HAS, 1.0, ((side, form),)))
                if facet is Facet.HAS:
                    self._seen[side, form][morph] += 1

    def _is_ending(self, morph: Morph) -> bool:
        if morph.function is not Function.UNKNOWN:
            return morph.function is Function.INFLECTIONAL and bool(self._pack.endings)
        return morph.form in self._pack.endings - self._pack.suffix_set

    def _fit(self, linker: Linker) -> dict[Piece, float]:
        outcomes: dict[Piece, list[tuple[float, bool, float]]] = defaultdict(list)
        tried = [
            (t, link) for t in dict.fromkeys(self._trials) for link in linker.at(t.stem, t.cut)
        ]
        scores = self._unshifted([(trial.stem, link) for trial, link in tried])
        best = {
            t: (s, link)
            for s, (t, link) in sorted(zip(scores, tried, strict=True), key=itemgetter(0))
        }
        for trial, (score, link) in best.items():
            for piece in trial.pieces or link.pieces:
                outcomes[piece].append((score, trial.holds, trial.weight))
        shifts = dict.fromkeys(self._affirmed, _AFFIRMED)
        for piece, rows in outcomes.items():
            if len(rows) >= _PATTERN:
                uses = self._attested.uses[piece[0]]
                rise = _RISE / (1 + uses.spread[uses.rows.get(piece[1], -1)] / _WIDE)
                before = shifts.get(piece, 0.0)
                odds, holds, weights = np.array(rows).T
                shifts[piece] = before + _shift(odds + before, holds, weights, rise)
        return shifts

    def scores(self, links: Sequence[tuple[str, StemLink]]) -> list[float]:
        """For each stem and link, the log odds of the link against the stem's being a root."""
        scores = self._unshifted(links)
        if self._shifts or self.denied:
            return [s + self._moved(link) for s, (_, link) in zip(scores, links, strict=True)]
        return scores

    def _unshifted(self, links: Sequence[tuple[str, StemLink]]) -> list[float]:
        if not links:
            return []
        scores: list[float] = self._network.scores(self.cues.of(*zip(*links, strict=True))).tolist()
        return scores

    def _moved(self, link: StemLink) -> float:
        if not self.denied.isdisjoint(pieces := link.pieces):
            return -np.inf
        if (shift := sum(self._shifts.get(piece, 0.0) for piece in pieces)) <= 0:
            return shift
        # However real the affix, a short base is there by chance: बे|टी.
        base = link.tail if link.kind is LinkKind.PREFIX else link.head
        shortness = max(0.0, _SHORT - self._attested.spelling.information(base.surface or "")) / 4
        return shift * max(0.0, 1 - shortness * (link.kind is not LinkKind.COMPOUND))


def _shift(scores: Doubles, holds: Doubles, weights: Doubles, rise: float) -> float:
    """The likeliest shift of the log odds `scores`, under an elastic-net prior."""
    from scipy.optimize import brentq
    from scipy.special import expit

    def surprise(shift: float) -> float:
        return float(weights @ (holds - expit(scores + shift)))

    reach = _RISE * weights.sum()
    if surprise(0) > _SURPRISE_TO_RISE:
        return float(brentq(lambda x: surprise(x) - _SURPRISE_TO_RISE - x / rise, 0, reach))
    if surprise(0) < -_SURPRISE_TO_FALL:
        return float(brentq(lambda x: surprise(x) + _SURPRISE_TO_FALL - x / _FALL, -reach, 0))
    return 0.0


def _spelled(morphs: Sequence[Morph]) -> str:
    return "".join(m.surface or "" for m in morphs)


def _standing_alone(morphs: Sequence[Morph]) -> tuple[Morph, ...]:
    """A last morph is spelled in full once nothing follows it. One that begins in sandhi stays."""
    *inner, last = morphs
    surface = last.surface or ""
    if inner and surface[:1] != last.form[:1]:
        return tuple(morphs)
    return (*inner, last._replace(surface=last.form))


def _places(word: str, form: str, sides: Sequence[Side]) -> Iterator[tuple[Side, str, int]]:
    """Where a morpheme joins the rest of a word: its side, the stem that it makes, and the cut."""
    if Side.TAIL in sides and (start := word.rfind(form)) > 0:
        yield Side.TAIL, word[: start + len(form)], start
    elif Side.HEAD in sides and (start := word.find(form, 0, -1)) >= 0:
        yield Side.HEAD, word[start:], len(form)
