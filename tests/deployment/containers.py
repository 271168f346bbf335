"""Containers' commands as local processes, with loopback ports and local paths in place of their own."""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from controlplane.sandbox.process import Process

ROOT = Path(__file__).resolve().parents[2]


class Containers(ExitStack):
    def __init__(self, folder, programs=None):
        super().__init__()
        self._folder = folder
        self._programs = {"modelward": [sys.executable, "-m", "controlplane.cli"], "python": [sys.executable]}
        self._programs |= {name: [path] for name, path in (programs or {}).items()}

    def start(self, name, command, environment, places):
        """`places` maps each address, port and path of the container to the local one."""
        words, variables = self._local(command, environment, places)
        process = Process(name, words, log=self._folder / f"{name}.log", cwd=ROOT, env=variables)
        self.callback(process.stop)
        return process

    def run(self, command, environment, places):
        words, variables = self._local(command, environment, places)
        return subprocess.run(words, cwd=ROOT, env=variables, capture_output=True, text=True, timeout=180)

    def _local(self, command, environment, places):
        words = [*self._programs[command[0]], *(moved(word, places) for word in command[1:])]
        return words, {name: moved(value, places) for name, value in environment.items()}


def moved(text, places):
    """Only whole words, since a random password may hold the digits of a port."""
    places = {**places, "0.0.0.0": "127.0.0.1"}
    names = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: str(places[found[0]]), text)
