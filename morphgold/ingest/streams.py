"""Corpora that are streamed through `datasets`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from morphgold.errors import MorphgoldError
from morphgold.ingest.documents import Documents, in_blocks, text_column


@dataclass(frozen=True)
class Stream:
    dataset: str
    config: str | None = None
    split: str = "train"
    revision: str | None = None


_INDICCORP = {"hi": "hin_Deva", "mr": "mar_Deva", "gu": "guj_Gujr"}

PRESETS = {
    "indiccorp": {
        lang: Stream("ai4bharat/IndicCorpV2", "indiccorp_v2", split)
        for lang, split in _INDICCORP.items()
    },
    "openwebtext": {"en": Stream("Skylion007/openwebtext", "plain_text")},
}


def find_stream(locator: str, lang: str) -> Stream | None:
    """The stream that `indiccorp[@REVISION]` or `hf:ID[:CONFIG[:SPLIT]][@REVISION]` names."""
    name, _, revision = locator.partition("@")
    if name.startswith("hf:"):
        dataset, config, split, *_ = [*name.removeprefix("hf:").split(":"), "", ""]
        return Stream(dataset, config or None, split or "train", revision or None)
    if name not in PRESETS:
        return None
    if lang not in PRESETS[name]:
        raise MorphgoldError(
            f"the {name} preset covers {', '.join(PRESETS[name])}, not {lang}; "
            "name a dataset as hf:ID:CONFIG:SPLIT"
        )
    return replace(PRESETS[name][lang], revision=revision or None)


def pinned(stream: Stream) -> Stream:
    """The stream at the commit that its revision now points to, so that it can be read again."""
    if Path(stream.dataset).is_dir():
        return stream
    from huggingface_hub import HfApi

    try:
        info = HfApi().dataset_info(stream.dataset, revision=stream.revision)
    except Exception as error:
        raise _failure(stream, error) from error
    return replace(stream, revision=info.sha)


def read_stream(stream: Stream, column: str | None = None) -> Iterator[Documents]:
    import datasets

    # The text is read from its own files, so there is nothing to ask the dataset viewer's server.
    datasets.config.USE_PARQUET_EXPORT = False

    def documents() -> Iterator[str | None]:
        dataset = datasets.load_dataset(
            stream.dataset,
            stream.config,
            split=stream.split,
            revision=stream.revision,
            streaming=True,
        )
        chosen = None
        for batch in dataset.iter(256):
            chosen = chosen or text_column(stream.dataset, None, list(batch), column)
            if not all(isinstance(document, str | None) for document in batch[chosen]):
                raise MorphgoldError(f"{stream.dataset}: the column {chosen!r} is not text")
            yield from batch[chosen]

    try:
        yield from in_blocks(documents())
    except MorphgoldError:
        raise
    except Exception as error:  # `datasets` has no base class for its own and its clients' errors.
        raise _failure(stream, error) from error


def _failure(stream: Stream, error: Exception) -> MorphgoldError:
    cause = " ".join(str(error).split())[:300] or type(error).__name__
    return MorphgoldError(
        f"cannot stream {stream.dataset}: {cause} "
        "(check the name and the network, and set HF_TOKEN if the dataset is gated)"
    )
