import gzip
import io
import random

import pytest

from controlplane.domain.backup_file import Header, Reader, Table, write
from controlplane.domain.errors import InvalidInput

HEADER = Header("0.1.0", "2026-01-01T00:00:00+00:00", ["audit.0001_initial"])
CONTENT = [Table("audit.auditevent", ["id", "detail"]), [1, {"text": "ü\r\n🙂"}], [2, None]]


def packed():
    file = io.BytesIO()
    assert write(file, HEADER, CONTENT) == 2
    return file.getvalue()


def read(data):
    reader = Reader(io.BufferedReader(io.BytesIO(data)))
    return reader.header, list(reader.content())


def test_it_reads_the_same_packed_unpacked_and_saved_on_windows():
    plain = gzip.decompress(packed())
    for data in (packed(), plain, b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n")):
        assert read(data) == (HEADER, CONTENT)


def test_no_cut_or_flipped_bit_gives_other_data():
    chance = random.Random(1)
    for whole in (packed(), gzip.decompress(packed()).strip()):
        for position in range(len(whole)):
            with pytest.raises(InvalidInput):
                read(whole[:position])
            flipped = bytearray(whole)
            flipped[position] ^= 1 << chance.randrange(8)
            try:
                found = read(bytes(flipped))
            except InvalidInput:
                continue
            assert found == (HEADER, CONTENT)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "not_a_backup"),
        (b"SQLite format 3\0", "not_a_backup"),
        (gzip.compress(b"-- PostgreSQL database dump\n"), "not_a_backup"),
        (b'{"format":"modelward-backup","format_version":2}', "newer_backup"),
        (gzip.decompress(packed()).replace(b"[2,null]\n", b""), "damaged_backup"),
        (packed() + packed(), "damaged_backup"),
    ],
    ids=["empty", "sqlite", "dump", "newer", "row removed", "two in one"],
)
def test_other_files_are_refused_by_name(data, code):
    with pytest.raises(InvalidInput) as refusal:
        read(data)
    assert refusal.value.code == code
