"""Writing a corpus as token ids."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from morphgold import progress
from morphgold.errors import MorphgoldError
from morphgold.ingest.documents import Documents
from morphgold.pipeline.project import AnyPath, Paths, listed
from morphgold.pipeline.sources import texts
from morphgold.shards import Shards, grouped
from morphgold.tokenizers.base import Tokenizer
from morphgold.tokenizers.bulk import encode_shard, id_type, packed, write_ids
from morphgold.tokenizers.kinds import load_tokenizer


def encode_documents(
    tokenizer: Tokenizer, documents: Iterable[Documents], output: Path, cluster: str | None = None
) -> int:
    """An end-of-text id follows each document. Returns the number of ids."""
    shards, dtype = Shards(output.with_name(f".{output.name}.shards"), cluster), id_type(tokenizer)
    state = hashlib.sha256(tokenizer.fingerprint.encode())

    def hashed(parts: list[bytes]) -> tuple[str, bytes]:
        state.update(data := b"".join(parts))
        return state.hexdigest(), data

    # Small shards keep every core busy. On a cluster, the tokenizer travels with each.
    parts = (packed(*part) for part in progress.track(documents, "Encoding"))
    groups = grouped(parts, len, 1 if cluster else 1 / 8)
    results = shards.results(partial(encode_shard, tokenizer), map(hashed, groups))
    count = write_ids(output, (np.frombuffer(result, dtype) for result in results), dtype)
    shards.discard()
    return count


def encode_files(
    tokenizer: AnyPath,
    files: Paths,
    output: AnyPath,
    *,
    column: str | None = None,
    lines: bool = False,
    cluster: str | None = None,
) -> int:
    files, path = listed(files), Path(output)
    if any(Path(file).resolve() == path.resolve() for file in files):
        raise MorphgoldError(f"{output} is also an input; choose another name")
    documents = texts.file_documents(files, column=column, lines=lines)
    return encode_documents(load_tokenizer(tokenizer), documents, path, cluster)
