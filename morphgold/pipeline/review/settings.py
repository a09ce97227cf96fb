"""`[review]`."""

from pydantic import Field

from morphgold.pipeline.sections import AskedDepth, Section


class ReviewSettings(Section):
    depth: AskedDepth | None = None
    limit: int = Field(default=100, ge=0)
    double_share: float = Field(default=0.1, ge=0, le=1)


class ReviewPart(Section):
    review: ReviewSettings = ReviewSettings()
