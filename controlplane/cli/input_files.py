"""What the commands that read a file share: reading it, and writing results and problems."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from controlplane.domain.documents import MAX_BYTES, dump_yaml
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject


def read_file(name: str) -> bytes:
    """One byte past the limit is enough to refuse the file."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput.of([Problem(f"cannot be read: {error.strerror}; check the path")]) from None


def print_objects(objects: Sequence[JsonObject], output: str) -> None:
    if output == "json":
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}, indent=2) + "\n"
    else:
        text = "---\n".join(map(dump_yaml, objects))
    # YAML is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(text.encode())


def print_problems(name: str, problems: Iterable[Problem], prefix: str = "") -> None:
    label = "<stdin>" if name == "-" else name
    for problem in problems:
        place = f"{label}:{problem.line}" if problem.line else label
        print(f"{place}: {prefix}{': '.join(filter(None, [problem.field, problem.message]))}", file=sys.stderr)
