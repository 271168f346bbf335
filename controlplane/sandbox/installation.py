"""Brings missing tools into the cache, side by side, and tells the user how that is going."""

import os
import platform
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from controlplane.domain.errors import ModelwardError, Unavailable
from controlplane.sandbox.process import Process, run_module
from controlplane.sandbox.tools import Tool, cache_directory

Progress = Callable[[str], None]
_REPORT_SECONDS = 10


def to_standard_error(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def require_supported_platform() -> None:
    system, machine = platform.system(), platform.machine()
    if (system, machine) != ("Linux", "x86_64") or platform.libc_ver()[0] != "glibc":
        raise ModelwardError(
            f"The sandbox needs Linux on x86-64 with glibc, which this machine ({system}, {machine}) is not. "
            "Use `serve` with a cluster of your own.",
            code="unsupported_platform",
        )


class Installation:
    def __init__(self, cache: Path, progress: Progress) -> None:
        self.cache = cache
        self._progress = progress
        self._running: dict[Tool, Process] = {}

    def begin(self, tools: Iterable[Tool]) -> None:
        require_supported_platform()
        for tool in tools:
            if tool.stamp(self.cache).exists():
                continue
            self._progress(f"Installing {tool.title} into {self.cache} (about {tool.megabytes} MB to download, once)")
            log = self.cache / f"{tool.name}.log"
            try:
                self.cache.mkdir(parents=True, exist_ok=True)
                self._running[tool] = run_module(
                    tool.title, "controlplane.sandbox.installer", tool.name, self.cache, log=log
                )
            except OSError as error:
                raise ModelwardError(
                    f"Cannot write to {self.cache} ({error.strerror}). Set MODELWARD_CACHE_DIR to another folder."
                ) from error

    def finish(self, tool: Tool) -> Path:
        """Waits for a tool that was begun, and returns its prefix."""
        if installer := self._running.get(tool):
            since = time.monotonic()
            while (code := installer.wait(_REPORT_SECONDS)) is None:
                self._progress(f"  still installing {tool.title} ({time.monotonic() - since:.0f} s)")
            self._running.pop(tool).stop()
            if code == os.EX_UNAVAILABLE:
                raise Unavailable(
                    f"Could not download {tool.title}. Check the network, and set HTTPS_PROXY or SSL_CERT_FILE if it "
                    f"needs them. See {installer.log}."
                )
            if code:
                raise ModelwardError(f"Could not install {tool.title}. See {installer.log}.")
            self._progress(f"Installed {tool.title}")
        return tool.prefix(self.cache)

    def cancel(self) -> None:
        while self._running:
            self._running.popitem()[1].stop()


def program(tool: Tool, name: str) -> Path:
    """One of a tool's programs, installed first if need be."""
    installation = Installation(cache_directory(), to_standard_error)
    installation.begin([tool])
    return installation.finish(tool) / "bin" / name
