"""The tagger's feature templates.

A weight's place is a hash of its template's number, so saved models depend on the numbers: never
change or reuse one. "As a word" is a count in the corpus, and "as a morph" one in the labels.
A skeleton has all vowels alike, so that -lar and -ler share one. A pattern has all consonants
alike too.
"""

from enum import IntEnum


class Cut(IntEnum):
    """Of a boundary. Its head is all of the word before it, and its tail all that is after."""

    LETTERS_AROUND = 1
    LENGTHS = 2
    TAIL_AND_CASE = 3
    TAIL_AND_HEAD_LENGTH = 4
    HEAD = 5
    HEAD_AS_WORD = 6
    HEAD_AS_WORD_AND_TAIL = 7
    TAIL_AS_WORD = 8
    HEAD_BRANCHING = 9
    """How many words begin with the head, and how many of them go on with the same letter."""
    TAIL_BRANCHING = 10
    HEAD_CUT_RATE = 11
    """How many labelled words begin with the head, and how many of them are cut after it."""
    TAIL_CUT_RATE = 12
    TAIL_AND_SISTER = 13
    """Once for each other ending that the head takes in the corpus."""

    # At full depth only.
    SKELETON_AROUND = 50
    TAIL_SKELETON = 51
    PATTERN_AROUND = 52
    SISTERS_AND_HEAD_LENGTH = 53
    """How many other endings the head takes."""
    SISTERS_HERE_AND_NEXT = 54
    SISTERS_HERE_AND_BEFORE = 55


class Edge(IntEnum):
    """Of a morph: a span of the word, and the rewrite that makes it a canonical form."""

    LENGTH_AND_CASE = 20
    AS_MORPH = 21
    AS_WORD = 22
    AS_MORPH_AND_AS_WORD = 23
    AS_MORPH_AND_AS_RUN = 24
    """A run is two or more morphs of a label that spell the same form."""
    REWRITE_AND_LAST_2 = 25
    REWRITE_AND_LAST_4 = 26
    FIRST_2 = 27

    # Of a form that the labels have.
    FORM = 28
    FORM_AND_PLACE = 29
    FORM_AND_NEXT_1 = 30
    FORM_AND_NEXT_3 = 31
    FORM_AND_PREVIOUS_1 = 32
    FORM_AND_PREVIOUS_3 = 33

    # Of a morph that is rewritten or comes first.
    REWRITE_AND_ATTESTATION = 34
    """How often what it gives occurs as a word and as a morph."""
    REWRITE_AND_SEAM = 35
    """The letter on each side of the morph's end."""
    REWRITE_AND_NEXT_2 = 36
    REWRITE_AND_NEXT_5 = 37
    REWRITE_AND_EARLIER_LETTER = 38

    # Of the first morph.
    AS_ROOT = 39
    AS_WORD_BESIDE_WHOLE_WORD = 40
    REWRITE_AND_SISTER = 41

    # At full depth only.
    SISTERS = 70
    AS_BEGINNING = 71
    """How many words of the corpus begin with the form."""
    AS_END = 72
    STANDING_AND_NEXT_4 = 73
    """Its standing is its rough length, and how often it occurs as a word, a morph and a run."""
    STANDING_AND_PREVIOUS_4 = 74
    REWRITE_AND_LAST_3 = 75
    REWRITE_AND_LAST_6 = 76
    FIRST_4 = 77
    PATTERN = 78
    AS_SKELETON = 79
    SKELETON_AND_PLACE = 80
    SKELETON_AND_PREVIOUS_1 = 81
    SKELETON_AND_NEXT_2 = 82
    OPENING = 83
    """How often the word up to this inner morph, restored, occurs as a word, a morph and a run."""
