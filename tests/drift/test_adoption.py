"""Writing live values into a document."""

from copy import deepcopy

import pytest

from controlplane.domain.adoption import adopted_document
from controlplane.domain.differences import differences
from controlplane.domain.documents import read_documents
from controlplane.domain.drift import Drift
from controlplane.domain.errors import InvalidInput
from controlplane.domain.paths import format_path, parse_path, set_value, value_at
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer

PLACE = Place("eu", "production", "models")
PRESET = PresetLayer("shared", {"deployment": {"env": [{"name": "INHERITED", "value": "1"}], "args": ["--a=1"]}})
DOCUMENT = """\
# Serves the shop.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata: {name: resnet}
spec:
  runtime: TF-Serving
  modelUri: pvc://store/resnet  # nightly export
  preset: shared
  deployment:
    replicas: 1
    env:
      - {name: VERSION, value: 1.10}
    resources:
      requests: {memory: 2Gi}
      limits: {memory: 2Gi}
"""
POD = "spec.template.spec"
SERVER = f"{POD}.containers[server]"


def rendered(text, place=PLACE):
    return render(read_documents(text)[0], place, PRESET)


def body_of(text, kind="Deployment", place=PLACE):
    return next(each for each in rendered(text, place).objects if each["kind"] == kind)


def adopt(edits, text=DOCUMENT, kind="Deployment"):
    """The new document, which is shown to render the edited object."""
    before = body_of(text, kind)
    live = deepcopy(before)
    for path, value in edits.items():
        set_value(live, parse_path(path), value(value_at(live, parse_path(path))) if callable(value) else value)
    name = before["metadata"]["name"]
    drift = [Drift(kind, name, format_path(each.path), each.desired, each.live) for each in differences(before, live)]
    adopted = adopted_document(text, drift, PLACE, rendered)
    assert differences(body_of(adopted, kind), live) == []
    return adopted


def spec_of(text):
    return read_documents(text)[0].spec


def test_only_the_drifted_line_changes():
    assert adopt({"spec.replicas": 3}) == DOCUMENT.replace("replicas: 1", "replicas: 3")


@pytest.mark.parametrize(
    ("edits", "field", "value"),
    [
        ({f"{SERVER}.image": "mine:2"}, "image", "mine:2"),
        ({f"{SERVER}.env[NEW]": {"name": "NEW", "value": "no"}}, "env[NEW].value", "no"),
        ({f"{SERVER}.env[INHERITED].value": "2"}, "env[INHERITED].value", "2"),
        ({f"{SERVER}.env[INHERITED]": None}, "remove.env", ["INHERITED"]),
        ({f"{SERVER}.env[VERSION]": None}, "env", None),
        ({f"{SERVER}.args": lambda args: [*args, "--enable_batching"]}, "args", ["--enable_batching"]),
        ({f"{SERVER}.args": lambda args: [each for each in args if each != "--a=1"]}, "remove.args", ["--a"]),
        (
            {f"{SERVER}.resources.limits.memory": "1Gi", f"{SERVER}.resources.requests.memory": "1Gi"},
            "resources.requests.memory",
            "1Gi",
        ),
        (
            {f"{POD}.tolerations": [{"key": "spot", "operator": "Exists"}]},
            "tolerations",
            [{"key": "spot", "operator": "Exists"}],
        ),
        ({f"{POD}.nodeSelector.pool": "a"}, "nodeSelector.pool", "a"),
        ({f"{POD}.securityContext.fsGroup": 7}, "podSecurityContext.fsGroup", 7),
        ({'spec.template.metadata.annotations["a.io/b"]': "c"}, 'podAnnotations["a.io/b"]', "c"),
    ],
)
def test_what_has_a_typed_field_goes_there(edits, field, value):
    spec = spec_of(adopt(edits))
    assert (value_at(spec["deployment"], parse_path(field)), spec.get("patches")) == (value, None)


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("Deployment", {f"{POD}.containers[side]": {"name": "side", "image": "x:1"}}),
        ("Deployment", {f"{SERVER}.livenessProbe": None}),
        ("Deployment", {f"{SERVER}.volumeMounts[modelward-model].readOnly": False}),
        ("Deployment", {f"{SERVER}.ports[grpc]": None}),
        ("Deployment", {"spec.revisionHistoryLimit": 2}),
        ("Service", {"spec.type": "LoadBalancer", "spec.ports[http].port": 80}),
    ],
)
def test_the_rest_renders_back_too_and_keeps_the_comments(kind, edits):
    adopted = adopt(edits, kind=kind)
    assert all(text in adopted for text in ("# Serves the shop.", "# nightly export", "value: 1.10"))


def test_a_value_that_an_override_sets_is_adopted_there_and_reaches_no_other_place():
    text = DOCUMENT + "  overrides:\n    - environment: production\n      spec: {deployment: {replicas: 6}}\n"
    adopted = adopt({"spec.replicas": 8}, text)
    assert body_of(adopted, place=Place("dev", "staging", "models"))["spec"]["replicas"] == 1


@pytest.mark.parametrize(
    ("drift", "reason"),
    [
        (Drift("Service", "resnet", "", "present", None), "gone"),
        (Drift("Service", "resnet", "spec.selector.app", None, "x"), "which pods are its own"),
        (Drift("Service", "resnet", 'metadata.annotations["modelward.dev/owner"]', "x", None), "own mark"),
        (Drift("ConfigMap", "resnet-config", 'data["monitoring.config"]', "a", "b"), "runtimeConfig"),
    ],
)
def test_what_would_not_render_back_is_refused_by_its_path(drift, reason):
    fine = Drift("Service", "resnet", "spec.type", "ClusterIP", "NodePort")
    with pytest.raises(InvalidInput) as refusal:
        adopted_document(DOCUMENT, [fine, drift], PLACE, rendered)
    ((field, message),) = [(problem.field, problem.message) for problem in refusal.value.problems]
    assert (field or "", reason in message) == (drift.path, True), message
