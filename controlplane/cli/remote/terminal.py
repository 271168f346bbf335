"""All that the client commands print. Other people wrote most of it, so none of it may steer the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from controlplane.domain.plain_text import one_line

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
_IN_FILES = re.compile(f"[{_CONTROLS}]")
# These reorder a line, so that a diff would not read as what it does.
_IN_TEXT = re.compile(f"[{_CONTROLS}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def say(line: str) -> None:
    """Progress, a warning or an error, as one line on standard error."""
    _write(sys.stderr, one_line(line))


def show(text: str) -> None:
    _write(sys.stdout, _escaped(_IN_TEXT, text))


def show_to_person(text: str) -> None:
    """What must be read before a question is answered, wherever the result goes."""
    _write(sys.stderr, _escaped(_IN_TEXT, text))


def show_file(text: str) -> None:
    """YAML or JSON, which is UTF-8 whatever the terminal's encoding. No valid file holds a control character."""
    sys.stdout.buffer.write(_escaped(_IN_FILES, text).encode())
    sys.stdout.buffer.flush()


def show_json(value: object) -> None:
    _write(sys.stdout, json.dumps(value, indent=2))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [[heading.upper() for heading in headings], *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value in (None, "") else one_line(str(value))


def _escaped(unsafe: re.Pattern[str], text: str) -> str:
    return unsafe.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.removesuffix("\n").encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
