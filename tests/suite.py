"""`./run test`: every check, or the named parts, or pytest with the given arguments."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from controlplane.sandbox import Postgres

USAGE = """\
./run test                          everything
./run test PART...                  some of: lint types imports migrations sqlite postgres
./run test quick                    the tests that need no cluster, browser or PostgreSQL
./run test ARGUMENTS...             pytest's own, on SQLite, such as: tests/changes -k approve
./run test postgres ARGUMENTS...    the same on PostgreSQL, with Redis and two workers"""
# Much of a test's time is waiting, so three processes keep two cores busy. A file's tests may share a server.
PYTEST = ("-q", "--numprocesses=3", "--dist=loadfile")
# The clusters' programs trade memory for processor time.
GO = {"GOGC": "400", "GOMEMLIMIT": "600MiB"}


def tool(*words, **environment):
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "tests.settings", **GO, **environment}
    # The tests start hundreds of processes, each of which would compile the product again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return subprocess.run([Path(sys.executable).parent / words[0], *words[1:]], env=environment).returncode == 0


def on_postgres(*words):
    with tempfile.TemporaryDirectory(prefix="modelward-postgres-") as folder, Postgres(Path(folder)) as postgres:
        return tool("pytest", *words, MODELWARD_TEST_DATABASE_URL=postgres.url)


PARTS = {
    "lint": lambda: all([tool("ruff", "check"), tool("ruff", "format", "--check")]),
    "types": lambda: tool("mypy"),
    "imports": lambda: tool("lint-imports"),
    "migrations": lambda: tool("python", "manage.py", "makemigrations", "--check", "--dry-run"),
    "sqlite": lambda: tool("pytest", *PYTEST, "-m", "not on_postgres"),
    "postgres": lambda: on_postgres(*PYTEST, "-m", "(database or on_postgres) and not on_sqlite"),
}


def main(words):
    if words in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if words == ["quick"]:
        words = [*PYTEST, "-m", "not (cluster or browser or on_postgres)"]
    if not set(words) <= set(PARTS):
        passed = on_postgres(*words[1:]) if words[0] == "postgres" else tool("pytest", *words)
        return 0 if passed else 1
    failed = []
    for name in words or PARTS:
        print(f"== {name}", flush=True)
        if not PARTS[name]():
            failed.append(name)
    print(f"Failed: {', '.join(failed)}" if failed else "All checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
