"""Translating with a trained model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex
import torch
import transformers
from numpy.typing import NDArray

from morphgold import checkpoints, progress
from morphgold.errors import InputError
from morphgold.evaluate import devices
from morphgold.morphology.script import nfc
from morphgold.tokenizers.base import Tokenizer
from morphgold.tokenizers.kinds import load_tokenizer

SEEN_FILE = "training_sentences.npy"

_BATCH = {"cpu": 32}
_ON_AN_ACCELERATOR = 128
_not_letters = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


def fingerprints(sentences: Sequence[str]) -> NDArray[np.uint64]:
    """The same for sentences that differ only in case, spacing and punctuation."""
    bare = (_not_letters.sub("", nfc(sentence)).casefold().encode() for sentence in sentences)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in bare), "<u8")


def encoded(tokenizer: Tokenizer, sentences: Sequence[str]) -> list[list[int]]:
    """A sentence's first word gets a space before it, like the others."""
    end = tokenizer.end_of_text or 0
    return [[*ids, end] for ids in tokenizer.encode_batch([f" {nfc(s)}" for s in sentences])]


def padded(sequences: Sequence[Sequence[int]], pad: int, device: torch.device) -> torch.Tensor:
    width = max(map(len, sequences))
    return torch.tensor([[*ids, *[pad] * (width - len(ids))] for ids in sequences], device=device)


class Translator:
    def __init__(self, name: str | Path) -> None:
        self._folder = checkpoints.model_folder(name)
        self.model = checkpoints.load_model(transformers.AutoModelForSeq2SeqLM, self._folder)
        if not (self._folder / SEEN_FILE).exists():
            raise InputError(name, None, "was not made by `morphgold train mt`")
        self.model.to(devices.best_device()).eval()
        self.tokenizer = load_tokenizer(self._folder)

    def has_seen(self, sentences: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(fingerprints(sentences), np.load(self._folder / SEEN_FILE))

    def translate(self, sentences: Sequence[str], beam: int) -> list[str]:
        config, tokenizer = self.model.config, self.tokenizer
        sources = [ids[: config.max_position_embeddings] for ids in encoded(tokenizer, sentences)]
        order = sorted(range(len(sources)), key=lambda n: len(sources[n]))
        room = [min(config.max_position_embeddings, 2 * len(ids) + 10) for ids in sources]
        translations, size = {}, _BATCH.get(self.model.device.type, _ON_AN_ACCELERATOR)
        for start in progress.track(range(0, len(order), size), "Translating"):
            numbers = order[start : start + size]
            ids = padded([sources[n] for n in numbers], config.pad_token_id, self.model.device)
            with torch.inference_mode(), checkpoints.quietly():
                output = self.model.generate(
                    ids,
                    attention_mask=ids != config.pad_token_id,
                    num_beams=beam,
                    max_new_tokens=room[numbers[-1]],
                    early_stopping=beam > 1,
                )
            for number, row in zip(numbers, output.tolist(), strict=True):
                text = [n for n in row if n not in (config.pad_token_id, config.eos_token_id)]
                translations[number] = " ".join(tokenizer.decode(text[: room[number]]).split())
        return [translations[number] for number in range(len(sources))]
