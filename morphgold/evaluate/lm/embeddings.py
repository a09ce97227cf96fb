"""MTEB's seven monolingual task types on mean-pooled states, through the `mteb` package."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from morphgold.errors import InputError, MorphgoldError, needs_extra
from morphgold.evaluate.lm import data, glue
from morphgold.evaluate.lm.scoring import LanguageModel
from morphgold.evaluate.statistics import Score

with needs_extra("benchmarks"):
    import mteb
    from datasets import Dataset, DatasetDict
    from mteb import abstasks
    from mteb.abstasks.text.summarization import AbsTaskSummarization
    from mteb.models.abs_encoder import AbsEncoder


class _Encoder(AbsEncoder):  # type: ignore[misc]
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.mteb_model_meta = mteb.models.ModelMeta.create_empty(
            {"name": "morphgold/pooled", "revision": "0", "modalities": ["text"]}
        )

    def encode(self, inputs: Any, **_about: Any) -> Any:
        return self._model.embed([text for batch in inputs for text in batch["text"]])


def _table(rows: list[Any], *columns: str) -> Any:
    return Dataset.from_list([dict(zip(columns, row, strict=True)) for row in rows])


def _classification(folder: Path, limit: int | None) -> Any:
    rows = {
        s: data.records(data.find(folder, f"classification*/{s}.*"), "text", "label|category")
        for s in ("train", "test")
    }
    rows["test"] = data.sample(rows["test"], limit)
    return DatasetDict(
        {split: _table(labelled, "text", "label") for split, labelled in rows.items()}
    )


def _clustering(folder: Path, limit: int | None) -> Any:
    rows = data.sample(data.records(data.find(folder, "clustering*/*"), "text", "label"), limit)
    return DatasetDict(test=_table(rows, "sentences", "labels"))


def _pairs(folder: Path, limit: int | None) -> Any:
    rows = [(*texts, label) for texts, label in data.sample(glue.examples("mrpc", folder), limit)]
    return DatasetDict(test=_table(rows, "sentence1", "sentence2", "labels"))


def _similarity(folder: Path, limit: int | None) -> Any:
    columns = ("sentence1", "sentence2", "score")
    rows = data.sample(
        data.records(data.find(folder, "sts*/*test*"), *columns, header=columns), limit
    )
    return DatasetDict(test=_table([(a, b, float(score)) for a, b, score in rows], *columns))


def _summaries(folder: Path, limit: int | None) -> Any:
    articles = data.records(data.find(folder, "summarization*/*"), "src", "ref_summs", "sys_summs")
    rows = [
        (
            text,
            human,
            [s["sys_summ"] for s in by_system.values()],
            [s["scores"]["relevance"] for s in by_system.values()],
        )
        for text, human, by_system in data.sample(articles, limit and max(2, limit // 25))
    ]
    return DatasetDict(
        test=_table(rows, "text", "human_summaries", "machine_summaries", "relevance")
    )


def _search(judged: list[tuple[str, str, int]], limit: int | None, *, rerank: bool) -> Any:
    """From `(query, document, relevance)`."""
    queries = data.sample(list(dict.fromkeys(query for query, _, good in judged if good)), limit)
    ids = {query: f"q{n}" for n, query in enumerate(queries)}
    documents: dict[str, str] = {}
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    for query, document, good in (row for row in judged if row[0] in ids):
        relevant[ids[query]][documents.setdefault(document, f"d{len(documents)}")] = good
    split = {
        "queries": _table(list(ids.items()), "text", "id"),
        "corpus": _table(list(documents.items()), "text", "id"),
        "relevant_docs": dict(relevant),
        "top_ranked": {query: list(marks) for query, marks in relevant.items()} if rerank else None,
    }
    return {"default": {"test": split}}


def _reranking(folder: Path, limit: int | None) -> Any:
    paths = [data.find(folder, f"reranking*/{name}") for name in ("a.toks", "b.toks", "sim.txt")]
    queries, documents, marks = (data.read_text(path).split("\n")[:-1] for path in paths)
    return _search(list(zip(queries, documents, map(int, marks), strict=True)), limit, rerank=True)


def _retrieval(folder: Path, limit: int | None) -> Any:
    articles = data.records(data.find(folder, "retrieval*/*.json*"), "paragraphs")
    judged = [
        (qa["question"], paragraph["context"], 1)
        for (paragraphs,) in articles
        for paragraph in paragraphs
        for qa in paragraph["qas"]
    ]
    return _search(judged, limit, rerank=False)


class TaskType(NamedTuple):
    on_the_hub: str
    """A small task of MTEB's own."""
    base_class: Any
    mteb_name: str
    metric: str
    read: Callable[[Path, int | None], Any]
    settings: dict[str, Any] = {}  # noqa: RUF012


_SCALE = {"min_score": 0, "max_score": 5}
TASK_TYPES = {
    "classification": TaskType(
        "Banking77Classification",
        abstasks.AbsTaskClassification,
        "Classification",
        "accuracy",
        _classification,
    ),
    "clustering": TaskType(
        "TwentyNewsgroupsClustering.v2",
        abstasks.AbsTaskClustering,
        "Clustering",
        "v_measure",
        _clustering,
        {"max_fraction_of_documents_to_embed": None},
    ),
    "pair_classification": TaskType(
        "TwitterSemEval2015",
        abstasks.AbsTaskPairClassification,
        "PairClassification",
        "max_ap",
        _pairs,
    ),
    "reranking": TaskType(
        "AskUbuntuDupQuestions", abstasks.AbsTaskRetrieval, "Reranking", "map_at_1000", _reranking
    ),
    "retrieval": TaskType(
        "ArguAna", abstasks.AbsTaskRetrieval, "Retrieval", "ndcg_at_10", _retrieval
    ),
    "sts": TaskType(
        "STSBenchmark", abstasks.AbsTaskSTS, "STS", "cosine_spearman", _similarity, _SCALE
    ),
    "summarization": TaskType(
        "SummEvalSummarization.v2",
        AbsTaskSummarization,
        "Summarization",
        "cosine_spearman",
        _summaries,
        _SCALE,
    ),
}


def _local(name: str, folder: Path, limit: int | None) -> Any:
    task_type = TASK_TYPES[name]
    metadata = mteb.TaskMetadata(
        name=name,
        description="Local files",
        dataset={"path": "local", "revision": "0"},
        type=task_type.mteb_name,
        category="t2t",
        eval_langs=["eng-Latn"],
        main_score=task_type.metric,
    )
    attributes = {"metadata": metadata, **task_type.settings}
    task = type("LocalTask", (task_type.base_class,), attributes)()
    try:
        task.dataset, task.data_loaded = task_type.read(folder, limit), True
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            folder, None, f"its {name} files are not laid out as expected ({error!r})"
        ) from error
    return task


def scores(
    model: LanguageModel, name: str, folder: Path | None, limit: int | None
) -> Iterator[Score]:
    """`name` is a task type, or any task that MTEB knows."""
    try:
        if name in TASK_TYPES and folder is not None:
            task = _local(name, folder, limit)
        else:
            task = mteb.get_task(TASK_TYPES[name].on_the_hub if name in TASK_TYPES else name)
        with warnings.catch_warnings():
            # MTEB's classifier stops after 100 iterations by design.
            warnings.filterwarnings("ignore", "lbfgs failed to converge")
            by_subset = task.evaluate(
                _Encoder(model), task.metadata.eval_splits[-1], encode_kwargs={"batch_size": 64}
            )
    except (KeyError, OSError) as error:
        raise MorphgoldError(f"MTEB cannot run {name}: {str(error)[:300]}") from error
    values = [subset["main_score"] for subset in by_subset.values()]
    yield Score(
        f"mteb_{task.metadata.name}_{task.metadata.main_score}", float(sum(values) / len(values))
    )
