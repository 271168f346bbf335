"""What `backup` and `restore` share: they reach the data of either form, embedded or production."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from controlplane.domain.errors import Unavailable
from controlplane.locations import default_data_dir


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir",
        type=Path,
        default=Path(os.environ.get("MODELWARD_DATA_DIR") or default_data_dir()),
        help="as for `serve`; DATABASE_URL comes first (default: %(default)s)",
    )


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
