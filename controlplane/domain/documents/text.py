"""From a file's bytes to the text of each of its documents."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

from controlplane.domain.errors import InvalidInput, Problem

MAX_BYTES = 4 * 1024 * 1024
MAX_DOCUMENTS = 2000

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_CONTENT = re.compile(r"^(?:---[ \t]+|(?!%|(?:---|\.\.\.)(?:\s|\Z))[ \t]*)[^\s#]", re.MULTILINE)
_FENCE = re.compile(r"^```[A-Za-z]*[ \t]*$", re.MULTILINE)
_MARKER = re.compile(r"^(?:---|\.\.\.)(?=\s|\Z)", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    text: str
    first_line: int


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32. Other encodings cannot be told apart, so they are refused."""
    _check_size(len(data))
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None:
        zeros = (data[:1] == b"\0", data[1:2] == b"\0")
        encoding = {(False, True): "utf-16-le", (True, False): "utf-16-be"}.get(zeros, "utf-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        message = f"byte 0x{data[error.start]:02x} is not valid {encoding.upper()}; save the file as UTF-8"
        raise InvalidInput.of([Problem(message, line=line)]) from None


def plain_lines(source: str | bytes) -> str:
    """The text, however it was saved."""
    if isinstance(source, str):
        _check_size(len(source[: MAX_BYTES + 1].encode(errors="replace")))
    text = decode(source) if isinstance(source, bytes) else source
    # Joining files leaves their byte order marks at the starts of lines, and DOS ends a file with Ctrl-Z.
    return re.sub(r"\r\n?", "\n", text).replace("\n\ufeff", "\n").lstrip("\ufeff").removesuffix("\x1a")


def split(source: str | bytes) -> list[Piece]:
    """Cuts at the document markers, so that a syntax error in one document does not hide the others' errors."""
    text = plain_lines(source)
    if text.lstrip().startswith("```"):  # copied from a chat or a Markdown page
        text = _FENCE.sub("---", text)
    if found := _UNPRINTABLE.search(text):
        message = f"the control character U+{ord(found[0]):04X} is not allowed; delete it, and save the file as UTF-8"
        raise InvalidInput.of([Problem(message, line=text.count("\n", 0, found.start()) + 1)])
    pieces: list[Piece] = []
    for piece in _pieces(text):
        if len(pieces) == MAX_DOCUMENTS:
            raise too_many_documents(piece.first_line)
        pieces.append(piece)
    return pieces


def too_many_documents(line: int) -> InvalidInput:
    message = f"a file may hold at most {MAX_DOCUMENTS} documents; split it"
    return InvalidInput.of([Problem(message, line=line)], code="too_large")


def _pieces(text: str) -> Iterator[Piece]:
    """Each piece runs from the end of the last one, so comments above a `---` at the top stay with their document."""
    start, line = 0, 1
    while content := _CONTENT.search(text, start):
        marker = _MARKER.search(text, content.end())
        end = marker.start() if marker else len(text)
        body = text[start:end]
        leading = re.match(r"(?:(?:---|\.\.\.)?[ \t]*+\n)*+", body)
        skipped = leading[0] if leading else ""
        yield Piece(body[len(skipped) :], line + skipped.count("\n"))
        start, line = end, line + body.count("\n")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        message = f"the file is larger than the limit of {MAX_BYTES // 1024**2} MiB; split it"
        raise InvalidInput.of([Problem(message)], code="too_large")
