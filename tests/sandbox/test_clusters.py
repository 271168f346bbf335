"""What a sandbox cluster offers to the code that uses it."""

import socket
import ssl
from urllib.parse import urlsplit

import kubernetes
import pytest

from controlplane.domain.errors import Conflict
from controlplane.sandbox import Admin, ApiError, Sandbox
from tests.sandbox.pods import listening_hosts


def test_the_kubeconfig_is_private_and_works_with_the_usual_client(staging):
    with kubernetes.config.new_client_from_config(str(staging.kubeconfig)) as client:
        claims = kubernetes.client.CoreV1Api(client).list_persistent_volume_claim_for_all_namespaces().items

    assert staging.kubeconfig.stat().st_mode & 0o777 == 0o600
    bound = {claim.metadata.namespace for claim in claims if claim.status.phase == "Bound"}
    assert {"models", "other"} <= bound


def test_the_certificate_passes_strict_verification(staging):
    context = ssl.create_default_context(cadata=staging.ca)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    server = urlsplit(staging.server)

    with (
        socket.create_connection((server.hostname, server.port), 30) as plain,
        context.wrap_socket(plain, server_hostname=server.hostname) as secure,
    ):
        assert ("IP Address", "127.0.0.1") in secure.getpeercert()["subjectAltName"]


def test_a_service_account_has_only_the_rights_that_it_is_given(staging, tmp_path):
    (tmp_path / "ca.crt").write_text(staging.ca)
    limited = Admin(staging.server, tmp_path / "ca.crt", staging.service_account_token("other", "no-rights"))

    with pytest.raises(ApiError, match=r"403: .*system:serviceaccount:other:no-rights"):
        limited.get("/api/v1/namespaces/other/secrets")


def test_the_admin_client_writes_under_the_chosen_field_manager(staging):
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "managed", "namespace": "other"}}
    staging.admin.apply(settings | {"data": {"a": "1"}}, manager="first")
    patched = staging.admin.patch(settings, {"data": {"b": "2"}}, manager="second")
    replaced = staging.admin.replace(patched | {"data": {"c": "3"}}, manager="third")
    staging.admin.delete(settings)

    assert {entry["manager"] for entry in patched["metadata"]["managedFields"]} == {"first", "second"}
    assert replaced["data"] == {"c": "3"}
    assert staging.admin.find(settings) is None


def test_every_part_listens_on_loopback_only(staging):
    assert listening_hosts(staging.directory) == {127}


def test_a_second_sandbox_in_the_same_directory_is_refused(empty_sandbox):
    with pytest.raises(Conflict, match="already running"):
        Sandbox(empty_sandbox.directory, ["another"]).start()
