"""Several files as one manifest, and the way back from a line of it to the file that it came from."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from controlplane.domain.documents.text import MAX_BYTES, split
from controlplane.domain.errors import InvalidInput, Problem

_SEPARATOR = "---\n"
_OTHER_LINE = re.compile(r"\b(first|defined) on line (\d+)")


@dataclass(frozen=True)
class _Part:
    start: int
    file: str
    first_line: int


class Bundle:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._parts: list[_Part] = []
        self._next_line, self._size = 1, 0

    def add(self, file: str, data: bytes) -> int:
        """Returns the number of documents. Each keeps the text that it would have if its file were sent alone."""
        pieces = split(data)
        for piece in pieces:
            text = piece.text if piece.text.endswith("\n") else f"{piece.text}\n"
            self._texts.append(text)
            self._parts.append(_Part(self._next_line, file, piece.first_line))
            self._next_line += text.count("\n") + 1
            self._size += len(text.encode()) + len(_SEPARATOR)
        if self._size > MAX_BYTES + len(_SEPARATOR):
            message = f"with this file, the documents pass the limit of {MAX_BYTES // 1024**2} MiB; send fewer at once"
            raise InvalidInput.of([Problem(message)], code="too_large")
        return len(pieces)

    @property
    def manifest(self) -> str:
        return _SEPARATOR.join(self._texts)

    def place_of(self, line: int) -> str:
        """`FILE:LINE` for a line of the manifest."""
        part = self._parts[max(0, bisect_right(self._parts, line, key=lambda part: part.start) - 1)]
        return f"{part.file}:{line - part.start + part.first_line}"

    def describe(self, problem: Problem) -> str:
        message = _OTHER_LINE.sub(lambda found: f"{found[1]} at {self.place_of(int(found[2]))}", problem.message)
        place = self.place_of(problem.line) if problem.line else None
        return ": ".join(filter(None, [place, problem.field, message]))
