"""One training run: its data, its folder, and its record in the store."""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from morphgold.errors import MorphgoldError
from morphgold.evaluate import devices
from morphgold.evaluate.training import loop, runs
from morphgold.evaluate.training.language import LanguageJob
from morphgold.evaluate.training.plans import Plan
from morphgold.evaluate.training.runs import Run
from morphgold.evaluate.training.translation import TranslationJob
from morphgold.files import digest
from morphgold.ingest.documents import Documents
from morphgold.ingest.parallel import Pair
from morphgold.ingest.streams import find_stream, pinned, read_stream
from morphgold.ingest.text import find_files
from morphgold.pipeline.artifacts import results
from morphgold.pipeline.artifacts.outputs import Outputs
from morphgold.pipeline.artifacts.staleness import content_digest
from morphgold.pipeline.project import AnyPath, Project
from morphgold.pipeline.sources import texts
from morphgold.pipeline.sources.token_ids import encode_documents
from morphgold.tokenizers.base import Tokenizer
from morphgold.tokenizers.kinds import load_tokenizer

log = logging.getLogger(__name__)

_HELD_OUT = 50_000  # bytes


class Corpus(NamedTuple):
    digest: str
    read: Callable[[], Iterator[Documents]]
    files: list[Path]


def find_corpus(project: Project, names: Sequence[AnyPath], lang: str | None) -> Corpus:
    """Files, corpora of the store or streams. With none named, all of a language's corpora."""
    if not names and not lang:
        raise MorphgoldError("name the text with --corpus, or the store's with --lang")
    stored = [s for s in project.store.sources.of(lang) if s.kind == "corpus"]
    digests, files = [], []
    readers: list[Callable[[], Iterator[Documents]]] = []
    for name in map(str, names) if names else [""]:
        own = [source for source in stored if name in ("", source.name)]
        if name and Path(name).exists():
            own = []
        if len({source.lang for source in own}) > 1:
            raise MorphgoldError(f"several languages have a corpus {name!r}; choose with --lang")
        if own or not name:
            digests += [source.digest for source in own]
            code = own[0].lang if own else str(lang)
            readers.append(partial(texts.corpus_documents, project, code, name=name or None))
        elif not Path(name).exists() and (stream := find_stream(name, lang or "en")):
            digests.append(repr(stream := pinned(stream)))
            readers.append(partial(read_stream, stream))
        else:
            files += (paths := find_files(name, Path()))
            digests += map(content_digest, paths)
            readers.append(partial(texts.file_documents, paths))
    return Corpus(digest(digests), lambda: chain.from_iterable(read() for read in readers), files)


def held_apart(parts: Iterator[Documents]) -> tuple[str, Iterator[Documents]]:
    """The start of a text, for the learning curve, and the rest. No tokenizer has a say in it."""
    first = next((part for part in parts if part.block), None)
    if first is None:
        raise MorphgoldError("the corpus has no text")
    room, held, rest = min(_HELD_OUT, len(first.block) // 20), [], list(first.texts)
    while rest and room > 0:
        text = rest.pop(0)
        cut = end if (end := text.find(b" ", room)) > 0 else len(text)
        held.append(text[:cut])
        rest[:0] = [text[cut:]] * (cut < len(text))
        room -= cut
    return b"\n".join(held).decode() or "\n", chain([Documents(rest, first.closed)], parts)


def _run(
    project: Project,
    folder: Path,
    run: Run,
    job: Callable[[Run], loop.Job],
    prepare: Callable[[], None] = lambda: None,
) -> Run:
    """Under `accelerate launch`, the first process claims the folder while the others wait."""
    Outputs(project, "model").allowed(folder)
    state, lock = loop.processes(), FileLock(folder / ".lock", timeout=0)
    try:
        with state.main_process_first():
            if state.is_main_process:
                if folder.is_file():
                    raise MorphgoldError(f"{folder} is a file; name a folder")
                lock.acquire()
            run = runs.claim(folder, run)
            if state.is_main_process and not run.finished:
                prepare()
        if run.finished:
            log.info("%s is trained already", folder)
            return run
        return loop.train(job(run), run, folder)
    except Timeout as error:
        raise MorphgoldError(f"another process is training into {folder}") from error
    except MorphgoldError:
        if (
            lock.is_locked
            and not runs.checkpoints(folder)
            and runs.read_run(folder) == run
            and not run.finished
        ):
            # Nothing was learned, so the mended command may use the folder.
            shutil.rmtree(folder / "data", ignore_errors=True)
            (folder / runs.FILE).unlink()
        raise
    finally:
        lock.release()


def _record(
    project: Project, folder: Path, run: Run, lang: str, tokenizer: AnyPath, read: Sequence[AnyPath]
) -> None:
    if loop.processes().is_main_process:
        name = results.subject_name(project, tokenizer)
        built = project.store.artifacts.all().get(name)
        gold = {key: value for key, value in built.inputs.items() if "gold" in key} if built else {}
        about = run.model_dump() | {"tokenizer_name": name, "gold": gold}
        lang = lang or (built.settings["lang"] if built else "")
        results.record(project, "model", project.name_of(folder), lang, [tokenizer, *read], **about)


def train_lm(
    project: Project,
    folder: Path,
    tokenizer: AnyPath,
    corpus: Corpus,
    plan: Plan,
    *,
    seed: int,
    lang: str,
    start: AnyPath | None = None,
) -> Run:
    loaded: Tokenizer = load_tokenizer(tokenizer)
    base = devices.model_folder(start if isinstance(start, str) else Path(start)) if start else None
    run = Run(
        task="lm",
        tokenizer=loaded.fingerprint,
        data=corpus.digest,
        start=content_digest(base) if base else None,
        seed=seed,
        plan=plan,
    )
    ids, held_out = folder / "data/ids.npy", folder / "data/held_out.txt"

    def prepare() -> None:
        if not ids.exists():
            held, parts = held_apart(corpus.read())
            held_out.parent.mkdir(exist_ok=True)
            held_out.write_bytes(held.encode())
            encode_documents(loaded, parts, ids)

    def job(run: Run) -> LanguageJob:
        return LanguageJob(
            run, loaded, np.load(ids, mmap_mode="r"), held_out.read_bytes().decode(), base
        )

    run = _run(project, folder, run, job, prepare)
    if loop.processes().is_main_process:
        shutil.rmtree(ids.parent, ignore_errors=True)
    _record(project, folder, run, lang, tokenizer, corpus.files)
    return run


def train_mt(
    project: Project,
    folder: Path,
    tokenizer: AnyPath,
    pairs: Sequence[Pair],
    plan: Plan,
    *,
    seed: int,
    lang: str,
    files: Sequence[AnyPath] = (),
) -> Run:
    loaded = load_tokenizer(tokenizer)
    if loaded.end_of_text is None:
        raise MorphgoldError(f"{tokenizer} has no token for the end of a text")
    run = Run(task="mt", tokenizer=loaded.fingerprint, data=digest(pairs), seed=seed, plan=plan)
    run = _run(project, folder, run, lambda run: TranslationJob(run, loaded, pairs))
    _record(project, folder, run, lang, tokenizer, files)
    return run
