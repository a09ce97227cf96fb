"""`sutra` reads the boundaries of corpus words."""

from typing import TYPE_CHECKING

from morphgold.tokenizers.defaults import GAMMA, SCHEDULE, Schedule
from morphgold.tokenizers.kinds.kind import Material, Option, TokenizerKind

if TYPE_CHECKING:
    from polars import DataFrame

    from morphgold.morphology.pack import Pack
    from morphgold.tokenizers.base import Tokenizer


def _gold(entries: "DataFrame", pack: "Pack") -> "DataFrame":
    from morphgold.morphology.split_tables import boundaries

    return boundaries(entries.filter(entries["count"] > 0), pack)


def _train(material: Material, vocab_size: int, gamma: float, schedule: Schedule) -> "Tokenizer":
    from morphgold.tokenizers.sutra import train_sutra

    return train_sutra(
        material.pretokens, material.gold, vocab_size, gamma=gamma, schedule=schedule
    )


KIND = TokenizerKind(
    train=_train,
    options={
        "gamma": Option(float, GAMMA, "the rigidity at the first merge.", {"ge": 0, "le": 100}),
        "schedule": Option(Schedule, SCHEDULE, "how the rigidity falls, linear or exponential."),
    },
    gold=_gold,
)
