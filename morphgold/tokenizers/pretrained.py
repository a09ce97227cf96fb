"""The tokenizers that are not a plain `tokenizer.json`, as `transformers` tokenizers."""

from itertools import groupby
from pathlib import Path
from typing import Any, Self

from morphgold.errors import needs_extra
from morphgold.tokenizers.base import END_OF_TEXT, MANIFEST, PADDING, Span
from morphgold.tokenizers.kinds import load_tokenizer
from morphgold.tokenizers.loading import downloaded

with needs_extra("train"):
    from transformers import BatchEncoding, PythonBackend


class MorphgoldTokenizer(PythonBackend):
    """Gives the same ids as `morphgold.load_tokenizer`."""

    vocab_files_names = {"manifest_file": MANIFEST}  # noqa: RUF012
    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    def __init__(self, manifest_file: str, **options: Any) -> None:
        self.inner = load_tokenizer(Path(manifest_file).parent)
        self._ids = {name: number for number, name in enumerate(self.inner.tokens)}
        defaults = {
            "bos_token": END_OF_TEXT,
            "eos_token": END_OF_TEXT,
            "pad_token": PADDING,
            "split_special_tokens": True,
            "special_tokens_pattern": "none",
        }
        super().__init__(**(defaults | options))  # type: ignore[no-untyped-call]

    @classmethod
    def from_pretrained(cls, name: Any, *inputs: Any, **options: Any) -> Self:  # type: ignore[override]
        """Which files a tokenizer has depends on its kind, so all of them are fetched first."""
        if not Path(name).exists():
            revision = options.get("revision") or "main"
            name = downloaded(f"{name}@{revision}", token=options.get("token"))
        loaded: Self = super().from_pretrained(name, *inputs, **options)
        return loaded

    @property
    def vocab_size(self) -> int:
        return self.inner.vocab_size

    def get_vocab(self) -> dict[str, int]:
        return self._ids | self.added_tokens_encoder

    def _tokenize(self, text: str, **_options: Any) -> list[str]:
        return [self.inner.tokens[number] for number in self.inner.encode(text)]

    def _convert_token_to_id(self, token: str | int) -> int | None:
        return token if isinstance(token, int) else self._ids.get(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self.inner.tokens[index]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        runs = groupby(tokens, self._ids.__contains__)  # The others are tokens that the user added.
        return "".join(
            self.inner.decode([self._ids[token] for token in run]) if ours else "".join(run)
            for ours, run in runs
        )

    def tokenize(self, text: str, **options: Any) -> list[Any]:  # type: ignore[override]
        """With `into`, the spans go into that list, and the tokens are their places in it."""
        spans = options.pop("into", None)
        if spans is None:
            return list(super().tokenize(text, **options))
        first, start = len(self) + len(spans), 0
        whole = options.get("split_special_tokens", self.split_special_tokens)
        for part in [text] if whole else self.tokens_trie.split(text):
            is_added = not whole and part in self.added_tokens_encoder
            within = [(0, len(part))] if is_added else self.inner.spans(part)
            spans += [(start + i, start + j) for i, j in within]
            start += len(part)
        return list(range(first, len(self) + len(spans)))

    def _encode_plus(self, *texts: Any, **options: Any) -> BatchEncoding:
        """The library gives offsets only for its Rust tokenizers. To have them cut and padded just
        as the ids are, the texts are encoded again, with each token standing for its span."""
        wanted = options.pop("return_offsets_mapping", False)
        encoded: BatchEncoding = super()._encode_plus(*texts, **options)
        if not wanted:
            return encoded
        spans: list[Span] = []
        again: dict[str, Any] = options | {"into": spans, "return_tensors": None}
        places = super()._encode_plus(*texts, **again)

        def looked_up(place: Any) -> Any:
            if isinstance(place, list):
                return list(map(looked_up, place))
            return spans[place - len(self)] if place >= len(self) else (0, 0)

        offsets, tensors = looked_up(places["input_ids"]), options.get("return_tensors")
        is_batch = bool(offsets) and isinstance(offsets[0], list)
        extra = {"offset_mapping": [offsets] if tensors and not is_batch else offsets}
        encoded.update(BatchEncoding(extra, tensor_type=tensors))
        return encoded

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        folder = Path(save_directory)
        return tuple(str(folder / name) for name in self.inner.write(folder, {}))
