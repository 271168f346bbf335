"""What `backup` and `restore` share: they reach the data of either form, embedded or production."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from controlplane.domain.errors import InvalidInput, Unavailable
from controlplane.locations import default_data_dir


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data-dir", type=Path, help="as for `serve`; not with DATABASE_URL")


def data_dir_of(arguments: argparse.Namespace) -> Path:
    # Passing over either would back up, or replace, another database than the one that was meant.
    if arguments.data_dir and not is_embedded():
        raise InvalidInput(
            "--data-dir and DATABASE_URL each name a database. Drop one; MODELWARD_DATA_DIR can name the keys' folder."
        )
    return Path(arguments.data_dir or os.environ.get("MODELWARD_DATA_DIR") or default_data_dir()).expanduser()


def is_embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


@contextmanager
def opened(data_dir: Path) -> Iterator[None]:
    """Loads Django. Nothing of `apps` can be imported before this."""
    import django
    from django.db import DatabaseError

    os.environ.update(MODELWARD_DATA_DIR=str(data_dir), DJANGO_SETTINGS_MODULE="controlplane.settings")
    django.setup()
    from apps.operations import startup

    startup.require_database()
    try:
        yield
    except DatabaseError as error:
        raise Unavailable(f"The database failed: {startup.cause_of(error)}.") from None
