"""The backup file: JSON Lines, in gzip. Every later release must read what this one writes.

A header object comes first. An object naming a model and its columns starts each table, and each row is an array.
The last object holds the SHA-256 of all lines before it.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from io import BufferedReader
from typing import IO, Any

from controlplane.domain.errors import InvalidInput

_FORMAT, _FORMAT_VERSION = "modelward-backup", 1
_GZIP_MAGIC, _BOM = b"\x1f\x8b", b"\xef\xbb\xbf"
_LONGEST_HEADER, _LONGEST_LINE = 2**20, 2**28


@dataclass(frozen=True)
class Header:
    release: str
    made_at: str
    # As APP.NAME. They say what shape the rows have.
    migrations: list[str]


@dataclass(frozen=True)
class Table:
    model: str
    columns: list[str]


Row = list[Any]


def write(file: IO[bytes], header: Header, content: Iterable[Table | Row]) -> int:
    """Returns the number of rows. A value that JSON lacks, such as a time, is written as text."""
    digest, rows = hashlib.sha256(), 0
    with gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=file) as packed:

        def put(value: object) -> None:
            line = json.dumps(value, separators=(",", ":"), default=str).encode()
            digest.update(line)
            packed.write(line + b"\n")

        put({"format": _FORMAT, "format_version": _FORMAT_VERSION, **asdict(header)})
        for part in content:
            put(asdict(part) if isinstance(part, Table) else part)
            rows += not isinstance(part, Table)
        put({"sha256": digest.hexdigest()})
    return rows


def damaged(cause: str) -> InvalidInput:
    return InvalidInput(f"The backup is damaged: {cause}. Use another copy of it.", code="damaged_backup")


class Reader:
    """Also takes a file that a download has unpacked. Trust no row until `content` has ended without an error."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = gzip.GzipFile(fileobj=file, mode="rb") if file.peek(2)[:2] == _GZIP_MAGIC else file
        self._digest = hashlib.sha256()
        line = self._line(_LONGEST_HEADER).removeprefix(_BOM)
        if not line.startswith(f'{{"format":"{_FORMAT}"'.encode()):
            raise InvalidInput("This file was not made by `modelward backup`.", code="not_a_backup")
        match self._parsed(line):
            case {"format_version": int(newer)} if newer > _FORMAT_VERSION:
                raise InvalidInput("A newer Modelward made this backup. Restore it with that.", code="newer_backup")
            case {"release": str(release), "made_at": str(made_at), "migrations": [*migrations]} if migrations:
                self.header = Header(release, made_at, [str(each) for each in migrations])
            case _:
                raise damaged("its first line is incomplete")

    def content(self) -> Iterator[Table | Row]:
        while line := self._line(_LONGEST_LINE):
            expected = self._digest.hexdigest()
            match self._parsed(line):
                case list(row):
                    yield row
                case {"model": str(model), "columns": list(columns)}:
                    yield Table(model, columns)
                case {"sha256": found} if found == expected and not self._line(1):
                    return
                case _:
                    raise damaged("it does not match its checksum")
        raise damaged("it ends too early")

    def _line(self, longest: int) -> bytes:
        try:
            return self._file.readline(longest).strip()
        except EOFError:
            raise damaged("it ends too early") from None
        except (gzip.BadGzipFile, zlib.error):
            raise damaged("it cannot be unpacked") from None

    def _parsed(self, line: bytes) -> Any:
        self._digest.update(line)
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise damaged("a line is cut short or garbled") from None
