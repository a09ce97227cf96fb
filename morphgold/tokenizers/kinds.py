"""Loading a tokenizer of any kind from its folder."""

from os import PathLike
from pathlib import Path

from morphgold.errors import InputError
from morphgold.tokenizers.morphpiece import TABLE_FILE, MorphPiece
from morphgold.tokenizers.plain import PlainTokenizer, Tokenizer, read_manifest


def load_tokenizer(folder: str | PathLike[str]) -> Tokenizer:
    """The tokenizer that `morphgold tokenizer train` or `save_pretrained` wrote to a folder."""
    path = Path(folder)
    kind = read_manifest(path)
    if kind == MorphPiece.kind or (kind is None and (path / TABLE_FILE).exists()):
        return MorphPiece.load(path)
    if not (path / "tokenizer.json").exists():
        raise InputError(
            path, None, "holds no tokenizer; make one with `morphgold tokenizer train`"
        )
    return PlainTokenizer.load(path, kind or "plain")
