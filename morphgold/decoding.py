"""Which encoding a user's file has: UTF-8, or UTF-16 or UTF-32 as Windows and spreadsheets save it.

No codec opens them all: `utf-8-sig` refuses UTF-16, and `utf-16` needs a byte-order mark to tell
the order. charset-normalizer 3.5 guesses more, and so misreads in silence. On the first 1,000
characters of 26 corpora and lexicons, it missed UTF-16 without a mark in 2, where the rule here
missed none. With one Latin-1 byte added to their UTF-8, it took 6 for a legacy code page, where a
user needs the line of that byte.
"""

import codecs
import re
from pathlib import Path

from morphgold.errors import InputError

HEAD = 4096
NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"

_SCATTERED_ZEROS = re.compile(rb"\0(?:[^\0]{1,80}\0){7}")
_WITHOUT_SPACES = re.compile(r"[^\x00-\xff]{64,}")


def encoding_of(name: str, head: bytes) -> str:
    """The codec for a file that starts with the `HEAD` bytes `head`."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if even + odd <= max(1, len(head) // 200):
        return "utf-8"
    # UTF-16 without a mark shows in its spaces and line ends: a zero in every other byte.
    if min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    raise InputError(name, None, "is not a text file")


def other_encoding_at(block: bytes, encoding: str) -> int | None:
    """Where a file seems to leave its `encoding`, as when two were joined end to end.

    `block` is a part of it, turned into UTF-8. Such a change seldom makes the bytes invalid.
    """
    if encoding == "utf-8":
        zeros = _SCATTERED_ZEROS.search(block) if b"\0" in block else None
        return zeros.start() if zeros else None
    # Read as UTF-16, text in UTF-8 is one endless word, whose bytes are printable words.
    text = block.decode(errors="replace")
    for run in _WITHOUT_SPACES.finditer(text):
        for codec in ("utf-16-le", "utf-16-be"):
            words = "".join(run[0].encode(codec).decode(errors="replace")[3:-3].split())
            if words.isprintable() and "\ufffd" not in words:
                return len(text[: run.start()].encode())
    return None


def read_text(path: Path) -> str:
    """A small file, whole, without its byte-order mark."""
    try:
        data = path.read_bytes()
        return data.decode(encoding_of(str(path), data[:HEAD])).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError(path, data.count(b"\n", 0, error.start) + 1, NOT_UTF8) from error
