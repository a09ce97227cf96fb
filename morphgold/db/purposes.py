"""What may be shown, learned from, published or scored against. Nothing else decides that.

A caller says what it wants a language's data for, and gets what that purpose may see.
"""

from enum import Enum, auto

from morphgold.db.sources import Source


class Purpose(Enum):
    SHOW = auto()
    """For the people of this workspace, and their exports."""
    LEARN = auto()
    """For a model or a tokenizer."""
    ASK = auto()
    """For an LLM or a reviewer, whose answers are learned from."""
    PUBLISH = auto()
    SCORE = auto()
    TRACE = auto()
    """For the history of a word, and to keep the store itself in order."""

    def sees(self, source: Source) -> bool:
        match self:
            case Purpose.TRACE:
                return True
            case Purpose.SCORE:
                return source.held_out
            case Purpose.PUBLISH:
                # The test split of a pulled release is public, and belongs in the next one.
                return source.redistribute and (source.is_release or not source.held_out)
            case _:
                return not source.held_out
