"""The real Helm and Docker Compose, on this checkout's chart and compose file."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from controlplane.sandbox.installation import program
from controlplane.sandbox.tools import COMPOSE, HELM

ROOT = Path(__file__).resolve().parents[2]


class Helm:
    def __init__(self, folder):
        self._folder, self._program = folder, program(HELM, "helm")

    def run(self, *words, values):
        command = [self._program, *words, ROOT / "deploy/helm", "--values", "-"]
        options = {"env": {"HOME": self._folder}, "capture_output": True, "text": True, "timeout": 180}
        return subprocess.run(command, input=json.dumps(values), **options)

    def objects(self, values):
        done = self.run("template", "modelward", "--namespace", "modelward", values=values)
        assert done.returncode == 0, done.stderr
        return [each for each in yaml.safe_load_all(done.stdout) if each]


class Compose:
    """With a folder of its own for `.env`."""

    def __init__(self, folder):
        self.folder, self._program = folder, program(COMPOSE, "docker-compose")

    def make_env(self):
        return self._run(ROOT / "deploy/compose/make-env")

    def config(self):
        place = ["--file", ROOT / "docker-compose.yml", "--project-directory", self.folder]
        return self._run(self._program, *place, "config", "--format", "json")

    def _run(self, *command):
        environment = {"HOME": self.folder, "PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=60)


@pytest.fixture
def helm(tmp_path):
    return Helm(tmp_path)


@pytest.fixture
def compose(tmp_path):
    return Compose(tmp_path)
