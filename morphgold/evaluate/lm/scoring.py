"""What a causal language model thinks of a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from morphgold import checkpoints, progress
from morphgold.errors import MorphgoldError
from morphgold.evaluate import devices
from morphgold.tokenizers.base import Tokenizer
from morphgold.tokenizers.kinds import load_tokenizer

_TOKENS_A_BATCH = 2048

Ids = tuple[int, ...]


class Judged(NamedTuple):
    """The end of a sequence, token by token."""

    log_probabilities: list[float]
    greedy: list[bool]


class Window(NamedTuple):
    document: int
    nats: float
    tokens: int
    size: float
    """Its share of its document's bytes."""


class LanguageModel:
    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.context: int = min(getattr(model.config, "max_position_embeddings", 1024), 2048)
        start = (
            tokenizer.end_of_text
            if model.config.bos_token_id is None
            else model.config.bos_token_id
        )
        if start is None:
            raise MorphgoldError("this model has no token that starts a text")
        self.start: int = start

    @classmethod
    def load(cls, name: str | Path) -> Self:
        folder = checkpoints.model_folder(name)
        model = checkpoints.load_model(transformers.AutoModelForCausalLM, folder)
        return cls(model.to(devices.best_device()).eval(), load_tokenizer(folder))

    def _batches(self, sequences: Iterable[Ids]) -> Iterator[tuple[list[Ids], torch.Tensor]]:
        """Sequences of one length go together, so that there is no padding to get wrong."""
        by_length = defaultdict(list)
        for ids in dict.fromkeys(sequences):
            by_length[len(ids)].append(ids)
        with progress.bar(
            "Running the model", sum(n * len(alike) for n, alike in by_length.items())
        ) as advance:
            for length, alike in sorted(by_length.items()):
                size = max(1, _TOKENS_A_BATCH // length)
                for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                    yield batch, torch.tensor(batch, device=self.model.device)
                    advance(length * len(batch))

    @torch.no_grad()
    def judge(self, requests: Sequence[tuple[Sequence[int], int]]) -> list[Judged]:
        """A request is ids and how many of the last to judge. A long one loses its start."""
        asked = defaultdict(list)
        for number, (ids, _) in enumerate(requests):
            asked[tuple(ids[-self.context - 1 : -1])].append(number)
        judged = {}
        for batch, inputs in self._batches(asked):
            most = max(requests[n][1] for ids in batch for n in asked[ids])
            logits = self.model(inputs, logits_to_keep=most, use_cache=False).logits
            for ids, predicted in zip(batch, logits, strict=True):
                for number in asked[ids]:
                    count = min(requests[number][1], len(ids))
                    wanted = torch.tensor(requests[number][0][-count:], device=predicted.device)
                    losses = torch.nn.functional.cross_entropy(
                        predicted[-count:].float(), wanted, reduction="none"
                    )
                    judged[number] = Judged(
                        (-losses).tolist(), (predicted[-count:].argmax(1) == wanted).tolist()
                    )
        return [judged[number] for number in range(len(requests))]

    def continuations(self, pairs: Sequence[tuple[str, str]]) -> list[Judged]:
        """How it takes each continuation after its prompt.

        As in lm-evaluation-harness, the two are encoded together, and no start is added.
        """
        prompts = self.tokenizer.encode_batch([prompt.rstrip() for prompt, _ in pairs])
        wholes = self.tokenizer.encode_batch(list(map("".join, pairs)))
        return self.judge(
            [
                (
                    [*(prompt or [self.start]), *whole[len(prompt) :]],
                    max(1, len(whole) - len(prompt)),
                )
                for prompt, whole in zip(prompts, wholes, strict=True)
            ]
        )

    def windows(self, documents: Sequence[str], stride: int | None = None) -> list[Window]:
        """Every token is judged once, with as much before it as fits, `stride` tokens at a time."""
        stride = min(stride or self.context, self.context)
        requests, about = [], []
        for number, document in enumerate(self.tokenizer.encode_batch(documents)):
            ids, done, size = [self.start, *document], 0, len(documents[number].encode())
            while done < len(document):
                end = min(len(document), done + stride if done else self.context)
                requests.append((ids[max(0, end - self.context) : end + 1], end - done))
                about.append((number, end - done, size * (end - done) / len(document)))
                done = end
        pairs = zip(about, self.judge(requests), strict=True)
        return [
            Window(n, -sum(j.log_probabilities), tokens, size) for (n, tokens, size), j in pairs
        ]

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of the last hidden states."""
        encoded = [
            tuple(ids[: self.context] or [self.start]) for ids in self.tokenizer.encode_batch(texts)
        ]
        vectors: dict[Ids, NDArray[np.float32]] = {}
        for batch, inputs in self._batches(encoded):
            states = self.model.base_model(inputs, use_cache=False).last_hidden_state
            vectors.update(zip(batch, states.mean(1).float().cpu().numpy(), strict=True))
        return np.stack([vectors[ids] for ids in encoded])
