"""What indic-nlp-library does for us: cutting sentences and finding spelling variants."""

import re
from collections.abc import Callable
from functools import lru_cache

from morphgold.morphology.script import lower

_LANGUAGES = {"as", "bn", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "sa", "ta", "te"}
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+(?![a-z])|(?<=[。！？])")


def split_sentences(text: str, lang: str) -> list[str]:
    if lang not in _LANGUAGES:
        return _SENTENCE_END.split(text)
    from indicnlp.tokenize.sentence_tokenize import sentence_split

    # Many Hindi texts type a bar for the danda.
    return [str(s) for part in re.split(r"(?<= \|) ", text) for s in sentence_split(part, lang)]


@lru_cache(maxsize=16)
def speller(lang: str) -> Callable[[str], str]:
    """A function that gives the spelling variants of a word the same key.

    The key ignores case, nukta, joiners and how a nasal is written. It loses information, so it
    links words and never stands in for one.
    """
    if lang not in _LANGUAGES:
        return lower
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory

    normalizer = IndicNormalizerFactory().get_normalizer(
        lang, remove_nuktas=True, nasals_mode="to_anusvaara_strict"
    )
    candrabindu = str.maketrans("\u0901\u0a81", "\u0902\u0a82")
    return lambda word: str(normalizer.normalize(word)).translate(candrabindu)
