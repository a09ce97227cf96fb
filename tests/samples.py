"""Small texts and lexicons that were written for these tests, and ways to make them files."""

import polars as pl

HINDI = """\
लड़की ने किताब पढ़ी। लड़कियों ने किताबें पढ़ीं, और लड़कियाँ घर चली गईं।
लड़का घर चलता है। लड़के घरों से किताबों को लाते हैं, पर लड़कों ने 25 किताबें नहीं पढ़ीं!
कुल दस लोग कल कूल पहाड़ पर चलेंगे। वे चलते हैं, चलकर पढ़ते हैं और पढ़कर चलना चाहते हैं।
भारत की संपदा बड़ी है। भारतीय स्त्री भारत में पढ़ना और पढ़ाना चाहती है (hello).
"""

ENGLISH = """\
The years went quickly, and this year is not his year. Is it not? His bat is used for batting.
I use no bat, he uses a quick bat, and his friends used bats for 20 years.
It is not kind, it is not unkind; his kindness is not known. "Years ago," his friend said.
"""

DERIVATIONS = """\
quick\tquickly\tJ\tR\tly\tsuffix
kind\tunkind\tJ\tJ\tun\tprefix
kind\tkindness\tJ\tN\tness\tsuffix
unkind\tunkindness\tJ\tN\tness\tsuffix
no\tnot\tV\tN\tt\tsuffix
i\tis\tN\tN\ts\tsuffix
"""

INFLECTIONS = """\
year\tyears\tN|PL\tyear|s
use\tused\tV|PST\tuse|ed
use\tuses\tV|PRS;3;SG\tuse|s
bat\tbatting\tV|V.PTCP;PRS\tbat|ing
bat\tbats\tN|PL\tbat|s
hi\this\tN|PL\thi|s
unkindness\tunkindnesses\tN|PL\tunkindness|s
eat\tate\tV;PST\t-
rice\trice\tN;SG\t-
rice\tuncountable\tN;PL\t-
"""

HINDI_GOLD = """\
word\tsegments\troot
लड़कियों\tलड़क @@ियों\tलड़की
किताबें\tकिताब @@ें\tकिताब
भारतीय\tभारतीय\tभारतीय
गईं\t\tजा
"""


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(columns, *rows):
    return pl.DataFrame(list(rows), schema=columns.split(), orient="row")


def by_word(frame, column="segments"):
    return dict(frame.select("word", column).iter_rows())


def standing(workspace, word, lang="en"):
    """A word's split and tier in the gold, or None if it has left the gold."""
    entry = workspace.gold(lang).filter(word=word)
    return ("|".join(entry["segments"][0]), entry["tier"][0]) if len(entry) else None
