"""Child processes that cannot outlive their parent, however the parent ends."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from controlplane.domain.errors import Unavailable

# The shell leaves a watcher behind and then becomes the program. The watcher reads a pipe that only the parent can
# write to, so it sees end of file when the parent dies, and signals the whole group. PR_SET_PDEATHSIG would miss
# the program's own children.
_GUARD = 'exec 3<&0; (read -r _ <&3; kill -s "$0" 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
_START_SECONDS = 120
_POLL_SECONDS = 0.05


class Process:
    """A running program in a process group of its own, with its output appended to `log`."""

    def __init__(
        self,
        title: str,
        command: Sequence[str | Path],
        *,
        log: Path,
        cwd: Path,
        env: Mapping[str, str] | None = None,
        orphan_signal: str = "KILL",
        **identity: Any,
    ) -> None:
        self.title = title
        self.log = log
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, orphan_signal, *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=cwd,
                env=env or {},
                start_new_session=True,
                **identity,
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def exit_code(self) -> int | None:
        """None while it runs. Death by a signal counts as 128 plus its number, as in a shell."""
        code = self._child.poll()
        return 128 - code if code is not None and code < 0 else code

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait_until(self, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            self.require_running()
            if time.monotonic() > deadline:
                raise Unavailable(f"{self.title} was not ready after {_START_SECONDS} s. See {self.log}.")
            time.sleep(_POLL_SECONDS)

    def require_running(self) -> None:
        if self.exit_code is not None:
            raise Unavailable(f"{self.title} stopped with exit code {self.exit_code}. See {self.log}.")

    def wait(self, seconds: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)
        return self.exit_code

    def stop(self, grace: float = 0, first: signal.Signals = signal.SIGTERM) -> None:
        """Ends the program and its children. With `grace`, the program first gets that many seconds to end itself."""
        pipe = self._child.stdin
        if pipe is None or pipe.closed:
            return
        if grace:
            self.send(first)
            self.wait(grace)
        # The watcher lives until the pipe closes, so the group's number cannot have gone to somebody else.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        pipe.close()
        self._child.wait()


class Running(ABC):
    """Something made of processes, for a `with` block. A start that fails leaves nothing running."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        try:
            self._start()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self._cleanup.close()

    @abstractmethod
    def _start(self) -> None:
        """Notes in `_cleanup` how to undo each step."""


def run_module(title: str, module: str, *arguments: str | Path, log: Path) -> Process:
    """Runs a module of this package with this interpreter and environment."""
    search = [str(Path(__file__).resolve().parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(search)}
    return Process(title, [sys.executable, "-P", "-u", "-m", module, *arguments], log=log, cwd=log.parent, env=env)
