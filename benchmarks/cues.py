"""Fits the weights of the cues for endings and links, which ship with morphgold.

    python benchmarks/cues.py DATA [--cache FOLDER]

DATA has text/LANG_*, gold/LANG.train.tsv and derivation/LANG.train.tsv. The examples are the words
of benchmarks/labels/, which are model-labelled, and for endings a sample of the training gold too.
Each is seen with several kinds of corpus, so that one set of weights suits them all.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import wordfreq
from scipy.optimize import minimize

from morphgold import Workspace
from morphgold.db.store import Store
from morphgold.decompose.chains import network
from morphgold.decompose.chains.contexts import MOST_SENTENCES
from morphgold.decompose.chains.lessons import Teaching
from morphgold.decompose.chains.links import LinkKind, StemLink
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.ingest.lexicon import read_lexicon
from morphgold.ingest.lexicons.entries import Context
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Role
from morphgold.morphology.pack import Pack, shipped_pack

LANGUAGES = ("hi", "mr", "gu", "en")
GOLD_WORDS, GOLD_WEIGHT = 4000, 0.4
NETWORKS, UNITS, DECAY = 2, 14, 1.5
# To leave an optional boundary out is so many times as right as to make it: re~member is opaque.
# But whoever brings a dictionary wants such boundaries.
UNCUT, UNCUT_BESIDE_DICTIONARY = 2.0, 0.6


class Label(NamedTuple):
    word: str
    required: frozenset[int]
    allowed: frozenset[int]
    root: str | None = None
    weight: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Label":
        marks = [
            (at - n, mark)
            for n, (at, mark) in enumerate(m for m in enumerate(text) if m[1] in "|~")
        ]
        word = text.replace("|", "").replace("~", "").lower()
        return cls(word, frozenset(at for at, m in marks if m == "|"), frozenset(dict(marks)))

    def inside(self, form: str, start: int, end: int) -> "Label":
        """Of the morph that is spelled from `start` to `end`."""
        cuts = (frozenset(c - start for c in cuts if start < c < end) for cuts in self[1:3])
        return Label(form, *cuts, weight=self.weight)


class Examples(NamedTuple):
    """Candidates, in groups that compete. `right` is how right each is, from 0 to 1."""

    cues: dict[str, np.ndarray]
    group: np.ndarray
    right: np.ndarray
    none_right: np.ndarray
    """For each group: how right it is to take no candidate. None of them, if that is no choice."""
    weight: np.ndarray


def cuts_of(segments: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, segments[:-1])))


def prominence(prior: Unsupervised, word: str) -> float:
    """An error in a common word is seen more often."""
    return min(3.0, max(1.0, (prior.counts.get(word, 0) / prior.table["count"][2000]) ** 0.5))


def corpora(data: Path, lang: str, cache: Path) -> Iterator[tuple[Unsupervised, float]]:
    """All the text, its commonest words alone, those as a bare list, and a little of it."""
    if not (cache / lang).exists():
        with Workspace.init(cache / lang, database_url="") as workspace:
            workspace.ingest_corpus(sorted(data.glob(f"text/{lang}_*")), lang=lang, name="text")
    with Workspace(cache / lang) as workspace:
        store: Store = workspace._project.store
        counts = store.corpora.word_counts(lang)
        sentences = store.corpora.sentences(lang, MOST_SENTENCES)
    pack, common = shipped_pack(lang), counts.head(25_000)
    drawn = np.random.default_rng(0).binomial(counts["count"], 30_000 / counts["count"].sum())
    little = counts.with_columns(count=drawn).filter(pl.col("count") > 0)
    yield Unsupervised(pack, counts, sentences), 1.0
    yield Unsupervised(pack, common), 0.15
    # In the counts of a far larger corpus, even a typo has been seen often.
    if lang in wordfreq.available_languages():
        listed = read_wordfreq(lang).head(60_000)
        yield Unsupervised(pack, listed.filter(pl.Series(map(pack.writes, listed["word"])))), 0.5
    yield Unsupervised(pack, common.with_columns(count=1)), 0.15
    yield Unsupervised(pack, little), 0.15
    # And with a pack that lists no affixes, so that they have to be found.
    grammar = pack.model_dump(include={"script", "clitics", "sets", "paradigms", "alternations"})
    yield Unsupervised(Pack.model_validate(grammar), common), 0.15


def gold_labels(data: Path, lang: str) -> list[Label]:
    if lang == "en":  # Its gold does not say which morphs are endings.
        return []
    context = Context(shipped_pack(lang), Depth.INFLECTION)
    claims = read_lexicon([data / f"gold/{lang}.train.tsv"], context).claims.drop_nulls("segments")
    return [
        Label(a.word, cuts := frozenset(a.boundaries), cuts, (*a.roots, None)[0], GOLD_WEIGHT)
        for a in frames.analyses(claims.sort("word").sample(GOLD_WORDS, seed=0))
    ]


def fits(
    prior: Unsupervised, label: Label, readings: list[tuple[tuple[str, ...], str]]
) -> list[float]:
    """How right each reading of a word is. Its stem may hold more."""
    cuts = [cuts_of(segments) for segments, _ in readings]
    if label.weight == GOLD_WEIGHT:
        right = [set(c) == label.required for c in cuts]
        rooted = [r and root == label.root for r, (_, root) in zip(right, readings, strict=True)]
        return list(map(float, rooted if any(rooted) else right))
    true = [
        label.allowed.issuperset(c) and all(r < c[0] or r in c for r in label.required if c)
        for c in cuts
    ]
    # What is spelled like a derivational suffix may be left to the stem.
    pack = prior.given_pack
    ending = {
        c[0]
        for c, is_true in zip(cuts, true, strict=True)
        if is_true and c and not label.required.isdisjoint(c)
    }
    needed = {c for c in ending if label.word[c:] not in pack.suffix_set | pack.rare_suffix_set}
    return [float(t and (bool(c) or not needed)) for c, t in zip(cuts, true, strict=True)]


def ending_examples(prior: Unsupervised, labels: list[Label], weight: float) -> Examples:
    words = [label.word for label in labels]
    matches = prior.endings.paradigms.matches(words)
    readings = [[] for _ in words]
    for match in matches:
        readings[match.word].append((match.segments, match.root))
    right = [
        r for label, read in zip(labels, readings, strict=True) for r in fits(prior, label, read)
    ]
    weights = weight * np.array([label.weight * prominence(prior, label.word) for label in labels])
    group = np.array([match.word for match in matches])
    cues = prior.endings.cues(words, matches)
    return Examples(cues, group, np.array(right), np.full(len(words), np.nan), weights)


def holds(link: StemLink, label: Label) -> bool:
    """Its boundary is allowed, and its affix hides none that is required."""
    cut = len(link.head.surface)
    hidden = {LinkKind.PREFIX: range(cut), LinkKind.SUFFIX: range(cut + 1, len(label.word))}
    return cut in label.allowed and label.required.isdisjoint(hidden.get(link.kind, ()))


def link_examples(
    prior: Unsupervised, labels: list[Label], teaching: Teaching, weight: float
) -> Examples:
    """The stem of each word, and then the parts of each link that is right."""
    lessons = prior.lessons(teaching)
    linker, stems = lessons.linker, []
    for label, read in zip(labels, prior.readings([label.word for label in labels]), strict=True):
        right = fits(prior, label, [reading[:2] for reading in read])
        if best := next((r for r, fit in zip(read, right, strict=True) if fit), None):
            stems.append(label.inside(best.root, 0, len(best.segments[0])))
    uncut = UNCUT if teaching.partial.is_empty() else UNCUT_BESIDE_DICTIONARY
    pairs, group, right, none_right, weights = [], [], [], [], []
    for label in stems:  # The list grows.
        if lessons.partly_known(label.word) or not (links := linker.links(label.word)):
            continue
        true = [holds(link, label) for link in links]
        for link in (link for link, is_true in zip(links, true, strict=True) if is_true):
            cut, share = len(link.head.surface), label._replace(weight=label.weight / sum(true))
            for part, span in ((link.head, (0, cut)), (link.tail, (cut, len(label.word)))):
                is_aligned = span[0] == 0 or len(part.form) == len(part.surface)
                if part.role is Role.ROOT and is_aligned and len(part.form) < len(label.word):
                    stems += (
                        [] if lessons.inflected(part.form) else [share.inside(part.form, *span)]
                    )
        pairs += [(label.word, link) for link in links]
        group += [len(weights)] * len(links)
        right += true
        # Where no link is right, it is still better to take none.
        none_right.append(1.0 if not any(true) else 0.0 if label.required else uncut)
        weights.append(weight * label.weight * prominence(prior, label.word))
    cues = lessons.cues.of(*zip(*pairs, strict=True))
    return Examples(cues, *map(np.array, (group, right, none_right, weights)))


def fit(sets: Sequence[Examples], steps: int = 250) -> dict:
    """Maximises the probability of whatever is right in each group."""
    names = list(sets[0].cues)
    cues = np.vstack([network.matrix(examples.cues, names) for examples in sets])
    starts = np.cumsum([0, *(len(examples.weight) for examples in sets)])
    group = np.concatenate([s.group + start for s, start in zip(sets, starts, strict=False)])
    right, none_right, weight = (np.concatenate([s[i] for s in sets]) for i in (2, 3, 4))
    may_stop, none_right = np.isfinite(none_right), np.nan_to_num(none_right)
    hits, size = np.bincount(group, right) + none_right, np.bincount(group) + may_stop
    weight = weight * (hits > 0) * (hits != size)
    kept = weight[group] > 0
    cues, group, right = cues[kept], group[kept], right[kept]
    mean, spread = cues.mean(axis=0), cues.std(axis=0).clip(0.25)
    mean[constant := names.index("constant")], spread[constant] = 0, 1
    cues = ((cues - mean) / spread).astype(np.float32)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        inputs, output = flat[UNITS:].reshape(-1, UNITS).astype(np.float32), flat[:UNITS]
        hidden = cues @ inputs
        np.tanh(hidden[:, 1:], out=hidden[:, 1:])
        odds = np.exp((hidden @ output.astype(np.float32)).clip(-30, 30).astype(float))
        total = np.bincount(group, odds, len(weight)) + may_stop + 1e-30
        wanted = np.bincount(group, odds * right, len(weight)) + none_right + 1e-30
        slope = (weight[group] * odds * (1 / total[group] - right / wanted[group])).astype(
            np.float32
        )
        back = 1 - hidden**2
        back[:, 0] = 1
        back *= slope[:, None]
        gradient = np.concatenate((slope @ hidden, (cues.T @ back * output).ravel()))
        penalty = DECAY * np.where(np.arange(len(flat)) < UNITS, 0.3, 4)
        return weight @ np.log(total / wanted) + penalty @ flat**2, gradient + 2 * penalty * flat

    fitted = []
    for seed in range(NETWORKS):
        start = np.random.default_rng(seed).normal(0, 0.1, UNITS * (len(names) + 1))
        start[:UNITS] *= 5
        flat = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x
        fitted.append((flat[UNITS:].reshape(-1, UNITS), flat[:UNITS] / NETWORKS))
    # Their mean is one wider network.
    linear = sum(inputs[:, :1] * output[0] for inputs, output in fitted)
    inputs = np.hstack([linear, *(inputs[:, 1:] for inputs, _ in fitted)]) / spread[:, None]
    output = np.concatenate([[1], *(output[1:] for _, output in fitted)])
    inputs[constant] -= mean @ inputs
    by_name = dict(zip(names, inputs.round(3).tolist(), strict=True))
    return {"inputs": by_name, "output": output.round(3).tolist()}


def dictionary(data: Path, lang: str) -> Iterator[Teaching]:
    yield Teaching.nothing()
    if (path := data / f"derivation/{lang}.train.tsv").exists():
        claims = read_lexicon([path], Context(shipped_pack(lang), Depth.PARTIAL)).claims
        yield Teaching.of(claims.with_columns(tier=pl.lit("imported")))


def written(weights: dict) -> str:
    """JSON with a line for each cue."""
    text = json.dumps(weights)
    return text.replace('], "', '],\n"').replace('{"', '{\n"').replace('}, "', '},\n"') + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="Keeps the counted corpora.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases = []
        for lang in LANGUAGES:
            lines = (Path(__file__).parent / f"labels/{lang}.txt").read_text(encoding="utf-8")
            labels, gold = list(map(Label.parse, lines.split())), gold_labels(arguments.data, lang)
            teachings = list(dictionary(arguments.data, lang))
            for prior, weight in corpora(arguments.data, lang, arguments.cache or Path(scratch)):
                share = min(1.0, 2 * weight)
                some = [
                    random.Random(weight).sample(x, int(share * len(x))) for x in (labels, gold)
                ]
                cases.append((prior, *some, teachings, weight / share))
    endings = [ending_examples(prior, labels + gold, w) for prior, labels, gold, _, w in cases]
    weights = {"endings": fit(endings)}
    links = []
    for prior, labels, _, teachings, weight in cases:
        prior.weights = {**prior.weights, **weights}
        links += [link_examples(prior, labels, t, weight / len(teachings)) for t in teachings]
    network.SHIPPED.write_text(written(weights | {"links": fit(links)}), encoding="utf-8")


if __name__ == "__main__":
    main()
