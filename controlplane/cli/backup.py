"""`modelward backup`: all stored data in one file, while Modelward runs."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from controlplane.cli import stored_data
from controlplane.cli.embedded import say
from controlplane.domain.backup_file import Reader
from controlplane.domain.errors import InvalidInput, ModelwardError
from controlplane.locations import DATABASE_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="such as modelward.jsonl.gz; - is standard output")
    stored_data.add_data_dir(parser)


def run(arguments: argparse.Namespace) -> int:
    data_dir = stored_data.data_dir_of(arguments)
    if stored_data.is_embedded() and not (data_dir / DATABASE_FILE).exists():
        raise InvalidInput(f"There is no database in {data_dir}. Give --data-dir, or set DATABASE_URL.")
    try:
        with _destination(arguments.file) as file, stored_data.opened(data_dir):
            from apps.operations import backups, startup

            rows = backups.back_up(file)
    except OSError as error:
        raise ModelwardError(f"Cannot write {arguments.file}: {error.strerror}.") from None
    say(f"Backed up {rows} rows. The backup holds no key: keep {startup.key_source()} too, in another place.")
    return 0


@contextmanager
def _destination(name: str) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, and only its owner can read it."""
    if name == "-":
        if sys.stdout.isatty():
            raise InvalidInput("A terminal would garble the backup. Redirect the output, and ask for no TTY.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(name).expanduser()
    if path.exists() and not _may_replace(path):
        raise InvalidInput(f"{path} exists and is not a backup, so it is left alone. Name another file.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".modelward-") as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        try:
            return not file.peek(1) or bool(Reader(file).header)
        except InvalidInput:
            return False
