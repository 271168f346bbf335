"""The ConfigMaps that a converted workload takes with it, and those that it must not."""

import pytest

from controlplane.domain.paths import value_at
from tests.conversion import samples
from tests.conversion.samples import TENSORFLOW, converted, edited, notes_of, with_file
from tests.language.writing import one

SECRET = "Zq9mT77xyzK2pL"


def test_a_config_map_brings_no_patch_that_swallows_later_pod_annotations():
    document = converted(*with_file(TENSORFLOW, "/etc/tf/batching", "8"))
    assert [each["kind"] for each in document.data["spec"]["patches"]] == ["ConfigMap"]
    body = one(edited(document, {"monitoring.enabled": True}), "Deployment")
    assert value_at(body, ("spec", "template", "metadata", "annotations", "prometheus.io/scrape")) == "true"


@pytest.mark.parametrize(
    "content",
    [
        {"binaryData": {"keystore.p12": SECRET}},
        {"data": {"config.properties": f"keystore_pass={SECRET}"}},
        {"data": {".netrc": f"machine hub.example.com login me password {SECRET}"}},
        {"data": {"store.xml": f"<password>{SECRET}</password>"}},
        {"data": {"models": f"base_path: 'https://store.example.com/m?sv=1&sig={SECRET}'"}},
    ],
)
def test_one_that_may_hold_a_credential_is_left_out(content):
    workload, config_map = with_file(TENSORFLOW, "/etc/tf/batching", "8")
    objects = (workload, config_map | content)
    assert SECRET not in converted(*objects).text + notes_of(*objects)
    assert "ConfigMap settings is left out" in notes_of(*objects)


def test_one_that_an_inference_service_uses_too_is_left_out():
    other = samples.inference_service(volumes=[{"name": "settings", "configMap": {"name": "settings"}}])
    other["metadata"]["name"] = "other"
    assert "other workloads use it too" in notes_of(*with_file(TENSORFLOW, "/etc/tf/batching", "8"), other)
