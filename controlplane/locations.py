"""Where Modelward's files are: its data, and the templates and static files that ship with it."""

import os
from pathlib import Path

DATABASE_FILE = "modelward.sqlite3"
_PACKAGE = Path(__file__).resolve().parent


def default_data_dir(name: str = "data") -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "modelward" / name


def shipped(folder: str) -> Path:
    """A wheel holds the folder inside the package; a checkout holds it at the root."""
    bundled = _PACKAGE / "_data" / folder
    return bundled if bundled.is_dir() else _PACKAGE.parent / folder
