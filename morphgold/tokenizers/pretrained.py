"""MorphPiece as a `transformers` tokenizer."""

from pathlib import Path
from typing import Any

from morphgold.errors import needs_extra
from morphgold.tokenizers.morphpiece import BPE_FILE, TABLE_FILE, MorphPiece
from morphgold.tokenizers.plain import END_OF_TEXT, PADDING, read_manifest, save_files

with needs_extra("train"):
    from transformers import PythonBackend


def _unique(piece: str) -> str:
    """`transformers` knows a token by its name, and BPE may have a `bat` or a `#` of its own."""
    return "<|joint|>" if piece == "#" else piece if "#" in piece else f"_{piece}"


class MorphPieceTokenizer(PythonBackend):
    """Gives the same ids as `morphgold.load_tokenizer`. Among its tokens, `_bat` is a root."""

    vocab_files_names = {"table_file": TABLE_FILE, "bpe_file": BPE_FILE}  # noqa: RUF012
    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    def __init__(self, table_file: str, bpe_file: str, **options: Any) -> None:
        read_manifest(Path(table_file).parent)
        self.morphpiece = MorphPiece.load(Path(table_file).parent)
        self._names = [
            _unique(token) if self.morphpiece.is_morph(number) else token
            for number, token in enumerate(self.morphpiece.tokens)
        ]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        defaults = {
            "bos_token": END_OF_TEXT,
            "eos_token": END_OF_TEXT,
            "pad_token": PADDING,
            "split_special_tokens": True,
            "special_tokens_pattern": "none",
        }
        super().__init__(**(defaults | options))  # type: ignore[no-untyped-call]

    @property
    def vocab_size(self) -> int:
        return len(self._names)

    def get_vocab(self) -> dict[str, int]:
        return self._numbers | self.added_tokens_encoder

    def _tokenize(self, text: str, **_options: Any) -> list[str]:
        return [self._names[number] for number in self.morphpiece.encode(text)]

    def _convert_token_to_id(self, token: str) -> int | None:
        return self._numbers.get(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self._names[index]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        text = ""
        run: list[int] = []
        for token in tokens:
            if token in self._numbers:
                run.append(self._numbers[token])
            else:  # A token that the user added
                text, run = text + self.morphpiece.decode(run) + token, []
        return text + self.morphpiece.decode(run)

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        folder = Path(save_directory)
        names = save_files(folder, MorphPiece.kind, self.morphpiece.files())
        return tuple(str(folder / name) for name in names)
