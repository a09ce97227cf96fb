"""Full-depth analyses for a reviewer to choose from."""

from collections.abc import Sequence

from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis
from morphgold.pipeline.gold import lookup
from morphgold.pipeline.project import Project


def proposals(project: Project, lang: str, words: Sequence[str]) -> dict[str, list[Analysis]]:
    """Up to eight distinct analyses of each word, best first."""
    proposed: dict[str, list[Analysis]] = {word: [] for word in words}
    if proposed:
        for analysis in frames.analyses(lookup.predict(project, lang, list(proposed))):
            proposed[analysis.word].append(analysis)
    return proposed
