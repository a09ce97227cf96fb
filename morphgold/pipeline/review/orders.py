"""What a user asks to have reviewed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from morphgold.errors import MorphgoldError, member
from morphgold.pipeline.review.settings import ReviewSettings
from morphgold.verify.review.tasks import Queue


@dataclass(frozen=True, kw_only=True)
class Order:
    queue: Queue | None = None
    limit: int | None = None
    words: Sequence[str] = ()
    root: str | None = None
    affix: str | None = None
    family: str | None = None
    double_share: float | None = None

    @classmethod
    def of(
        cls,
        queue: str | None,
        limit: int | None,
        words: Iterable[str] = (),
        root: str | None = None,
        affix: str | None = None,
        family: str | None = None,
        double_share: float | None = None,
    ) -> Self:
        ReviewSettings.of(limit=limit, double_share=double_share)
        order = cls(
            queue=member(Queue, queue) if queue else None,
            limit=limit,
            words=[words] if isinstance(words, str) else list(words),
            root=root,
            affix=affix,
            family=family,
            double_share=double_share,
        )
        if family is not None and (order.names_words or order.queue not in (None, Queue.FAMILY)):
            raise MorphgoldError("--family goes with no other choice of words or of a queue")
        if order.queue is Queue.CHOSEN and not order.names_words:
            raise MorphgoldError("name the words to review with --word, --file, --root or --affix")
        return order

    @property
    def names_words(self) -> bool:
        return bool(self.words or self.root or self.affix)
