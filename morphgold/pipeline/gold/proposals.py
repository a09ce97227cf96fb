"""Full-depth analyses for a reviewer to choose from."""

from collections.abc import Sequence

from morphgold.morphology import gold
from morphgold.morphology.analysis import Analysis, Tier
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.project import Project


def proposals(project: Project, lang: str, words: Sequence[str]) -> dict[str, list[Analysis]]:
    """Up to eight distinct analyses of each word, best first. Without a model, rules answer."""
    from morphgold.decompose.chains.lessons import Teaching
    from morphgold.decompose.choices import choices
    from morphgold.decompose.segmenter import Segmenter

    if not words:
        return {}
    store, pack, target = project.store, project.pack(lang), SegmenterTarget.of(project, lang)
    if target.is_usable:
        model = Segmenter.load(target.path)
    else:
        model = Segmenter.train(pack, store.corpora.word_counts(lang), Teaching.nothing().labels)
    with store.reading():
        evidence, nothing = store.evidence.of(lang, words), store.predictions.of(lang, ())
    labels = gold.resolve(evidence, nothing, pack, min_tier=Tier.LLM_VERIFIED, with_morphs=True)
    return choices(model, list(dict.fromkeys(words)), labels)
