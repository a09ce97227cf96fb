"""Reaching the Hugging Face Hub, with errors that a user can act on."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from morphgold.errors import MorphgoldError


def is_hub_id(name: str) -> bool:
    """Whether a name that is no file may be `owner/name[@revision]`. A mistyped path is not."""
    owner = name.partition("/")[0]
    shaped = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?", name, re.ASCII)
    return bool(shaped) and not Path(owner).exists()


@contextmanager
def reaching(name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.RevisionNotFoundError:
        raise MorphgoldError(f"{name}: the Hub has no such revision") from None
    except (errors.RepositoryNotFoundError, errors.GatedRepoError):
        raise MorphgoldError(
            f"{name} is no folder here and no repository on the Hub; a private one needs HF_TOKEN"
        ) from None
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        cure = "; set HF_TOKEN to a token that may do this" if status in (401, 403) else ""
        said = " ".join((error.server_message or "").split())[:300]
        raise MorphgoldError(f"{name}: the Hub answered {status} {said}".rstrip() + cure) from None
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled, httpx2.HTTPError) as error:
        raise MorphgoldError(
            f"{name}: the Hub cannot be reached ({type(error).__name__})"
        ) from None
    except errors.HFValidationError as error:
        raise MorphgoldError(str(error)) from None


def download(
    name: str, patterns: Sequence[str], *, kind: str = "model", token: str | None = None
) -> Path:
    """The folder in the cache that has the matching files of `owner/name[@revision]`."""
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    with reaching(name):
        folder = snapshot_download(
            repository,
            repo_type=kind,
            token=token,
            revision=revision or None,
            allow_patterns=list(patterns),
            ignore_patterns=["*/*"] if kind == "model" else None,  # A model's variants lie there.
        )
    return Path(folder)
