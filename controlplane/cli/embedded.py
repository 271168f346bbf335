"""The whole product in one process: what `serve` and `demo` share."""

import argparse
import hashlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from controlplane import memory
from controlplane.cli.listening import listen, port_number
from controlplane.domain.errors import ModelwardError

_WEB_THREADS = 16
_LOOPBACK = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser, data_dir: Path) -> None:
    parser.add_argument("--data-dir", type=Path, default=data_dir, help="where data is kept (default: %(default)s)")
    parser.add_argument("--port", type=port_number, default=8000, help="0 picks a free one (default: %(default)s)")


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Embedded:
    """A data directory and a port that this process has claimed."""

    def __init__(self, data_dir: Path, listener: socket.socket) -> None:
        self.data_dir, self._listener = data_dir, listener
        self.url = os.environ.setdefault("MODELWARD_URL", f"http://{_LOOPBACK}:{listener.getsockname()[1]}")

    def set_up(self) -> None:
        """Loads Django, and brings the database up to date. Nothing of `apps` can be imported before this."""
        import django
        from django.core.exceptions import ImproperlyConfigured
        from django.db import DatabaseError

        os.environ.update(MODELWARD_DATA_DIR=str(self.data_dir), DJANGO_SETTINGS_MODULE="controlplane.settings")
        try:
            django.setup()
            from apps.operations import startup

            startup.migrate()
        except ImproperlyConfigured as error:
            raise ModelwardError(str(error)) from None
        except DatabaseError as error:
            raise ModelwardError(f"The database cannot be opened: {str(error).splitlines()[0]}") from None

    @contextmanager
    def running(self) -> Iterator[None]:
        """The worker and the web server."""
        import waitress

        from controlplane.worker import embedded_worker
        from controlplane.wsgi import application

        memory.settle()
        holder = hashlib.sha256(f"{socket.gethostname()}{self.data_dir}".encode()).hexdigest()[:16]
        with embedded_worker(f"embedded:{holder}"):
            # Django decides which forwarding headers to trust, by MODELWARD_URL and MODELWARD_TRUSTED_PROXIES.
            server = waitress.create_server(
                application,
                sockets=[self._listener],
                threads=_WEB_THREADS,
                clear_untrusted_proxy_headers=False,
                asyncore_use_poll=True,
            )
            threading.Thread(target=server.run, name="web", daemon=True).start()
            yield


@contextmanager
def claim(data_dir: Path, port: int, host: str = _LOOPBACK) -> Iterator[Embedded]:
    """Fails at once, before any download, if the port or the directory is taken. SIGTERM ends it as Ctrl-C does."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    with locked(data_dir) as resolved, listen(host, port) as listener:
        yield Embedded(resolved, listener)


@contextmanager
def locked(data_dir: Path) -> Iterator[Path]:
    from filelock import FileLock, Timeout

    data_dir = data_dir.expanduser().resolve()
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(data_dir / "modelward.lock").acquire(blocking=False)
    except Timeout:
        raise ModelwardError(f"Another Modelward is using {data_dir}. Stop it, or choose another --data-dir.") from None
    except OSError as error:
        raise ModelwardError(f"Cannot use {data_dir}: {error.strerror}. Choose another --data-dir.") from None
    with lock:
        yield data_dir


def wait_for_signal() -> None:
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        say("Stopping")


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    """A second signal must not cut the clean-up short."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt
