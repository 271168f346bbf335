"""Keeping other people's text harmless where it is stored or opened."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Some spreadsheets split at a semicolon, tab or line break even inside quotes, so a cell can begin there too.
_FORMULA_START = re.compile('(?:^|(?<=[;\t\r\n]))(?=[\\s"]{0,400}[-=+@\uff0d\uff1d\uff0b\uff20])')


def storable(text: str) -> str:
    """Without what a database or UTF-8 refuses."""
    return _UNSTORABLE.sub("\ufffd", text)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def spreadsheet_cell(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    return _FORMULA_START.sub("'", text)
