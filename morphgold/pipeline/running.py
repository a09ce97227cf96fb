"""What a workspace should hold, what of that is stale, and bringing it up to date."""

import logging
import time
from typing import Any

import polars as pl

from morphgold.errors import MorphgoldError
from morphgold.pipeline import derived
from morphgold.pipeline.building import Target
from morphgold.pipeline.ingesting import Ingestion, ingest
from morphgold.pipeline.project import Project
from morphgold.pipeline.targets import ExportTarget, ModelTarget
from morphgold.pipeline.tokenizer_target import TokenizerTarget

log = logging.getLogger(__name__)

KINDS = {target.kind: target for target in (ModelTarget, ExportTarget, TokenizerTarget)}

_STEP = dict.fromkeys(("lang", "kind", "name", "state", "reason"), pl.String)


def _ingestions(project: Project) -> list[Ingestion]:
    settings = project.settings
    corpora = [Ingestion(project, entry) for entry in settings.corpora]
    lexicons = [Ingestion(project, entry) for entry in settings.lexicons]
    return sorted(corpora + lexicons, key=lambda ingestion: ingestion.lang)


def _targets(project: Project) -> list[Target[Any]]:
    """Those in the settings, and those that commands made, in the order to build them.

    A command's output that was since edited or removed is the user's again, and is left alone.
    """
    settings = project.settings
    planned = {entry.lang for entry in (*settings.corpora, *settings.lexicons)}
    languages = planned | {
        source.lang for source in project.store.sources.of() if source.kind != "parallel"
    }
    targets: list[Target[Any]] = [
        *(ModelTarget.of(project, lang) for lang in languages if settings.language(lang).decompose),
        *(ExportTarget(project, entry) for entry in settings.exports),
        *(TokenizerTarget(project, entry) for entry in settings.tokenizers),
    ]
    names = {target.name for target in targets}
    for name, record in project.store.artifacts.all().items():
        if name not in names and record.kind in KINDS and record.kind != ModelTarget.kind:
            kind: Any = KINDS[record.kind]
            target = kind(project, kind.settings_type.of(**record.settings, output=name))
            if target.intact(record):
                targets.append(target)
    return sorted(targets, key=lambda t: (max(t.langs), list(KINDS).index(t.kind), t.name))


def status(project: Project) -> pl.DataFrame:
    """`waiting` means current so far, but downstream of something that is stale."""
    rows = []
    upstream: dict[str, str] = {}
    listed = set()
    for ingestion in _ingestions(project):
        held = ingestion.held()
        name = held.name if held else ingestion.settings.name or ingestion.default_name()
        try:
            reason = ingestion.why_stale()
        except MorphgoldError as error:
            reason = str(error)
        rows.append(
            (ingestion.lang, ingestion.kind, name, "stale" if reason else "current", reason)
        )
        listed.add((ingestion.lang, name))
        if reason:
            upstream.setdefault(ingestion.lang, name)
    for source in project.store.sources.of():
        if (source.lang, source.name) not in listed:
            rows.append((source.lang, source.kind, source.name, "current", None))
    for target in _targets(project):
        state, reason = "current", target.why_stale()
        if reason:
            state = "stale"
        elif causes := [upstream[lang] for lang in target.langs if lang in upstream]:
            state, reason = "waiting", f"may change with {causes[0]}"
        if reason and isinstance(target, ModelTarget):
            upstream.setdefault(target.lang, target.name)
        rows.append((target.lang, target.kind, target.name, state, reason))
    for release in project.store.releases.all()[-1:]:
        moved = [
            lang
            for lang, stamp in release.stamps.items()
            if project.language(lang).stamp() != stamp
        ]
        reason = f"{' and '.join(moved)} may have changed since" if moved else None
        rows.append((",".join(release.stamps), "release", release.version, "frozen", reason))
    for name, record in project.store.artifacts.all().items():
        if record.kind in derived.KINDS:
            reason = derived.why_stale(project, record)
            state = "stale" if reason else "current"
            rows.append((record.settings["lang"], record.kind, name, state, reason))
    return pl.DataFrame(rows, schema=_STEP, orient="row").sort("lang", maintain_order=True)


def run(project: Project) -> pl.DataFrame:
    """Each step is stored as it ends, so a run that was stopped goes on where it was."""
    rows = []
    ingestions = _ingestions(project)
    # This finds a missing file before any long work starts.
    reasons = {ingestion: ingestion.why_stale() for ingestion in ingestions}
    for ingestion in ingestions:
        started = time.monotonic()
        name = ingest(project, [ingestion])["name"].item()
        rows.append(_finished(ingestion.lang, ingestion.kind, name, reasons[ingestion], started))
    for target in _targets(project):
        started = time.monotonic()
        reason = target.refresh()
        rows.append(_finished(target.lang, target.kind, target.name, reason, started))
    return pl.DataFrame(rows, schema=_STEP, orient="row")


def _finished(
    lang: str, kind: str, name: str, reason: str | None, started: float
) -> tuple[str | None, ...]:
    if reason:
        log.info("%s %s %s: done in %.1f s", lang, kind, name, time.monotonic() - started)
    return lang, kind, name, "built" if reason else "current", reason
