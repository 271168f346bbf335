"""A real PostgreSQL server for tests. It does not sync to disk, so it is not for data that matters."""

import os
import secrets
import shutil
import signal
import stat
import tempfile
from pathlib import Path
from typing import Any

from controlplane.domain.errors import ModelwardError, Unavailable
from controlplane.sandbox.installation import Installation, Progress, to_standard_error
from controlplane.sandbox.private_files import write_private
from controlplane.sandbox.process import Process, Running
from controlplane.sandbox.reservations import LOOPBACK, Reservations
from controlplane.sandbox.tools import POSTGRESQL, cache_directory

# PostgreSQL refuses to run as root, so root runs it as this user, who must be able to reach programs and data.
_NOBODY = 65534
_OPEN_CACHE = Path("/var/tmp/modelward-cache")
_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "max_connections": "200",
    "fsync": "off",
    "synchronous_commit": "off",
    "full_page_writes": "off",
    # The default uses /dev/shm, which is tiny in containers.
    "dynamic_shared_memory_type": "mmap",
}


class Postgres(Running):
    """While it runs, `url` logs in as the superuser. The data stays in `directory` for the next start."""

    def __init__(self, directory: Path, *, progress: Progress = to_standard_error) -> None:
        super().__init__()
        self.directory = directory.resolve()
        self.url = ""
        self._progress = progress
        self._as_root = os.geteuid() == 0

    def _start(self) -> None:
        programs = self._install() / "bin"
        home = self._home()
        data, password = home / "data", home / "password"
        if not data.exists():
            self._create_database(programs, home)
        reservations = Reservations(self.directory / "ports.json")
        self._cleanup.callback(reservations.release)
        port = reservations.port("postgresql")
        # What a killed server left here would look like a running one.
        status = data / "postmaster.pid"
        status.unlink(missing_ok=True)
        settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
        server = self._run([programs / "postgres", "-D", data, "-p", str(port), *settings])
        server.wait_until(lambda: status.exists() and "ready" in status.read_text().split())
        self.url = f"postgres://postgres:{password.read_text()}@{LOOPBACK}:{port}/postgres"

    def _install(self) -> Path:
        cache = cache_directory()
        if self._as_root and not _open_to_all(cache):
            cache = _OPEN_CACHE
            cache.mkdir(exist_ok=True)
            found = cache.lstat()
            if found.st_uid != 0 or not stat.S_ISDIR(found.st_mode):
                raise ModelwardError(f"{cache} is not root's own folder. Remove it, or set MODELWARD_CACHE_DIR.")
            cache.chmod(0o755)
        installation = Installation(cache, self._progress)
        self._cleanup.callback(installation.cancel)
        installation.begin([POSTGRESQL])
        return installation.finish(POSTGRESQL)

    def _home(self) -> Path:
        """The folder for data and password. Where nobody could not reach it, it moves out while the server runs."""
        home = self.directory / "postgresql"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (home / "password").exists():
            write_private(home / "password", secrets.token_hex(16))
        if not self._as_root:
            return home
        if not _open_to_all(self.directory):
            outside = Path(tempfile.mkdtemp(prefix="modelward-postgresql-", dir=_OPEN_CACHE.parent))
            outside.chmod(0o711)
            self._cleanup.callback(shutil.rmtree, outside)
            home = Path(shutil.move(home, outside))
            self._cleanup.callback(shutil.move, home, self.directory)
        for path in (home, *home.rglob("*")):
            os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)
        return home

    def _create_database(self, programs: Path, home: Path) -> None:
        draft = home / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        login = ["--username=postgres", f"--pwfile={home / 'password'}", "--auth=scram-sha-256"]
        initdb = self._run(
            [programs / "initdb", "-D", draft, *login, "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        )
        if initdb.wait(120) != 0:
            raise Unavailable(f"PostgreSQL could not create its database. See {initdb.log}.")
        draft.rename(home / "data")

    def _run(self, command: list[str | Path]) -> Process:
        identity: dict[str, Any] = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if self._as_root else {}
        log = self.directory / "postgresql.log"
        # SIGQUIT ends it at once, as SIGKILL would, but lets it give back its shared memory.
        process = Process("PostgreSQL", command, log=log, cwd=Path("/"), orphan_signal="QUIT", **identity)
        self._cleanup.callback(process.stop, 5, signal.SIGINT)
        return process


def _open_to_all(folder: Path) -> bool:
    return all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents) if each.exists())
