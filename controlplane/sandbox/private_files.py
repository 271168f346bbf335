"""Files that hold passwords, tokens and keys."""

import tempfile
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Mode 0600 from the first byte, and whole or not there at all."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(text)
    Path(draft.name).replace(path)
