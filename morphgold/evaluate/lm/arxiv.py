"""Fine-tuning on FLOTA's sets of arXiv titles, each with 20 subjects (Hofmann et al. 2022)."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
import transformers

from morphgold import checkpoints, progress
from morphgold.evaluate import devices
from morphgold.evaluate.lm import data
from morphgold.evaluate.mt.translator import padded
from morphgold.evaluate.statistics import Score, ratio_score
from morphgold.tokenizers.base import Tokenizer

SETS = {
    f"arxiv_{size}_{area}": f"arxiv_{area}_{titles}"
    for size, titles in (("s", "1e+02"), ("l", "1e+03"))
    for area in ("cs", "maths", "physics")
}

_BATCH = 64
_NOISE = 0.3


def noisy(titles: Sequence[str]) -> list[str]:
    """Each space is lost with a fixed probability."""
    rng = random.Random(0)
    return [re.sub(" ", lambda _: "" if rng.random() < _NOISE else " ", title) for title in titles]


def fine_tune(
    start: str | Path,
    tokenizer: Tokenizer,
    name: str,
    folder: Path,
    *,
    epochs: int,
    learning_rate: float,
    limit: int | None,
) -> Iterator[Score]:
    """Accuracy after the epoch that is best on clean dev. Noise is added only for scoring."""
    rows = {
        split: data.sample(
            data.records(data.find(folder, f"{SETS[name]}_{split}.*"), "text", "label"), limit
        )
        for split in ("train", "dev", "test")
    }
    labels = sorted({label for titled in rows.values() for _, label in titled})
    torch.manual_seed(0)
    model = checkpoints.load_model(
        transformers.AutoModelForSequenceClassification, start, num_labels=len(labels)
    )
    pad = model.config.pad_token_id = tokenizer.end_of_text or 0
    model.to(device := devices.best_device())
    most = min(getattr(model.config, "max_position_embeddings", 512), 512)

    def prepared(split: str, noise: bool = False) -> list[tuple[list[int], int]]:
        titles = [title for title, _ in rows[split]]
        encoded = tokenizer.encode_batch(
            [f" {title}" for title in (noisy(titles) if noise else titles)]
        )
        return [
            (ids[:most] or [pad], labels.index(label))
            for ids, (_, label) in zip(encoded, rows[split], strict=True)
        ]

    def batches(
        examples: list[tuple[list[int], int]],
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for first in range(0, len(examples), _BATCH):
            sequences, wanted = zip(*examples[first : first + _BATCH], strict=True)
            ids = padded(sequences, pad, device)
            with devices.mixed_precision():
                logits = model(ids, attention_mask=ids != pad, use_cache=False).logits
            yield logits.float(), torch.tensor(wanted, device=device)

    @torch.no_grad()
    def accuracy(split: str, noise: bool = False) -> Score:
        model.eval()
        examples = sorted(prepared(split, noise), key=lambda example: len(example[0]))
        right = torch.cat([logits.argmax(1) == wanted for logits, wanted in batches(examples)])
        return ratio_score(
            f"{name}_{split}{'_noisy' * noise}", [(hit, 1) for hit in right.tolist()]
        )

    optimizer, train, rng = (
        torch.optim.Adam(model.parameters(), learning_rate),
        prepared("train"),
        random.Random(0),
    )
    best, weights = -1.0, {}
    for _ in progress.track(range(epochs), f"Fine-tuning on {name}"):
        model.train()
        for logits, wanted in batches(rng.sample(train, len(train))):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(logits, wanted).backward()
            optimizer.step()
        if (dev := accuracy("dev").value) > best:
            best, weights = dev, {key: value.clone() for key, value in model.state_dict().items()}
    model.load_state_dict(weights)
    yield from (accuracy(split, noise) for split in ("dev", "test") for noise in (False, True))
