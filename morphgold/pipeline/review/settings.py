"""`[review]`."""

from pydantic import Field

from morphgold.morphology.analysis import Depth
from morphgold.pipeline.sections import Section


class ReviewSettings(Section):
    depth: Depth | None = None
    limit: int = Field(default=100, ge=0)
    double_share: float = Field(default=0.1, ge=0, le=1)


class ReviewPart(Section):
    review: ReviewSettings = ReviewSettings()
