"""Writes documents for tests, and finds things in what they render."""

import os
from pathlib import Path

import pytest

from controlplane.domain.documents import dump_yaml, read_documents
from controlplane.domain.errors import InvalidInput
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.yaml"))
HEADER = "apiVersion: modelward.dev/v1\nkind: ModelServiceConfig\nmetadata:\n  name: demo\nspec:\n"

# The least that each runtime needs.
MINIMAL = {
    "tensorflow-serving": {"modelUri": "pvc://store/resnet"},
    "torchserve": {"modelUri": "pvc://store/archives"},
    "vllm": {"modelId": "org/model"},
    "triton": {"modelUri": "pvc://store/repository"},
    "mlserver": {"modelUri": "pvc://store/iris"},
    "sglang": {"modelId": "org/model"},
    "tgi": {"modelId": "org/model"},
    "llama.cpp": {"modelUri": "pvc://store/models/small.gguf"},
    "custom": {"deployment": {"image": "example.com/server:1", "ports": [{"containerPort": 9000}]}},
}


def spec_for(runtime, **fields):
    """A runtime's minimal spec, with further fields."""
    spec = {"runtime": runtime, **MINIMAL[runtime], **fields}
    if "deployment" in fields:
        spec["deployment"] = MINIMAL[runtime].get("deployment", {}) | fields["deployment"]
    return spec


def text_of(spec, name="demo", kind="ModelServiceConfig"):
    return dump_yaml({"apiVersion": "modelward.dev/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})


def rendered(spec, preset=None, name="demo", **place):
    layer = None
    if preset is not None:
        layer = PresetLayer("shared", read_documents(text_of(preset, "shared", "ModelServicePreset"))[0].spec)
        spec = spec | {"preset": "shared"}
    return render(read_documents(text_of(spec, name))[0], Place(**place), layer)


def render_file(source, **place):
    """The rendering of a file's last document, with the presets before it."""
    *presets, service = read_documents(source)
    layer = next((PresetLayer(each.name, each.spec) for each in presets if each.name == service.preset), None)
    return render(service, Place(**place), layer)


def problems_of(action, *arguments, **options):
    with pytest.raises(InvalidInput) as refusal:
        action(*arguments, **options)
    return refusal.value.problems


def refusal(spec, preset=None, **options):
    (problem,) = problems_of(rendered, spec, preset, **options)
    return problem


def one(result, kind, name=None):
    (found,) = [each for each in result.objects if each["kind"] == kind and name in (None, each["metadata"]["name"])]
    return found


def pod(result, name=None):
    return one(result, "Deployment", name)["spec"]["template"]


def server(result, name=None):
    return pod(result, name)["spec"]["containers"][0]


def env(container):
    return {each["name"]: each.get("value", each.get("valueFrom", "")) for each in container.get("env", ())}


def files(result):
    return one(result, "ConfigMap")["data"]


def kinds(result):
    return [each["kind"] for each in result.objects]


def warned(result, words):
    return any(words in warning.message for warning in result.warnings)


def outside_data(name):
    if not (folder := os.environ.get("MODELWARD_TEST_DATA")):
        pytest.skip("set MODELWARD_TEST_DATA to a folder with crds/ and proposal.yaml")
    return Path(folder) / name
