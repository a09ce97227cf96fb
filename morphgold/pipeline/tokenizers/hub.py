"""A tokenizer on the Hub, with a card that names the release it was built from."""

import logging
import tempfile
from pathlib import Path

import polars as pl

from morphgold.db.releases import ReleaseRecord
from morphgold.export import cards
from morphgold.export.publishing import Pushed, Repository
from morphgold.export.release.manifest import Manifest, check_name
from morphgold.pipeline.project import AnyPath, Project
from morphgold.pipeline.tokenizers.target import READS_GOLD, TokenizerTarget
from morphgold.tokenizers.kinds import load_tokenizer

log = logging.getLogger(__name__)


def _release_of(target: TokenizerTarget) -> ReleaseRecord | None:
    """The one it was trained from, or else one that has the very gold that it was trained on."""
    known = target.project.store.releases.all()
    if target.settings.release:
        digest = target.release.manifest.digest
        return next(
            (k for k in known if k.digest == digest),
            ReleaseRecord(target.release.manifest.version, digest, None, {}),
        )
    whole = all(
        s.redistribute for lang in target.langs for s in target.project.store.sources.of(lang)
    )
    if not whole or target.why_stale():
        return None
    now = {lang: target.project.language(lang).stamp() for lang in target.langs}
    return next((k for k in reversed(known) if now.items() <= k.stamps.items()), None)


def push(
    project: Project,
    folder: AnyPath,
    target: TokenizerTarget | None,
    repository: str,
    *,
    tag: str | None,
    public: bool,
    parent_commit: str | None,
) -> Pushed:
    store, tokenizer = project.store, load_tokenizer(Path(folder))
    langs = target.langs if target else []
    reads_gold = (target.settings.kind if target else tokenizer.kind) in READS_GOLD
    release = _release_of(target) if target and reads_gold else None
    if reads_gold and not release:
        log.warning("%s is not built from a release; `tokenizer train --release` does that", folder)
    for source in (s for lang in langs for s in store.sources.of(lang) if not s.redistribute):
        log.warning("it may have learned from %s, which is not to be redistributed", source.name)
    tag = tag or "-".join([*([release.version] if release else []), tokenizer.fingerprint[:8]])
    check_name(tag)
    scores = store.scores.latest().filter(
        pl.col("signature").str.contains(tokenizer.fingerprint), task="tokenizer"
    )
    settings = (
        target.settings.model_dump(
            mode="json", exclude_defaults=True, exclude={"output", "release"}
        )
        if target
        else {}
    )
    ours = {run["details"]["commit"] for run in store.runs.of("") if run["kind"] == "push"}
    with tempfile.TemporaryDirectory(prefix="morphgold-") as scratch:
        tokenizer.save(staged := Path(scratch))
        cards.write_tokenizer_card(
            staged,
            langs,
            kind=tokenizer.kind,
            vocab_size=tokenizer.vocab_size,
            is_plain=tokenizer.is_plain,
            reads_gold=reads_gold,
            release=release,
            repository=repository,
            settings=settings,
            scores=scores.to_dicts(),
        )
        pushed = Repository(repository, "model").push(
            staged,
            Manifest(version=tag).sealed(staged),
            public=public,
            may_follow=lambda head, _: head in (*ours, parent_commit),
        )
    if pushed.commit not in ours:
        store.runs.add("", "push", details={"repository": repository, "commit": pushed.commit})
    return pushed
