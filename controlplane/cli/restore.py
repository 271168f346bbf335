"""`modelward restore`: loads a backup, and holds every service until it has been compared with its cluster."""

import argparse
import sys
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from typing import cast

from controlplane.cli import embedded, stored_data
from controlplane.domain.backup_file import Reader
from controlplane.domain.errors import InvalidInput, ModelwardError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="made by `modelward backup`; - is standard input")
    parser.add_argument("--replace", action="store_true", help="lose all that the database holds now")
    parser.add_argument("--forget-lost", action="store_true", help="erase the credentials that no key opens")
    stored_data.add_data_dir(parser)


def run(arguments: argparse.Namespace) -> int:
    data_dir = stored_data.data_dir_of(arguments)
    try:
        with ExitStack() as stack:
            backup = Reader(stack.enter_context(_source(arguments.file)))
            if stored_data.is_embedded():
                stack.enter_context(embedded.locked(data_dir))
            stack.enter_context(stored_data.opened(data_dir))
            from apps.operations import backups

            lost = backups.restore(backup, replace=arguments.replace, forget_lost=arguments.forget_lost)
    except ModelwardError as error:
        error.detail += " Nothing was changed."
        raise
    for name in lost:
        embedded.say(f"Enter the credential of {name} again.")
    embedded.say(
        f"Restored the backup of {backup.header.made_at[:10]}. Start Modelward and open /restore/ as a site admin: "
        "open changes, and services that differ from their cluster, wait there for your decision."
    )
    return 0


def _source(name: str) -> BufferedReader:
    try:
        return cast(BufferedReader, sys.stdin.buffer) if name == "-" else Path(name).expanduser().open("rb")
    except OSError as error:
        raise InvalidInput(f"Cannot read {name}: {error.strerror}.") from None
