"""A character seq2seq model that writes a word's canonical morphs, as SuTRA's does."""

import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from morphgold import progress
from morphgold.decompose.archive import Parts
from morphgold.errors import needs_extra

with needs_extra("train"):
    import torch
    import transformers

    from morphgold.checkpoints import load_as_published, quietly

_BATCH = 64
_BEAMS = 3
_SCRATCH_RATE, _TUNING_RATE = 3e-3, 3e-4
_PLAIN_FILE = re.compile(r"[\w-]+\.(json|safetensors|model|txt)")


class Network:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model = model.to(self._device).eval()
        self._tokenizer = tokenizer

    @classmethod
    def new(cls, texts: Iterable[str]) -> "Network":
        """A transformer small enough to train on two cores, over the characters of `texts`."""
        alphabet = ["<pad>", "</s>", "<unk>", *sorted({char for text in texts for char in text})]
        backend = tokenizers.Tokenizer(
            tokenizers.models.BPE({c: n for n, c in enumerate(alphabet)}, [], unk_token="<unk>")
        )
        backend.decoder = tokenizers.decoders.Fuse()
        backend.post_processor = tokenizers.processors.TemplateProcessing(
            single="$A </s>", special_tokens=[("</s>", 1)]
        )
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
        )
        config = transformers.BartConfig(
            vocab_size=len(alphabet),
            d_model=128,
            encoder_layers=3,
            decoder_layers=2,
            encoder_attention_heads=4,
            decoder_attention_heads=4,
            encoder_ffn_dim=384,
            decoder_ffn_dim=384,
            max_position_embeddings=512,
            dropout=0.0,
            init_std=0.05,
            pad_token_id=0,
            bos_token_id=0,
            eos_token_id=1,
            decoder_start_token_id=0,
            forced_eos_token_id=None,
        )
        torch.manual_seed(0)
        return cls(transformers.BartForConditionalGeneration(config), tokenizer)

    @classmethod
    def pretrained(cls, checkpoint: str) -> "Network":
        return cls(*load_as_published(transformers.AutoModelForSeq2SeqLM, checkpoint))

    def spells(self, texts: Sequence[str]) -> float:
        """The share of texts that its tokenizer gives back."""
        decoded = self._decode(self._tokenizer(list(texts))["input_ids"])
        return sum(a == b for a, b in zip(texts, decoded, strict=True)) / len(texts)

    def _encode(self, texts: Sequence[str]) -> dict[str, torch.Tensor]:
        encoded = self._tokenizer(list(texts), padding=True, return_tensors="pt")
        return {name: encoded[name].to(self._device) for name in ("input_ids", "attention_mask")}

    def _decode(self, ids: Any) -> list[str]:
        texts = self._tokenizer.batch_decode(ids, skip_special_tokens=True)
        return [text.strip() for text in texts]

    def fit(self, pairs: Sequence[tuple[str, str, float]], steps: int, *, tuning: bool) -> None:
        """Train on `word, morphs, weight`."""
        torch.manual_seed(0)
        optimizer = torch.optim.AdamW(
            self._model.parameters(),
            _TUNING_RATE if tuning else _SCRATCH_RATE,
            (0.9, 0.98),
            weight_decay=0.1,
        )
        schedule = transformers.get_cosine_schedule_with_warmup(optimizer, steps // 10, steps)
        self._model.train()
        for batch in progress.track(islice(_batches(pairs), steps), "Training seq2seq", steps):
            words, morphs, weights = zip(*batch, strict=True)
            target = self._encode(morphs)
            labels = target["input_ids"].masked_fill(target["attention_mask"] == 0, -100)
            logits = self._model(**self._encode(words), labels=labels).logits
            losses = torch.nn.functional.cross_entropy(
                logits.transpose(1, 2), labels, reduction="none"
            )
            weight = torch.tensor(weights, device=self._device)
            ((losses.sum(dim=1) * weight).sum() / target["attention_mask"].sum()).backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        self._model.eval()

    @torch.inference_mode()
    def generate(self, words: Sequence[str]) -> list[list[tuple[str, float]]]:
        """A few outputs for each word, with their probabilities."""
        outputs: list[list[tuple[str, float]]] = [[] for _ in words]
        order = sorted(range(len(words)), key=lambda i: len(words[i]))
        for start in progress.track(range(0, len(order), 4 * _BATCH), "Decoding"):
            chosen = order[start : start + 4 * _BATCH]
            inputs = self._encode([words[i] for i in chosen])
            output = self._model.generate(
                **inputs,
                num_beams=_BEAMS,
                num_return_sequences=_BEAMS,
                length_penalty=0.0,
                early_stopping=True,
                do_sample=False,
                max_length=2 * inputs["input_ids"].shape[1] + 8,
                output_scores=True,
                return_dict_in_generate=True,
            )
            beams = zip(
                self._decode(output.sequences), output.sequences_scores.tolist(), strict=True
            )
            for n, (text, score) in enumerate(beams):
                outputs[chosen[n // _BEAMS]].append((text, math.exp(score)))
        return outputs

    def parts(self) -> Parts:
        with quietly(), tempfile.TemporaryDirectory() as folder:
            self._model.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)
            return {f.name: np.fromfile(f, np.uint8) for f in sorted(Path(folder).iterdir())}

    @classmethod
    def from_parts(cls, parts: Parts) -> "Network":
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            # Only plain names and formats that hold no code are written out.
            for name in filter(_PLAIN_FILE.fullmatch, parts):
                parts[name].tofile(Path(folder, name))
            return cls.pretrained(folder)


def _batches(pairs: Sequence[tuple[str, str, float]]) -> Iterable[list[tuple[str, str, float]]]:
    """Without end, and each of words of about one length, so that little is padding."""
    random = np.random.default_rng(0)
    lengths = np.array([len(word) for word, _, _ in pairs])
    while True:
        order = np.argsort(lengths + 3 * random.random(len(pairs)))
        for start in random.permutation(range(0, len(pairs), _BATCH)):
            yield [pairs[i] for i in order[start : start + _BATCH]]
