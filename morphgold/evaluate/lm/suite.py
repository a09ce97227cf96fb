"""The evaluations of a language model by name."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from morphgold import checkpoints
from morphgold.errors import MorphgoldError, unknown
from morphgold.evaluate.lm import arxiv, data, glue, texts
from morphgold.evaluate.lm.scoring import LanguageModel
from morphgold.evaluate.statistics import Score
from morphgold.files import digest
from morphgold.tokenizers.flota import Flota, unwrapped
from morphgold.tokenizers.kinds import load_tokenizer

log = logging.getLogger(__name__)

_MTEB = (
    "classification",
    "clustering",
    "pair_classification",
    "reranking",
    "retrieval",
    "sts",
    "summarization",
)
GROUPS = {
    "perplexity": list(texts.SETS),
    "glue": list(glue.TASKS),
    "mteb": [f"mteb:{kind}" for kind in _MTEB],
    "arxiv": list(arxiv.SETS),
    "arxiv_s": list(arxiv.SETS)[:3],
    "arxiv_l": list(arxiv.SETS)[3:],
}


def expanded(tasks: Sequence[str], *, local: bool) -> list[str]:
    """By default, the perplexities and LAMBADA, as far as they can be had."""
    usual = [name for name, text_set in texts.SETS.items() if local or text_set.stream]
    names = [name.strip() for task in tasks for name in task.split(",")] or usual
    names = [
        meant
        for name in names
        for meant in (("perplexity", "glue", "mteb", "arxiv") if name == "all" else [name])
    ]
    choices = [*GROUPS, *(name for group in GROUPS.values() for name in group)]
    for name in names:
        if name not in choices and not name.startswith("mteb:"):
            raise unknown("task", name, dict.fromkeys(["all", *choices]))
    return list(dict.fromkeys(task for name in names for task in GROUPS.get(name, [name])))


@dataclass
class Suite:
    name: str | Path
    folder: Path | None
    limit: int | None
    stride: int | None
    epochs: int
    learning_rate: float

    @cached_property
    def _model(self) -> LanguageModel:
        if unwrapped(self.name)[1]:
            raise MorphgoldError("FLOTA loses letters, so only the arxiv tasks take flota:")
        return LanguageModel.load(self.name)

    def on_text(self, name: str, documents: list[str]) -> tuple[list[Score], str]:
        documents, tokenizer = data.sample(documents, self.limit), self._model.tokenizer
        if self.limit and len(documents) == 1:
            documents = ["".join(documents[0].splitlines(keepends=True)[: self.limit])]
        openings = (document[:20_000] for document in documents[:100])
        if any(tokenizer.decode(tokenizer.encode(text)) != text for text in openings):
            log.warning("%s: the tokenizer loses text, which makes bits per byte too low", name)
        scores = list(texts.likelihood(self._model, name, documents, self.stride))
        stride = min(self.stride or self._model.context, self._model.context)
        return (
            scores,
            f"data:{digest(documents)[:12]}|context:{self._model.context}|stride:{stride}",
        )

    def run(self, task: str) -> tuple[list[Score], str]:
        """The scores, and how they were made."""
        if task in texts.SETS:
            documents = texts.documents(task, self.folder)
            scores, how = self.on_text(task, documents)
            if task == "lambada":
                scores += texts.last_words(self._model, data.sample(documents, self.limit))
            return scores, how
        if task in glue.TASKS:
            rows = data.sample(glue.examples(task, self.folder), self.limit)
            how = f"data:{digest(rows)[:12]}|templates:{digest(glue.TASKS[task].templates)[:8]}"
            return list(glue.zero_shot(self._model, task, rows)), how
        if task in arxiv.SETS:
            return list(self._fine_tuned(task)), f"epochs:{self.epochs}|rate:{self.learning_rate}"
        from morphgold.evaluate.lm import embeddings

        scores = list(
            embeddings.scores(self._model, task.removeprefix("mteb:"), self.folder, self.limit)
        )
        return (
            scores,
            f"mteb:{version('mteb')}|data:{'local' if self.folder else 'hub'}",
        )

    def _fine_tuned(self, task: str) -> Iterator[Score]:
        if self.folder is None:
            raise MorphgoldError(
                "the arxiv sets are not on the Hub; name a folder that has them with --data"
            )
        name, k = unwrapped(self.name)
        tokenizer = load_tokenizer(checkpoints.model_folder(name))
        return arxiv.fine_tune(
            name,
            Flota(tokenizer, k) if k else tokenizer,
            task,
            self.folder,
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            limit=self.limit,
        )
