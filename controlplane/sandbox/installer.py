"""Installs one tool into the cache: `python -m controlplane.sandbox.installer NAME CACHE`.

It is a process of its own so that several run at once and any of them can be ended in the middle of a download.
"""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import rattler
from rattler.exceptions import FetchRepoDataError, GatewayError

from controlplane.sandbox.tools import TOOLS, Tool

_NETWORK_SECONDS = 900
_NETWORK_WORDS = ("error sending request", "failed to fetch", "failed to download")


class DownloadFailed(Exception):
    pass


def install(tool: Tool, cache: Path) -> None:
    prefix = tool.prefix(cache)
    with (cache / f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if tool.stamp(cache).exists():
            return
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(_install_conda_packages(tool, prefix, cache / "downloads"))
        if tool.pins:
            _install_python_packages(tool.pins, prefix)
        if tool.model_builder:
            subprocess.run([prefix / "bin/python", "-I", tool.model_builder, tool.models(cache)], check=True)
        tool.stamp(cache).touch()


async def _install_conda_packages(tool: Tool, prefix: Path, downloads: Path) -> None:
    client = rattler.Client.default_client(timeout=_NETWORK_SECONDS)
    try:
        records = await rattler.solve(
            ["conda-forge"],
            tool.packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False)
    except Exception as error:
        if isinstance(error, GatewayError | FetchRepoDataError) or _blames_network(str(error)):
            raise DownloadFailed from error
        raise


def _install_python_packages(pins: Path, prefix: Path) -> None:
    options = ["--no-deps", "--no-cache", "--no-progress", "--python", str(prefix / "bin/python")]
    result = subprocess.run(
        [prefix / "bin/uv", "pip", "install", *options, "--requirement", pins], stderr=subprocess.PIPE, text=True
    )
    print(result.stderr)
    if result.returncode and _blames_network(result.stderr):
        raise DownloadFailed
    result.check_returncode()


def _blames_network(message: str) -> bool:
    return any(words in message.lower() for words in _NETWORK_WORDS)


def main(name: str, cache: str) -> int:
    # Another user runs PostgreSQL when root asks for it.
    os.umask(0o022)
    try:
        install(TOOLS[name], Path(cache))
    except Exception as error:
        traceback.print_exc()
        return os.EX_UNAVAILABLE if isinstance(error, DownloadFailed) else 1
    return 0


if __name__ == "__main__":
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(main(*sys.argv[1:]))
