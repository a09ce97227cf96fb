"""Which very model, and which very data, a model's score belongs to."""

import re
from pathlib import Path

from morphgold.checkpoints import model_folder
from morphgold.files import digest
from morphgold.pipeline.artifacts.results import TestData
from morphgold.pipeline.artifacts.staleness import content_digest
from morphgold.tokenizers.flota import unwrapped


def model_digest(model: str | Path) -> str:
    return content_digest(model_folder(unwrapped(model)[0]))[:16]


def data_of(task: str | Path, how: str, folder: Path | None, limit: int | None) -> TestData:
    """That of a language model's task, or of a text. `how` is what the suite says of its scores."""
    description = task.name if isinstance(task, Path) else task
    description += f", at most {limit:,} items" if limit else ""
    if signed := re.match(r"data:([0-9a-f]{12})", how):
        return TestData(signed[1], description)
    # MTEB and the arXiv sets do not say which files they read, so all of them count.
    files = sorted(filter(Path.is_file, folder.rglob("*"))) if folder else []
    return TestData(digest(task, limit, list(map(content_digest, files)))[:12], description)
