"""The default model: ranked analyses for any word."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from morphgold import progress
from morphgold.decompose.archive import read_archive, write_archive
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Function, Morph, Role
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import lower

PREDICTIONS = frames.SCHEMA | {
    "rank": pl.Int64,
    "confidence": pl.Float64,
    "ending_confidence": pl.Float64,
}


class Segmenter:
    def __init__(self, prior: Unsupervised) -> None:
        self.prior = prior

    @classmethod
    def train(cls, pack: Pack, counts: pl.DataFrame, labels: pl.DataFrame) -> "Segmenter":
        return cls(Unsupervised(pack, counts))

    def save(self, path: Path) -> None:
        write_archive(
            path, {"pack": self.prior.given_pack.model_dump(), "counts": self.prior.cased}
        )

    @classmethod
    def load(cls, path: Path) -> "Segmenter":
        parts = read_archive(path)
        return cls(Unsupervised(Pack.model_validate(parts["pack"]), parts["counts"]))

    def predict(self, words: Sequence[str]) -> pl.DataFrame:
        rows = []
        for word in progress.track(words, "Proposing analyses"):
            seen = set()
            for reading in self.prior.paradigms.readings(lower(word)):
                if reading.segments in seen or len(seen) == 3:
                    continue
                if seen and reading.probability < 0.02:
                    break
                stem, *endings = reading.segments
                inner, sure = self.prior.splitter.split(reading.root)
                head = "".join(m.surface or "" for m in inner[:-1])
                if sure > 0.5 and stem.startswith(head) and stem != head:
                    morphs = [*inner[:-1], inner[-1]._replace(surface=stem[len(head) :])]
                else:
                    morphs, sure = [Morph(stem, reading.root, Role.ROOT)], 1 - min(sure, 0.5)
                morphs += (Morph(e, e, Role.SUFFIX, Function.INFLECTIONAL) for e in endings)
                analysis = Analysis(lower(word), tuple(morphs), lemma=reading.root).respelled(word)
                p = reading.probability
                rows.append((*frames.to_row(analysis), len(seen), p * sure, p))
                seen.add(reading.segments)
        return pl.DataFrame(rows, schema=PREDICTIONS, orient="row")
