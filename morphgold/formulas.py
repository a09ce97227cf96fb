"""Keeping a spreadsheet from running a cell as a formula, and getting the cell back.

Which character parts the cells is up to the spreadsheet and its locale, whatever the file's writer
meant. So a cell may start after any tab, comma or semicolon, and behind spaces and quotes.
"""

import re

_CELL_START = r"""((?:^|[\t\r\n,;])(?:[^\S\t\r\n]|["\0\ufeff])*+)"""
_SIGN = "[-=+@－＝＋＠]"
# A sign alone is no formula. What looks guarded already is guarded again, to come back as it was.
_FORMULA = re.compile(rf"{_CELL_START}(?='+{_SIGN}|{_SIGN}[^\t])")
_GUARD = re.compile(rf"{_CELL_START}'(?='*{_SIGN})")


def guarded(text: str) -> str:
    """A cell or a row, with a `'` before each sign that could start a formula."""
    return _FORMULA.sub(r"\1'", text)


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return _GUARD.sub(r"\1", text)
