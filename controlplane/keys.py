"""Keys for an installation that is given none: made at first start and kept in the data directory."""

import contextlib
import os
import tempfile
from pathlib import Path

from cryptography.fernet import Fernet


def stored_key(path: Path) -> str:
    if not path.exists():
        # Linked into place whole, so that two processes starting together agree on one key.
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, contextlib.suppress(FileExistsError):
            draft.write(Fernet.generate_key())
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
