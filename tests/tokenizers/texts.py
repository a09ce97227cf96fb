"""Texts that try a tokenizer, and the kinds to try."""

from hypothesis import strategies as st

PLAIN = ["morph", "sutra", "bpe", "unigram", "sentencepiece", "superbpe"]
EXACT = [*PLAIN, "morphpiece", "fused", "morphtok"]
EVERY = [*EXACT, "wordpiece", "flota"]

FRAGMENTS = [
    *("batting", "Batting", "BATTING", "bAtting", "bating", "years", "unkind", "yearbats", "uses"),
    *("kindness", "लड\u093cकियों", "ल\u095cकियों", "\u0931", "र\u093c", "स्त्री", "्", "ि", "e\u0301"),
    *(
        " ",
        "  ",
        "\t",
        "\n",
        "\r\n",
        "\0",
        "\u00a0",
        "\u200c",
        "\u200d",
        "\ufeff",
        "👩\u200d🔬",
        "漢",
        "İ",
    ),
    *("#", "#ing", "_bat", "▁", "Ġ", "<0x41>", "<|endoftext|>", "<|pad|>", "<|glued|>", "'", " ."),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=10).map("".join)
