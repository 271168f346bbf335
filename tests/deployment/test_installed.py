"""Installed outside the checkout, as users install it. It takes minutes, so MODELWARD_TEST_INSTALL turns it on."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from controlplane.sandbox.admin import direct_session
from controlplane.sandbox.installation import program
from controlplane.sandbox.process import Process
from controlplane.sandbox.tools import PYTHONS, cache_directory
from tests.deployment.manual import deploy_first_model
from tests.deployment.test_package import build, files_in
from tests.support.documents import service
from tests.support.waiting import wait_for

pytestmark = pytest.mark.skipif(not os.environ.get("MODELWARD_TEST_INSTALL"), reason="set MODELWARD_TEST_INSTALL")

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "correct horse battery staple"


class Installed:
    def __init__(self, folder):
        self.folder, self.venv = folder, folder / "venv"
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("MODELWARD_", "DJANGO_", "DATABASE_", "PYTHON", "VIRTUAL_ENV"))
        } | {"MODELWARD_CACHE_DIR": str(cache_directory()), "no_proxy": "127.0.0.1"}

    def run(self, *command, cwd=None, input=None, **more):
        options = {"cwd": cwd or self.folder, "env": self.variables | more, "input": input, "timeout": 1200}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def from_wheel(self, python):
        self.run(python, "-m", "venv", self.venv)
        self.run(self.venv / "bin/pip", "install", build("wheel", ROOT, self.folder))

    def from_git(self, python):
        """What is committed, which may be less than the checkout holds."""
        self.run(python, "-m", "venv", self.venv)
        self.run(self.venv / "bin/pip", "install", f"git+{ROOT.as_uri()}")

    def as_the_image(self, python):
        """The RUN lines of the Dockerfile's first stage, on the files that .dockerignore lets through."""
        context = self.folder / "context"
        for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
            (context / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, context / name)
        stage = (ROOT / "Dockerfile").read_text().split("\nFROM ")[1]
        for line in re.findall(r"^RUN (.+)", stage, re.MULTILINE):
            path = f"{python.parent}:{os.environ['PATH']}"
            self.run("sh", "-c", line.replace("/opt/modelward", str(self.venv)), cwd=context, PATH=path)
        shutil.rmtree(context)

    @contextmanager
    def running(self, name, ready):
        command = [self.venv / "bin/modelward", name, "--port", "0", "--data-dir", self.folder / name]
        variables = self.variables | ({"MODELWARD_ADMIN_PASSWORD": PASSWORD} if name == "serve" else {})
        process = Process(name, command, log=self.folder / f"{name}.log", cwd=self.folder, env=variables)
        try:
            wait_for(lambda: process.require_running() or ready in process.log.read_text(), f"{name} to start", 900)
            yield process.log.read_text()
        finally:
            process.stop(60)


@pytest.mark.parametrize(
    ("way", "version"),
    [*((way, version) for way in ("from_wheel", "from_git") for version in PYTHONS), ("as_the_image", "3.13")],
)
def test_serve_and_demo_do_the_main_job(way, version, empty_sandbox, kubectl_program, tmp_path):
    product = Installed(tmp_path)
    getattr(product, way)(program(PYTHONS[version], "python"))
    modelward, before = product.venv / "bin/modelward", files_in(product.venv)

    with product.running("serve", "Modelward is at") as output:
        url, programs = re.search(r"is at (\S+)", output)[1], {"kubectl": [kubectl_program], "modelward": [modelward]}
        namespace = f"{way}-{version}".replace("_", "-").replace(".", "-")
        deploy_first_model(tmp_path, url, PASSWORD, empty_sandbox.add_cluster("installed"), namespace, programs)

    with product.running("demo", "Press Ctrl-C"), direct_session() as session:
        demo = json.loads((tmp_path / "demo/demo.json").read_text())

        def client(user, line, **options):
            login = {"MODELWARD_URL": demo["url"], "MODELWARD_TOKEN": demo["users"][user]["token"]}
            return json.loads(product.run(modelward, *line.split(), "-o", "json", **login, **options))

        change = client("editor", "apply -f - -c production", input=service("flowers", runtime="mlserver"))
        (item,) = client("approver", f"approve {change['id']} --digest {change['digest']} --timeout 10m")["items"]
        assert item["outcome"] == "healthy"

        def has_requests():
            headers = {"Authorization": f"Bearer {demo['users']['editor']['token']}"}
            charts = session.get(
                f"{demo['url']}/api/v1/services/{item['service']}/metrics/", headers=headers, timeout=60
            )
            (panel,) = (each for each in charts.json()["panels"] if each["id"] == "requests")
            return any(value for series in panel["series"] for _, value in series["points"])

        wait_for(has_requests, "the new model's chart", 180)
    assert files_in(product.venv) == before
