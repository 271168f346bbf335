"""From unified text back to numbered lines."""

import re
from dataclasses import dataclass, field

from controlplane.domain.diffs.writing import NO_FILE, lines_of
from controlplane.domain.paths import Path

SAME, REMOVED, ADDED = " ", "-", "+"
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass(slots=True)
class Line:
    sign: str
    text: str
    # Its numbers before and after. On the side that lacks it, that of the next line.
    old: int
    new: int
    # The text cut so that every second piece is a changed one. Empty where no word is marked.
    pieces: tuple[str, ...] = ()
    # The mapping, list or block of text that holds it, where that is known.
    holder: Path | None = None
    in_text: bool = False
    is_noise: bool = False


@dataclass
class File:
    """A name is empty on the side that lacks the file."""

    old_name: str
    new_name: str = ""
    lines: list[Line] = field(default_factory=list)


def parse(unified: str) -> list[File]:
    """Hunks are read by their line counts: a removed line that starts with `--` looks just like a header."""
    files: list[File] = []
    old = new = old_end = new_end = 0
    for text in unified.split("\n"):
        if text and (old < old_end or new < new_end):
            files[-1].lines.append(Line(text[0], text[1:], old, new))
            old, new = old + (text[0] != ADDED), new + (text[0] != REMOVED)
        elif hunk := _HUNK.match(text):
            (old, old_end), (new, new_end) = _range(hunk[1], hunk[2]), _range(hunk[3], hunk[4])
        elif text.startswith("--- "):
            files.append(File(_name(text)))
        elif text.startswith("+++ "):
            files[-1].new_name = _name(text)
    return files


def fill_in(file: File, after: str) -> bool:
    """Adds the unchanged lines that the hunks leave out, unless `after` is not the text that they were made from."""
    whole = lines_of(after)
    if any(whole[line.new - 1 : line.new] != [line.text] for line in file.lines if line.sign != REMOVED):
        return False
    lines: list[Line] = []
    old = new = 1

    def add_up_to(end: int) -> None:
        lines.extend(Line(SAME, text, old + step, new + step) for step, text in enumerate(whole[new - 1 : end - 1]))

    for line in file.lines:
        add_up_to(line.new)
        lines.append(line)
        old, new = line.old + (line.sign != ADDED), line.new + (line.sign != REMOVED)
    add_up_to(len(whole) + 1)
    file.lines = lines
    return True


def _range(start: str, length: str | None) -> tuple[int, int]:
    """An empty range names the line before it."""
    first = int(start) + (length == "0")
    return first, first + int(length or 1)


def _name(header: str) -> str:
    name = header[4:]
    return "" if name == NO_FILE else name[2:]
