"""Tokenizers that are a plain `tokenizer.json`, and the folder that every tokenizer is saved in."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import tokenizers

from morphgold.errors import InputError, MorphgoldError, check_version
from morphgold.files import atomic_folder, read_json, write_json
from morphgold.morphology.script import PRETOKEN

FORMAT = 1
MANIFEST = "morphgold.json"

END_OF_TEXT = "<|endoftext|>"
PADDING = "<|pad|>"
SPECIAL_TOKENS = (END_OF_TEXT, PADDING)
BYTES = tuple(f"<0x{byte:02X}>" for byte in range(256))
RESERVED = (*SPECIAL_TOKENS, *BYTES)


class Tokenizer(Protocol):
    """`decode(encode(text)) == text` for every text, and no text encodes to a special token."""

    @property
    def vocab_size(self) -> int: ...

    def encode(self, text: str) -> list[int]: ...

    def encode_batch(self, texts: Sequence[str]) -> list[list[int]]: ...

    def decode(self, ids: Sequence[int]) -> str: ...

    def pieces(self, text: str) -> list[str]: ...

    def save(self, folder: Path) -> list[str]:
        """Write the tokenizer's files, and return their names."""


def bpe_specification(
    vocabulary: Sequence[str], merges: Sequence[tuple[str, str]]
) -> dict[str, Any]:
    """A BPE that changes nothing in the text, and spells unknown characters as bytes.

    The special tokens are in the vocabulary but are not "added tokens", which the library would
    look for in the text. No merge leads to them or to a byte token, since no pretoken holds both
    a letter and a bracket.
    """
    split = {
        "type": "Split",
        "pattern": {"Regex": PRETOKEN},
        "behavior": "Isolated",
        "invert": False,
    }
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": split,
        "post_processor": None,
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
        "model": {
            "type": "BPE",
            "dropout": None,
            "unk_token": None,
            "continuing_subword_prefix": None,
            "end_of_word_suffix": None,
            "fuse_unk": False,
            "byte_fallback": True,
            "ignore_merges": False,
            "vocab": {token: number for number, token in enumerate(vocabulary)},
            "merges": [list(merge) for merge in merges],
        },
    }


def transformers_config(tokenizer_class: str) -> dict[str, object]:
    return {
        "tokenizer_class": tokenizer_class,
        "bos_token": END_OF_TEXT,
        "eos_token": END_OF_TEXT,
        "pad_token": PADDING,
        "split_special_tokens": True,
        "clean_up_tokenization_spaces": False,
        "model_input_names": ["input_ids", "attention_mask"],
    }


def save_files(folder: Path, kind: str, files: Mapping[str, object]) -> list[str]:
    """Write text as it is and anything else as JSON, with the manifest that names the kind."""
    if (before := read_manifest(folder)) not in (None, kind):
        raise InputError(folder, None, f"holds a {before} tokenizer; name another folder")
    everything = {**files, MANIFEST: {"format": FORMAT, "kind": kind}}
    with atomic_folder(folder) as draft:
        for name, content in everything.items():
            if isinstance(content, str):
                (draft / name).write_bytes(content.encode())
            else:
                write_json(draft / name, content)
    return sorted(everything)


def read_manifest(folder: Path) -> str | None:
    """The kind of tokenizer in a folder, if it says. A format from the future is refused."""
    if not (folder / MANIFEST).exists():
        return None
    manifest = read_json(folder / MANIFEST)
    check_version(folder / MANIFEST, isinstance(manifest, dict) and manifest.get("format"), FORMAT)
    return str(manifest.get("kind"))


def check_ids(ids: Sequence[int], vocab_size: int) -> list[int]:
    numbers = [int(number) for number in ids]
    if numbers and not 0 <= min(numbers) <= max(numbers) < vocab_size:
        raise MorphgoldError(f"token ids must lie between 0 and {vocab_size - 1}")
    return numbers


def check_text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        cause = (
            f"the text has half of a surrogate pair at offset {error.start}, which is not Unicode"
        )
        raise MorphgoldError(cause) from error
    return text


class PlainTokenizer:
    def __init__(self, kind: str, specification: dict[str, Any]) -> None:
        self.kind = kind
        self.specification = specification
        self.backend = tokenizers.Tokenizer.from_str(json.dumps(specification))
        vocabulary: dict[str, int] = self.backend.get_vocab()
        self.tokens = sorted(vocabulary, key=vocabulary.__getitem__)

    @classmethod
    def load(cls, folder: Path, kind: str, name: str = "tokenizer.json") -> "PlainTokenizer":
        specification = read_json(folder / name)
        try:
            tokenizer = cls(kind, specification)
        except Exception as error:  # The library raises nothing more specific.
            raise InputError(folder / name, None, f"is not a tokenizer ({error})") from error
        # `save_pretrained` registers the special tokens, after which text could produce them.
        tokenizer.backend.encode_special_tokens = True
        return tokenizer

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def encode(self, text: str) -> list[int]:
        return self.encode_batch([text])[0]

    def encode_batch(self, texts: Sequence[str]) -> list[list[int]]:
        checked = [check_text(text) for text in texts]
        return [e.ids for e in self.backend.encode_batch_fast(checked, add_special_tokens=False)]

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.backend.decode(check_ids(ids, self.vocab_size), skip_special_tokens=False))

    def pieces(self, text: str) -> list[str]:
        return [self.tokens[number] for number in self.encode(text)]

    def save(self, folder: Path) -> list[str]:
        files = {
            "tokenizer.json": self.specification,
            "tokenizer_config.json": transformers_config("PreTrainedTokenizerFast"),
        }
        return save_files(folder, self.kind, files)
