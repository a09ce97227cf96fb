"""One run of the command line: its streams, its messages and its exit code."""

import atexit
import gc
import logging
import os
import sys

from morphgold import progress
from morphgold.cli import (  # noqa: F401
    building,
    demo,
    evaluate,
    ingest,
    models,
    morpheme,
    pack,
    release,
    review,
    tokenizer,
    verify,
    words,
    workspace,
)
from morphgold.cli.app import app
from morphgold.errors import Faults, MorphgoldError


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, because a progress bar replaces it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def run(arguments: list[str] | None) -> None:
    # LightGBM's threads spin while they wait, which is many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # A quick command would spend a fifth of its time looking for garbage, as it starts and ends.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger, handler = logging.getLogger("morphgold"), _ToStandardError()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with progress.shown():
            app(arguments, prog_name="morphgold")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (MorphgoldError, OSError) as error:
        print(f"error: {_described(error)}", file=sys.stderr)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, Faults):
        return str(error)
    return " ".join(str(error).splitlines())
