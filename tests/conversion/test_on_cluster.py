"""Converted documents before a real API server: what it stores must stay as it was."""

import json

import pytest
import yaml

from controlplane.domain.convert import convert_file
from controlplane.domain.differences import differences
from controlplane.domain.kinds import KINDS
from controlplane.domain.paths import format_path
from controlplane.sandbox import Sandbox
from tests.conversion import samples
from tests.conversion.samples import edited
from tests.conversion.test_properties import published_manifests
from tests.support.definitions import install_definitions

pytestmark = [pytest.mark.cluster, pytest.mark.on_sqlite]
CRDS = (
    "leaderworkerset",
    "monitoring.coreos.com_pod",
    "serving.kserve.io_inferenceservices",
    "serving.kserve.io_llminferenceservices",
)
DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    """A cluster of its own, since these tests install definitions."""
    with Sandbox(tmp_path_factory.mktemp("conversion"), []) as sandbox:
        cluster = sandbox.add_cluster("conversion")
        cluster.create_namespace("models")
        yield cluster.admin


def stored(admin, objects):
    """By kind and name, as the API server would keep them."""
    placed = (each | {"metadata": each["metadata"] | {"namespace": "models"}} for each in objects)
    return {(each["kind"], each["metadata"]["name"]): admin.apply(each, **DRY_RUN) for each in placed}


def changed(before, after):
    """A Service is given addresses anew in each dry run, and an autoscaler owns the replica count."""
    paths = [format_path(each.path) for each in differences(before, after)]
    return [path for path in paths if not path.startswith(("metadata", "spec.clusterIP", "spec.replicas"))]


def check(admin, objects):
    """Converts the objects as `kubectl get` prints them."""
    live = stored(admin, objects)
    (document,) = convert_file(json.dumps(list(live.values()))).documents
    again = stored(admin, edited(document).objects)
    assert {key: changed(live[key], body) for key, body in again.items()} == {key: [] for key in live}
    assert document.exact
    return document


def test_a_deployment_and_its_companions_are_stored_as_before(admin):
    front = samples.service()
    front["spec"]["ports"][0]["nodePort"] = 30080
    own = samples.TORCHSERVE | {"resources": {"requests": {"cpu": 0.5}}}
    torchserve = [*samples.with_file(own, "/home/model-server/config.properties", "a=b"), front, samples.autoscaler()]
    for objects in (torchserve, [samples.deployment(serviceAccountName="default")]):
        monitored = edited(check(admin, objects), {"monitoring.enabled": True})
        assert any(name.startswith("flowers-config-") for _, name in stored(admin, monitored.objects))


def test_published_manifests_are_stored_as_before(admin):
    install_definitions(admin, CRDS)
    for text in published_manifests():
        (document,) = convert_file(text).documents
        if document.is_preset:
            continue
        if document.sources and "target" not in document.data["spec"]:
            # A load balancer would be given node ports at random.
            objects = [each for each in yaml.safe_load_all(text) if each and each["kind"] in KINDS]
            check(admin, [each for each in objects if each["spec"].get("type") != "LoadBalancer"])
        else:
            assert stored(admin, edited(document).objects)
    for resource in (samples.inference_service(), samples.llm_service(prefill={"replicas": 1}), samples.group(False)):
        monitored = edited(check(admin, [resource]), {"monitoring.enabled": True}, scrape="podmonitor")
        assert "PodMonitor" in {kind for kind, _ in stored(admin, monitored.objects)}
