import json
import math
import random

import pytest
import torch

from morphgold import MorphgoldError
from morphgold.evaluate.lm import arxiv, data, glue
from morphgold.evaluate.lm.scoring import LanguageModel
from tests import samples
from tests.evaluate.models.conftest import TINY, WORDS, lines, sentences
from tests.hub import COMMIT, Repository, dataset

RNG = random.Random(0)
SENTENCES = sentences(60, 1)
# The model cannot know the last word of the second half.
PASSAGES = [*SENTENCES[:10], *(f"{sentence} {RNG.choice(WORDS)}q" for sentence in SENTENCES[10:20])]


@pytest.fixture(scope="module")
def model(made):
    return LanguageModel.load(made.lm)


def jsonl(records):
    return lines(map(json.dumps, records))


def values(scores):
    return dict(scores.select("metric", "value").iter_rows())


@pytest.mark.parametrize("stride", [None, 16])
def test_every_token_is_judged_once(model, stride):
    text = lines(SENTENCES[:15])
    windows, ids = model.windows([text, ""], stride), model.tokenizer.encode(text)
    assert sum(w.tokens for w in windows) == len(ids) > 2 * model.context
    assert sum(w.size for w in windows) == pytest.approx(len(text))
    first = torch.tensor([[model.start, *ids[: model.context]]])
    logits = model.model(first[:, :-1]).logits[0]
    assert windows[0].nats == pytest.approx(
        torch.nn.functional.cross_entropy(logits, first[0, 1:], reduction="sum").item(), rel=1e-4
    )


def test_lm_evaluation_harness_runs_a_checkpoint_and_agrees(model, made):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    harness = HFLM(str(made.lm), trust_remote_code=True, device="cpu")
    pairs = [(before, f" {word}") for before, _, word in (p.rpartition(" ") for p in PASSAGES)]
    theirs = harness.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs])
    ours = model.continuations(pairs)
    assert [all(judged.greedy) for judged in ours] == [greedy for _, greedy in theirs]
    assert [sum(judged.log_probabilities) for judged in ours] == pytest.approx(
        [p for p, _ in theirs], abs=1e-3
    )
    text = lines(SENTENCES)
    (rolling,) = harness.loglikelihood_rolling([Instance("loglikelihood_rolling", {}, (text,), 0)])
    assert -sum(window.nats for window in model.windows([text])) == pytest.approx(rolling, rel=1e-4)


def test_perplexity_and_lambada_from_files_and_from_the_hub(
    workspace, made, tmp_path, hub, cli, model
):
    records = jsonl({"text": passage} for passage in PASSAGES)
    samples.write(tmp_path, "data/lm/lambada_test.jsonl", records)
    samples.write(tmp_path, "data/PTB.test.txt", text := lines(SENTENCES))
    _, printed, _ = cli(
        "evaluate", "lm", made.lm, "--task", "ptb,lambada", "--data", tmp_path / "data", "--json"
    )
    scores = {row["metric"]: row["value"] for row in json.loads(printed)}
    tokens = len(model.tokenizer.encode(text))
    assert scores["ptb_bits_per_byte"] == pytest.approx(
        math.log2(scores["ptb_perplexity"]) * tokens / len(text)
    )
    assert 0.4 <= scores["lambada_word_accuracy"] <= 0.5 <= scores["lambada_share_fragmented"]
    assert len(workspace._project.store.scores.latest()) == len(scores)

    hub.repositories["/datasets/EleutherAI/lambada_openai"] = dataset(
        "default", "test", "t.jsonl", records.encode()
    )
    hub.repositories["/lab/lm"] = Repository(
        {COMMIT: {p.name: p.read_bytes() for p in made.lm.glob("*.*")}}
    )
    streamed = values(workspace.models.evaluate_lm("lab/lm", tasks="lambada"))
    assert streamed == {metric: value for metric, value in scores.items() if "lambada" in metric}
    with pytest.raises(MorphgoldError, match=r"has no file like wiki"):
        workspace.models.evaluate_lm(made.lm, tasks="wikitext", data=tmp_path / "data")


def test_zero_shot_takes_the_likeliest_label(model, monkeypatch):
    rows = [
        ([f"\n{' '.join(WORDS[end - 3 : end])}"], label) for end, label in ((4, 0), (8, 1), (8, 1))
    ]
    monkeypatch.setitem(
        glue.TASKS,
        "toy",
        glue.GlueTask("", (), {"{0}": f"{WORDS[4]} {WORDS[8]}", "\n{0}": f"{WORDS[8]} {WORDS[4]}"}),
    )
    scores = {score.metric: score.value for score in glue.zero_shot(model, "toy", rows)}
    assert scores == pytest.approx(
        {"toy_template_1": 1, "toy_template_2": 0, "toy_accuracy": 0.5, "toy_majority": 2 / 3}
    )


@pytest.mark.parametrize(
    ("task", "name", "content", "example"),
    [
        ("cola", "CoLA/dev.tsv", 'gj04\t1\t\t"Who left\n', (['"Who left'], 1)),
        (
            "mrpc",
            "MRPC/dev.tsv",
            "\ufeffQuality\t#1 String\t#2 String\r\n0\ta\tb\r\n",
            (["a", "b"], 0),
        ),
        (
            "rte",
            "RTE/dev.tsv",
            "sentence1\tsentence2\tlabel\na\tb\tnot_entailment\n",
            (["a", "b"], 1),
        ),
        (
            "mnli",
            "MNLI/s.json",
            '{"0": {"text_a": "a", "text_b": "b", "label": "neutral"}}',
            (["a", "b"], 1),
        ),
    ],
)
def test_glue_files(tmp_path, task, name, content, example):
    samples.write(tmp_path, name, content)
    assert glue.examples(task, tmp_path) == [example]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"a, b", 17\n  \nc,3\n,\n'),
        ("a.csv", "\nText;Label\r\na, b;17\r\nc;3\r\n"),
        ("a.csv", "label\ttext\n17\ta, b\n3\tc\n"),
        ("a.tsv", '"text"\t"label"\n"a, b"\t"17"\n"c"\t"3"\n'),
    ],
)
def test_a_set_that_went_through_a_spreadsheet(tmp_path, name, content):
    rows = data.records(samples.write(tmp_path, name, content), "text", "label")
    assert rows == [("a, b", "17"), ("c", "3")]


def test_an_empty_label_is_no_class(tmp_path):
    with pytest.raises(MorphgoldError, match=r"a\.csv:3: has no label"):
        data.records(samples.write(tmp_path, "a.csv", "text,label\na,1\nb,\n"), "text", "label")


def test_a_short_row_is_named(tmp_path):
    samples.write(tmp_path, "SST-2/dev.tsv", "sentence\tlabel\nfine\t1\nshort\n")
    with pytest.raises(MorphgoldError, match=r"dev\.tsv:3: has no gold_label or label"):
        glue.examples("sst2", tmp_path)


def test_an_embedding_is_the_mean_of_the_last_states(model):
    texts = [SENTENCES[0], "", WORDS[0], SENTENCES[0]]
    ids = torch.tensor([model.tokenizer.encode(WORDS[0])])
    states = model.model(ids, output_hidden_states=True).hidden_states[-1][0]
    assert model.embed(texts).shape == (4, 64)
    assert model.embed(texts)[2] == pytest.approx(states.mean(0).tolist(), abs=1e-5)


def test_the_seven_kinds_of_mteb_task(workspace, made, tmp_path, monkeypatch):
    def bag_of_words(self, texts):
        """It solves these tasks, so a score below 1 is a fault in reading or passing them on."""
        return torch.tensor(
            [[float(word in text.split()) for word in WORDS] for text in texts]
        ).numpy()

    monkeypatch.setattr(LanguageModel, "embed", bag_of_words)
    a, b = (" ".join(WORDS[n : n + 5]) for n in (0, 20))
    topics = [
        (f"{text} {word}", label) for word in WORDS[:12] for label, text in (("a", a), ("b", b))
    ]
    table = "text,category\n" + lines(",".join(row) for row in topics)
    summaries = {
        n: {"sys_summ": text, "scores": {"relevance": mark}}
        for n, (text, mark) in enumerate([(a, 5), (b, 1)])
    }
    files = {
        "classification/train.csv": table,
        "classification/test.csv": table,
        "clustering/texts.jsonl": jsonl({"text": text, "label": label} for text, label in topics),
        "MRPC/dev.tsv": f"sentence1\tsentence2\tlabel\n{a}\t{a} x\t1\n{a}\t{b}\t0\n",
        "reranking/a.toks": lines([a, a]),
        "reranking/b.toks": lines([b, f"{a} x"]),
        "reranking/sim.txt": "0\n1\n",
        "retrieval/qa.json": json.dumps(
            {
                "data": [
                    {
                        "paragraphs": [
                            {"context": f"{t} x", "qas": [{"question": t}]} for t in (a, b)
                        ]
                    }
                ]
            }
        ),
        "sts/test.csv": f"{a},{a},5\n{a},{a} {b},3\n{a},{b},0\n",
        "summarization/s.jsonl": jsonl(
            [{"src": a, "ref_summs": [f"{a} x"], "sys_summs": summaries}]
        ),
    }
    for name, content in files.items():
        samples.write(tmp_path / "data", name, content)
    scores = values(workspace.models.evaluate_lm(made.lm, tasks="mteb", data=tmp_path / "data"))
    assert list(scores.values()) == pytest.approx([1] * 7, abs=0.01)


@pytest.mark.parametrize("wrapper", ["", "flota:"])
def test_fine_tuning(workspace, made, tmp_path, wrapper):
    for split in ("train", "dev", "test"):
        rows = (
            f"{' '.join(RNG.sample(WORDS[24 * label :][:24], 4))},{label}" for label in [0, 1] * 64
        )
        samples.write(tmp_path, f"data/arxiv_cs_1e+02_{split}.csv", "text,label\n" + lines(rows))
    options = {"tasks": "arxiv_s_cs", "data": tmp_path / "data", "epochs": 8, "learning_rate": 3e-3}
    scores = values(workspace.models.evaluate_lm(f"{wrapper}{made.lm}", **options))
    assert len(scores) == 4
    assert scores["arxiv_s_cs_test"] > 0.7
    assert 0.2 < 1 - arxiv.noisy(["a " * 500])[0].count(" ") / 500 < 0.4


def test_a_comparison_has_a_budget_tests_and_curves(workspace, made, tmp_path):
    test = samples.write(tmp_path, "unseen.txt", lines(sentences(400, 2)))
    options = {
        "corpus": made.text,
        "test": test,
        "preset": "smoke",
        "settings": TINY,
        "output": tmp_path / "out",
    }
    comparison = workspace.models.compare(
        "lm", [made.folder / "bpe", made.folder / "morphpiece"], seeds=2, budget="text", **options
    )
    bpe, morphpiece = comparison.table.iter_rows(named=True)
    assert morphpiece["tokens"] > 1.2 * bpe["tokens"]
    assert (bpe["p_value"], morphpiece["p_value"] < 0.05, bpe["deviation"] > 0) == (
        None,
        True,
        True,
    )
    assert comparison.curves["seed"].n_unique() == 2
    assert (tmp_path / "out/curves.png").exists()
    assert "Learning curves" in workspace.report().read_text()
