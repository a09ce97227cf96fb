"""An encoder-decoder translation model as a job."""

import logging
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from morphgold.errors import MorphgoldError
from morphgold.evaluate.mt.translator import SEEN_FILE, encoded, fingerprints, padded
from morphgold.evaluate.training.loop import Job, seed_torch
from morphgold.evaluate.training.loss import summed_loss
from morphgold.evaluate.training.runs import Run
from morphgold.tokenizers.base import PADDING, Tokenizer

log = logging.getLogger(__name__)

_HELD_OUT = 200
_BATCHES_A_POOL = 50


class TranslationJob(Job):
    """Batches go by length in characters, so that every tokenizer gets the same ones."""

    def __init__(self, run: Run, tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        plan = self._plan = run.plan
        if len(pairs) < 2:
            raise MorphgoldError("training needs at least two sentence pairs")
        self.tokenizer, self._pairs, self._seed = tokenizer, pairs, run.seed
        sources, targets = (encoded(tokenizer, [pair[n] for pair in pairs]) for n in (0, 1))
        if long := sum(
            max(len(s), len(t)) > plan.context for s, t in zip(sources, targets, strict=True)
        ):
            log.warning("%s pairs are cut to %s tokens a side", f"{long:,}", plan.context)
        self._sides = [[ids[: plan.context] for ids in side] for side in (sources, targets)]
        order = np.random.default_rng(0).permutation(len(pairs))
        self._held_out, self._trained = np.split(order, [min(_HELD_OUT, len(pairs) // 20 + 1)])
        self._lengths = np.array([len(source) + len(target) for source, target in pairs])
        self._batches = lru_cache(maxsize=1)(self._epoch)

        # The model tells positions by the padding, which therefore needs an id of its own.
        names = tokenizer.tokens
        self._pad = names.index(PADDING) if PADDING in names else len(names)
        shape = {
            "layers": plan.layers,
            "attention_heads": plan.heads,
            "ffn_dim": plan.feed_forward,
            "layerdrop": 0.0,
        }
        both: dict[str, Any] = {
            f"{side}_{name}": shape[name] for side in ("encoder", "decoder") for name in shape
        }
        ends: dict[str, Any] = {
            f"{end}_token_id": tokenizer.end_of_text for end in ("bos", "eos", "decoder_start")
        }
        seed_torch(run.seed)
        config = transformers.M2M100Config(
            vocab_size=max(len(names), self._pad + 1),
            max_position_embeddings=plan.context,
            d_model=plan.width,
            init_std=plan.width**-0.5,
            dropout=plan.dropout,
            attention_dropout=0.0,
            pad_token_id=self._pad,
            **both,
            **ends,
        )
        self.model = transformers.M2M100ForConditionalGeneration(config)

    def _epoch(self, epoch: int) -> list[list[int]]:
        rng, size = np.random.default_rng([self._seed, epoch]), self._plan.batch
        shuffled = rng.permutation(self._trained)
        pools = np.arange(len(shuffled)) // (size * _BATCHES_A_POOL)
        ordered = shuffled[np.lexsort((self._lengths[shuffled], pools))].tolist()
        return [
            ordered[start : start + size] for start in rng.permutation(range(0, len(ordered), size))
        ]

    def examples(self, step: int) -> list[int]:
        epoch, place = divmod(step, math.ceil(len(self._trained) / self._plan.batch))
        return self._batches(epoch)[place]

    def tokens(self, examples: Sequence[int]) -> int:
        return sum(len(self._sides[1][n]) for n in examples)

    def forward(self, examples: Sequence[int]) -> torch.Tensor:
        source, target = (
            padded([side[n] for n in examples], self._pad, self.model.device)
            for side in self._sides
        )
        before = target.roll(1, 1)
        before[:, 0] = self.model.config.decoder_start_token_id
        states = self.model.model(
            source, source != self._pad, before, use_cache=False
        ).last_hidden_state
        real = target != self._pad  # The output layer is half of the work, and padding can skip it.
        smoothing = self._plan.label_smoothing * self.training
        return summed_loss(states[real], self.model.lm_head.weight, target[real], smoothing)

    def bits_per_byte(self) -> float:
        parts = np.array_split(self._held_out, math.ceil(len(self._held_out) / self._plan.batch))
        nats = sum(float(self(part.tolist())) for part in parts)
        return nats / math.log(2) / sum(len(self._pairs[n][1].encode()) for n in self._held_out)

    def write_extras(self, folder: Path) -> None:
        np.save(
            folder / SEEN_FILE, np.unique(fingerprints([s for pair in self._pairs for s in pair]))
        )
