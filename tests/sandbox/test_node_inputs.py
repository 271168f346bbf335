"""How a pod's view of images, paths and addresses becomes this machine's."""

from pathlib import Path

import pytest

from controlplane.sandbox.node.addresses import AddressPool, PodAddress
from controlplane.sandbox.node.inputs import Localizer, expand
from controlplane.sandbox.node.servers import server_for


@pytest.mark.parametrize(
    ("written", "local"),
    [
        ("--model=/mnt/models/a.gguf", "--model=/claim/a.gguf"),
        ("/mnt/models/config/x /mnt/models", "/files/x /claim"),
        ("file:///mnt/models", "file:///claim"),
        ("/mnt/models-old /other/mnt/models", "/mnt/models-old /other/mnt/models"),
        ("a=http://0.0.0.0:8080\nb=http://127.0.0.1:8081", "a=http://127.20.0.5:8080\nb=http://127.20.128.5:8081"),
        ("--host=::", "--host=127.20.0.5"),
        ("10.0.0.0/8", "10.0.0.0/8"),
    ],
)
def test_mount_paths_and_listening_addresses_become_local(written, local):
    paths = {"/mnt/models": Path("/claim"), "/mnt/models/config": Path("/files")}

    assert Localizer(paths, PodAddress("127.20.0.5"))(written) == local


def test_variable_references_expand_as_in_kubernetes():
    assert expand("$(A) $$(A) $(B) $A", {"A": "1"}) == "1 $(A) $(B) $A"


@pytest.mark.parametrize(
    ("image", "tool"),
    [
        ("seldonio/mlserver", "mlserver"),
        ("docker.io/pytorch/torchserve:0.12.0-cpu", "torchserve"),
        ("ghcr.io/ggml-org/llama.cpp:server@sha256:00", "llama.cpp"),
        ("example.com:5000/seldonio/mlserver:1.7.1", None),
        ("mlserver", None),
    ],
)
def test_a_server_is_known_by_its_repository(image, tool):
    assert getattr(server_for(image), "tool", None) == tool


def test_a_pod_keeps_its_address_unless_that_is_taken_or_from_another_block():
    pool = AddressPool(20)

    taken = [pool.take(previous).ip for previous in ("127.20.3.4", "127.20.3.4", "127.21.0.9")]

    assert taken == ["127.20.3.4", "127.20.0.1", "127.20.0.2"]
