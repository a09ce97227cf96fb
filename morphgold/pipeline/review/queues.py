"""Deciding which words go before reviewers, and storing them as tasks."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from morphgold.db.purposes import Purpose
from morphgold.errors import MorphgoldError
from morphgold.morphology import frames, gold
from morphgold.morphology.analysis import Analysis, AnalysisError, Depth, Tier
from morphgold.morphology.notation import parse
from morphgold.morphology.script import nfc
from morphgold.pipeline.gold import corrections, lookup, scoring
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.project import Project
from morphgold.pipeline.review.settings import ReviewPart
from morphgold.verify.llm.summary import left_for_people
from morphgold.verify.review import audit, ledger
from morphgold.verify.review.adjudication import unsettled
from morphgold.verify.review.cards import Dealer
from morphgold.verify.review.replies import Verdict
from morphgold.verify.review.tasks import (
    Queue,
    State,
    Task,
    add_tasks,
    dump_analyses,
    new_key,
    read_tasks,
)
from morphgold.verify.review.teaching import most_instructive

TOPPED_UP = (Queue.LLM, Queue.SUSPECT, Queue.LEARN)


@dataclass(frozen=True, kw_only=True)
class Order:
    """What a user asks to have reviewed."""

    queue: Queue | None = None
    limit: int | None = None
    words: Sequence[str] = ()
    root: str | None = None
    affix: str | None = None
    double_share: float | None = None

    @property
    def names_words(self) -> bool:
        return bool(self.words or self.root or self.affix)


class Queues:
    """The queues of a language, in one state of the store. Use it inside `store.writing()`."""

    def __init__(self, project: Project, lang: str, depth: Depth | None = None) -> None:
        self._project, self._store, self._lang = project, project.store, lang
        self._settings = project.settings(ReviewPart).review
        self._language = project.language(lang)
        self._shown = self._language.to(Purpose.SHOW)
        self._asked_depth = depth or self._settings.depth

    @cached_property
    def depth(self) -> Depth:
        """Unless it is set, that of most labels: reviewers keep to the gold's convention."""
        if self._asked_depth:
            return self._asked_depth
        labels = self._shown.labels.filter(pl.col("tier") != Tier.LLM_VERIFIED.value)
        shallow = 2 * len(labels.filter(depth=Depth.INFLECTION.value)) > len(labels)
        return Depth.INFLECTION if shallow else Depth.FULL

    @cached_property
    def _entries(self) -> pl.DataFrame:
        return self._shown.entries(depth=self.depth)

    @cached_property
    def dealer(self) -> Dealer:
        return Dealer(self._store, self._lang, self._language.pack, self.depth, self._entries)

    def _tasks(self) -> list[Task]:
        return list(read_tasks(self._store, self._lang).values())

    def fill(self, order: Order, place: str) -> None:
        """Hand out to a place what is due. The automatic queues are topped up to the limit."""
        if order.names_words:
            self._add(dict.fromkeys(self._named(order), Queue.CHOSEN), order, place)
            return
        if order.queue is Queue.CHOSEN:
            raise MorphgoldError("name the words to review with --word, --file, --root or --affix")
        self._give_back(place)
        if order.queue in (None, Queue.ADJUDICATION):
            self._adjudicate(place)
        if order.queue in (None, Queue.AUDIT):
            drawn = [t.key for t in self._tasks() if t.place is None and t.state == State.OPEN]
            self._store.reviews.update_tasks({key: {"place": place} for key in drawn})
        queues = [queue for queue in TOPPED_UP if order.queue in (None, queue)]
        limit = self._settings.limit if order.limit is None else order.limit
        if queues and (room := limit - self._waiting(queues, place)) > 0:
            self._add(self._choose(queues, room), order, place)

    def _waiting(self, queues: Collection[str], place: str) -> int:
        """A task that one reviewer has answered or skipped must not keep them from getting more."""
        begun = set(self._answers["key"])
        return sum(
            task.queue in queues and task.key not in begun and not task.parent
            for task in self._tasks()
            if (task.place, task.state) == (place, State.OPEN)
        )

    @cached_property
    def _answers(self) -> pl.DataFrame:
        return ledger.current_answers(self._store, self._lang)

    def _busy(self) -> set[str]:
        return {task.word for task in self._tasks() if task.state == State.OPEN}

    def _choose(self, queues: Sequence[Queue], room: int) -> dict[str, Queue]:
        settled = gold.standing(self._shown.evidence).filter(gold.BY_PEOPLE)["word"]
        reserved = self._entries.filter(~self._language.to(Purpose.ASK).admits)["word"]
        answered = self._answers.filter(~pl.col("verdict").is_in(ledger.NO_ANSWER))["word"]
        taken = {*self._busy(), *settled, *reserved, *answered}
        chosen: dict[str, Queue] = {}
        for queue in queues:
            # Beside `learn`, each of the others gets at most a quarter.
            share = room - len(chosen) if queue is queues[-1] else room // 4
            if queue is Queue.LEARN:
                words = self._instructive({*taken, *chosen}, share)
            elif queue is Queue.LLM:
                words = left_for_people(self._store, self._lang)["word"].to_list()
            else:
                words = list(self._suspects)
            free = [word for word in words if word not in taken and word not in chosen]
            chosen |= dict.fromkeys(free[:share], queue)
        return chosen

    def _instructive(self, taken: set[str], count: int) -> list[str]:
        word, labels = pl.col("word"), self._shown.labels
        pool = self._entries.filter(pl.col("source").is_null(), ~word.is_in(taken))
        # `Years` takes the decision about `years`.
        lowered = word.str.to_lowercase()
        pool = pool.filter((word == lowered) | ~lowered.is_in(self._entries["word"].implode()))
        taught = labels.filter(pl.col("tier") != Tier.LLM_VERIFIED.value)["word"]
        return most_instructive(pool, sorted({*taught, *self._busy()}), count)

    @cached_property
    def _suspects(self) -> dict[str, str | None]:
        """What screening doubts and what the model disputes by turns, with the model's proposal."""
        doubted = self._entries.filter("doubted").select("word", proposal=pl.lit(None, pl.String))
        lists = [doubted]
        if SegmenterTarget.of(self._project, self._lang).is_usable:
            # An entry with only a root is irregular, so the model was bound to get it wrong.
            split = self._entries.drop_nulls("segments").select("word")
            disputes = scoring.disputes(self._project, self._lang)
            disputes = disputes.join(split, on="word", maintain_order="left")
            lists.append(disputes.select("word", "proposal"))
        ranked = pl.concat(words.with_row_index() for words in lists).sort("index", "word")
        return dict(ranked.drop("index").iter_rows())

    def _named(self, order: Order) -> list[str]:
        words = [corrections.checked_word(word, self._language.pack) for word in order.words]
        entries = self._entries
        if order.root:
            entries = entries.filter(frames.pieces("root").list.contains(nfc(order.root.strip())))
        if order.affix:
            entries = entries.filter(_has_affix(nfc(order.affix.strip())))
        if order.root or order.affix:
            if entries.is_empty():
                asked = {"root": order.root, "affix": order.affix}
                what = " and ".join(f"the {k} {v!r}" for k, v in asked.items() if v)
                raise MorphgoldError(f"no word of {self._lang} has {what} at depth {self.depth}")
            decided = gold.decided(self._shown.evidence)
            words.extend(
                entries.join(decided, on="word", how="anti", maintain_order="left")["word"]
            )
        busy = self._busy()
        # The limit counts the words that are waiting, so that the same order again adds none.
        return [word for word in list(dict.fromkeys(words))[: order.limit] if word not in busy]

    def _proposals(self, chosen: Mapping[str, Queue]) -> dict[str, list[Analysis]]:
        """Analyses that the store does not have."""
        proposals = defaultdict(list)
        for word in (word for word, queue in chosen.items() if queue is Queue.SUSPECT):
            with suppress(AnalysisError):
                proposals[word].append(parse(word, self._suspects[word] or "", self.depth))
        unknown = sorted(chosen.keys() - set(self._entries["word"]))
        if unknown and SegmenterTarget.of(self._project, self._lang).is_usable:
            guesses = lookup.predict(self._project, self._lang, unknown)
            for analysis in frames.analyses(guesses):
                proposals[analysis.word].append(analysis)
        return proposals

    def _new(self, chosen: Mapping[str, Queue]) -> list[Task]:
        if not chosen:
            return []
        candidates = self.dealer.candidates(list(chosen), self._proposals(chosen))
        return [
            Task(
                word=word,
                queue=queue.value,
                depth=self.depth.value,
                candidates=dump_analyses(candidates[word]),
            )
            for word, queue in chosen.items()
        ]

    def _add(self, chosen: Mapping[str, Queue], order: Order, place: str) -> None:
        share = self._settings.double_share if order.double_share is None else order.double_share
        # Every so-manieth task, so that the share is exact and spread over easy and hard words.
        before = sum(task.queue in (*TOPPED_UP, Queue.CHOSEN) for task in self._tasks())
        tasks = [
            replace(task, place=place, reviewers=1 + int((n + 1) * share) - int(n * share))
            for n, task in enumerate(self._new(chosen), before)
        ]
        add_tasks(self._store, self._lang, tasks)

    def _adjudicate(self, place: str) -> None:
        reasons = unsettled(self._shown.evidence, self._answers)
        waiting = [
            t for t in self._tasks() if (t.queue, t.state) == (Queue.ADJUDICATION, State.OPEN)
        ]
        self.withdraw([task for task in waiting if task.word not in reasons])
        # An unreadable adjudication goes back to its author.
        mending = self._answers.filter(
            verdict=Verdict.UNREADABLE.value, queue=Queue.ADJUDICATION.value
        )
        busy = self._busy() | set(mending["word"])
        due = {word: Queue.ADJUDICATION for word in reasons if word not in busy}
        tasks = [replace(task, place=place, message=reasons[task.word]) for task in self._new(due)]
        add_tasks(self._store, self._lang, tasks)

    def _give_back(self, place: str) -> None:
        """A task for the author of each unreadable answer, in the place where they gave it."""
        tasks = read_tasks(self._store, self._lang)
        unreadable = self._answers.filter(verdict=Verdict.UNREADABLE.value)
        due = {(row["key"], row["reviewer"]): row for row in unreadable.iter_rows(named=True)}
        out = [task for task in tasks.values() if task.parent and task.state == State.OPEN]
        self.withdraw([task for task in out if (task.parent, task.assignee) not in due])
        sent = {(task.parent, task.assignee) for task in out}
        again = []
        for (key, reviewer), row in due.items():
            if (key, reviewer) not in sent and tasks[key].place == place:
                text = ledger.said_in(row["given"], "text")[:200]
                wrote = f"{reviewer} wrote “{text}”" if text else f"{reviewer} answered"
                first = replace(tasks[key], remote=None, stamp=None, state=State.OPEN.value)
                message = f"{wrote}, which could not be read: {row['reason'][:400]}."
                returned = replace(first, key=new_key(), parent=key, assignee=reviewer, reviewers=1)
                again.append(replace(returned, message=message, drawn_tier=None))
        add_tasks(self._store, self._lang, again)

    def withdraw(self, tasks: Sequence[Task]) -> None:
        """An answer that still comes for one of them is recorded."""
        self._store.reviews.update_tasks({t.key: {"state": State.WITHDRAWN.value} for t in tasks})

    def draw_audit(self, size: int, seed: int | None) -> None:
        if any((t.queue, t.state) == (Queue.AUDIT, State.OPEN) for t in self._tasks()):
            raise MorphgoldError(
                f"the last audit of {self._lang} still has open tasks; finish them, or withdraw "
                "them with `morphgold review clear --queue audit`"
            )
        drawn = dict(audit.draw(self._entries, size, seed))
        if not drawn:
            raise MorphgoldError(f"{self._lang} has no gold to audit; run `morphgold decompose`")
        tasks = self._new(dict.fromkeys(drawn, Queue.AUDIT))
        tiers = dict(self._entries["tier"].value_counts().sort("tier").iter_rows())
        tasks = [replace(task, drawn_tier=drawn[task.word]) for task in tasks]
        add_tasks(self._store, self._lang, tasks, "audit", tiers=tiers, depth=self.depth.value)


def _has_affix(affix: str) -> pl.Expr:
    """`un-` and `un#` are a prefix, `-ing` and `#ing` a suffix, and a bare form is either."""
    form, roles = affix.strip("-#"), "psc"
    if form != affix:
        roles = "sc" if affix[0] in "-#" else "p"

    def holds(row: dict[str, str | None]) -> bool:
        forms = ((row[column] or "").split(" ") for column in ("segments", "canonical"))
        pairs = (pair for morphs in forms for pair in zip(morphs, row["roles"] or "", strict=False))
        return any(morph == form and role in f"{roles}u" for morph, role in pairs)

    return pl.struct("segments", "canonical", "roles").map_elements(holds, return_dtype=pl.Boolean)
