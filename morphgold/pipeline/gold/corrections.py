"""A person's decision about a word, given in the terminal or in Python."""

import logging

from morphgold.db.labels import difference
from morphgold.errors import MorphgoldError
from morphgold.ingest.lexicons.entries import Context, RowError, SetAside
from morphgold.ingest.storing import current_user
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Depth, Status, Tier
from morphgold.morphology.decisions import Decision
from morphgold.morphology.depth import with_roles
from morphgold.morphology.notation import display, parse_several
from morphgold.morphology.pack import Pack
from morphgold.morphology.script import nfc
from morphgold.pipeline.project import Project
from morphgold.verify.review.deciding import Ruling, claims_of, replaced_by

log = logging.getLogger(__name__)


def decision(word: str, text: str | None, depth: Depth, status: Status, pack: Pack) -> Decision:
    word = checked_word(word, pack if text else Pack())
    analyses = parse_several(word, text or "", depth)
    if not analyses and status is Status.VALID:
        raise MorphgoldError(f"give an analysis of {word!r}, such as batt|ing, or a --status")
    return Decision(word, tuple(with_roles(analysis, pack) for analysis in analyses), status)


def checked_word(word: str, pack: Pack) -> str:
    try:
        return Context(pack).word(nfc(word.strip()))
    except (RowError, SetAside) as error:
        raise MorphgoldError(f"{word!r} cannot be a word of this language: {error}") from error


def correct(
    project: Project, lang: str, said: Decision, tier: Tier, note: str | None, author: str | None
) -> None:
    """Put a decision in the place of the author's earlier one, unless it says nothing new."""
    store, word, author = project.store, said.word, author or current_user()
    ruling = Ruling(said, tier, note=note)
    with store.writing():
        evidence = store.evidence.of(lang, [word], notes=True)
        predictions = store.predictions.of(lang, [word], alternatives=True)
        seen = dict.fromkeys(map(display, frames.analyses(gold.candidates(evidence, predictions))))
        claims = claims_of([ruling._replace(seen="\n".join(seen) or None)])
        earlier = replaced_by(gold.decided(evidence).filter(author=author), [ruling])
        said_keys = [*frames.COLUMNS, "tier", "rank", "status", *(["note"] if note else [])]
        new, gone = difference(earlier, claims, said_keys)
        # The same adjudication again settles whatever has been said since.
        reopened = ruling.tier is Tier.ADJUDICATED and len(gold.disagreements(evidence))
        if len(new) or len(gone) or reopened:
            run = store.runs.add(lang, "correction", author=author)
            store.evidence.retract(lang, run, earlier)
            store.evidence.append(lang, run, claims)
        evidence = store.evidence.of(lang, [word])
    if not gold.disagreements(evidence).is_empty():
        others = sorted(set(gold.decided(evidence)["author"]) - {author})
        log.warning("%s decided otherwise; settle it with --adjudicate", " and ".join(others))


def retract(project: Project, lang: str, word: str, author: str | None) -> None:
    store, author = project.store, author or current_user()
    with store.writing():
        earlier = gold.decided(store.evidence.of(lang, [word])).filter(author=author)
        if earlier.is_empty():
            raise MorphgoldError(f"{author} has made no decision about {word!r} to retract")
        store.evidence.retract(lang, store.runs.add(lang, "correction", author=author), earlier)
