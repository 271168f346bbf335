"""The `modelward` command as a process of its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from controlplane.sandbox.admin import direct_session
from tests.support.waiting import wait_for

ROOT = Path(__file__).resolve().parents[2]


class Command:
    def __init__(self, log, *words, **variables):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name == "MODELWARD_CACHE_DIR" or not name.startswith(("MODELWARD_", "DJANGO_", "DATABASE_"))
        }
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "controlplane.cli", *map(str, words)],
                cwd=ROOT,
                env={**inherited, **variables},
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait_to_say(self, text, timeout=900):
        wait_for(lambda: text in self.output or self.process.poll() is not None, f"the line {text!r}", timeout)
        assert text in self.output

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(60)


class Demo:
    def __init__(self, folder):
        self.folder, self.data_dir = folder, folder / "data"

    def launch(self):
        self.command = Command(self.folder / "demo.log", "demo", "--data-dir", self.data_dir, "--port", 0)

    def start(self):
        self.launch()
        self.command.wait_to_say("Press Ctrl-C")
        self.summary = json.loads((self.data_dir / "demo.json").read_text())
        self.url = self.summary["url"]

    def password(self, user):
        return self.summary["users"][user]["password"]

    def call(self, user, method, route, **options) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.summary['users'][user]['token']}"}
        with direct_session() as session:
            return session.request(method, f"{self.url}/api/v1/{route}", headers=headers, timeout=60, **options)

    def changes(self):
        return [(row["title"], row["state"]) for row in self.call("editor", "GET", "changes/").json()["results"]]

    def service(self, name, cluster):
        (row,) = self.call("editor", "GET", "services/", params={"name": name, "cluster": cluster}).json()["results"]
        return row


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Its first start is interrupted after the first service, so the second has to finish the job."""
    running = Demo(tmp_path_factory.mktemp("demo"))
    try:
        running.launch()
        running.command.wait_to_say("Waiting for the model servers")
        wait_for((running.data_dir / "story.json").exists, "the first service")
        running.command.stop()
        assert "Traceback" not in running.command.output
        running.start()
        yield running
    finally:
        running.command.stop()


@pytest.fixture
def modelward(tmp_path):
    started = []

    def start(*words, **variables):
        started.append(Command(tmp_path / f"{len(started)}.log", *words, **variables))
        return started[-1]

    yield start
    for command in started:
        command.stop()
