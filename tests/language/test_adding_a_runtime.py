"""The manual's runtime, added to a copy of the package in the two steps that it gives."""

import json
import shutil
import subprocess
import sys

from tests.support.manual import ROOT, example

USE_IT = """
import json, sys
from controlplane.domain.convert import convert_objects
from controlplane.domain.documents import read_documents
from controlplane.domain.panels.exports.alerts import alert_rules
from controlplane.domain.panels.exports.grafana import dashboard
from controlplane.domain.render import render
from controlplane.domain.runtimes import RUNTIMES

text = sys.stdin.read()
targets = ("deployment", "operator", "kserve")
objects = {each: render(read_documents(f"{text}  target: {each}")[0]).objects for each in targets}
print(json.dumps({
    "objects": objects,
    "converted": convert_objects(objects["deployment"]).documents[0].runtime,
    "panels": [each["title"] for each in dashboard("acme", ())["panels"]],
    "alerts": alert_rules((), (), 15)["groups"][-1]["name"],
    "requests": [each.path for each in RUNTIMES["acme"].sample_requests("scorer", {})],
}))
"""


def test_one_module_and_its_registration_make_a_whole_runtime(tmp_path):
    runtimes = shutil.copytree(ROOT / "controlplane/domain", tmp_path / "controlplane/domain") / "runtimes"
    (tmp_path / "controlplane/__init__.py").touch()
    (runtimes / "acme.py").write_text(example("docs/adding-a-runtime.md", "RUNTIME = Runtime("))
    registry = runtimes / "__init__.py"
    registry.write_text(
        registry.read_text().replace(" custom,", " acme, custom,").replace(" custom)", " acme, custom)")
    )

    document = example("docs/adding-a-runtime.md", "runtime: acme")
    done = subprocess.run([sys.executable, "-c", USE_IT], cwd=tmp_path, input=document, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    kinds = [objects[0]["kind"] for objects in found["objects"].values()]
    assert kinds == ["Deployment", "ModelServiceConfig", "InferenceService"]
    pod = found["objects"]["deployment"][0]["spec"]["template"]
    flags = ["--model-dir=/mnt/models", "--name=scorer", "--metrics", "--port=9000", "--threads=4"]
    assert pod["spec"]["containers"][0]["args"] == flags
    assert pod["metadata"]["annotations"]["prometheus.io/port"] == "9000"
    assert found["panels"][:4] == ["Requests", "Errors", "Latency", "Queue"]
    assert (found["converted"], found["alerts"], found["requests"]) == ("acme", "modelward-acme", ["/predict"])
