"""A GPT-2 language model as a job."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from morphgold import checkpoints
from morphgold.errors import MorphgoldError
from morphgold.evaluate.lm.scoring import LanguageModel
from morphgold.evaluate.training.loop import Job, seed_torch
from morphgold.evaluate.training.loss import summed_loss
from morphgold.evaluate.training.runs import Run
from morphgold.tokenizers.base import Tokenizer
from morphgold.tokenizers.kinds import load_tokenizer
from morphgold.tokenizers.regeneration import embedding_sources


@lru_cache(maxsize=2)
def _order(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(count)


def carried_over(start: str | Path, tokenizer: Tokenizer) -> Any:
    """A trained model, with embeddings for another tokenizer that start from its own."""
    model = checkpoints.load_model(transformers.AutoModelForCausalLM, start)
    sources = embedding_sources(load_tokenizer(checkpoints.model_folder(start)), tokenizer)

    def tables() -> list[torch.Tensor]:
        return [model.get_input_embeddings().weight.data, model.get_output_embeddings().weight.data]

    rows = [torch.stack([table[old_ids].mean(0) for old_ids in sources]) for table in tables()]
    model.resize_token_embeddings(tokenizer.vocab_size, mean_resizing=False)
    for table, new in zip(tables(), rows, strict=True):
        table.copy_(new)
    for config in (model.config, model.generation_config):
        config.bos_token_id = config.eos_token_id = tokenizer.end_of_text
    return model


class LanguageJob(Job):
    """An example is a window of the ids. An epoch takes each window once."""

    def __init__(
        self,
        run: Run,
        tokenizer: Tokenizer,
        ids: NDArray[Any],
        held_out: str,
        start: str | Path | None,
    ) -> None:
        super().__init__()
        plan = self._plan = run.plan
        self.tokenizer, self._ids, self._held_out, self._seed = tokenizer, ids, held_out, run.seed
        self._windows = (len(ids) - 1) // plan.context
        if self._windows < 1:
            raise MorphgoldError(
                f"the corpus has {len(ids)} tokens, and one window takes {plan.context + 1}"
            )
        seed_torch(run.seed)
        if start:
            self.model = carried_over(start, tokenizer)
            if (most := self.model.config.max_position_embeddings) < plan.context:
                raise MorphgoldError(
                    f"{start} reads {most} tokens at once; pass --set context={most}"
                )
            return
        config = transformers.GPT2Config(
            vocab_size=tokenizer.vocab_size,
            n_positions=plan.context,
            n_embd=plan.width,
            n_inner=plan.feed_forward,
            n_layer=plan.layers,
            n_head=plan.heads,
            activation_function="gelu_pytorch_tanh",  # GPT-2's, in one kernel
            resid_pdrop=plan.dropout,
            embd_pdrop=plan.dropout,
            attn_pdrop=plan.dropout,
            bos_token_id=tokenizer.end_of_text,
            eos_token_id=tokenizer.end_of_text,
        )
        self.model = transformers.GPT2LMHeadModel(config)

    def examples(self, step: int) -> list[int]:
        places = range(step * self._plan.batch, (step + 1) * self._plan.batch)
        return [
            int(_order(self._windows, self._seed, n // self._windows)[n % self._windows])
            for n in places
        ]

    def tokens(self, examples: Sequence[int]) -> int:
        return len(examples) * self._plan.context

    def forward(self, examples: Sequence[int]) -> torch.Tensor:
        size = self._plan.context
        windows = np.stack([self._ids[n * size : (n + 1) * size + 1] for n in examples])
        ids = torch.from_numpy(windows.astype(np.int64)).to(self.model.device)
        inputs, targets, smoothing = ids[:, :-1], ids[:, 1:].flatten(), self._plan.label_smoothing
        if isinstance(self.model, transformers.GPT2LMHeadModel):
            states = self.model.transformer(inputs, use_cache=False).last_hidden_state
            return summed_loss(states.flatten(0, 1), self.model.lm_head.weight, targets, smoothing)
        # Other models may scale or cap their logits.
        logits = self.model(inputs, use_cache=False).logits.flatten(0, 1).float()
        return torch.nn.functional.cross_entropy(
            logits, targets, reduction="sum", label_smoothing=smoothing
        )

    def bits_per_byte(self) -> float:
        windows = LanguageModel(self.model, self.tokenizer).windows([self._held_out])
        return sum(w.nats for w in windows) / math.log(2) / len(self._held_out.encode())
