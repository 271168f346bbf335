"""Drift on a cluster with custom resources and admission webhooks."""

import base64
import json
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from apps.audit.models import AuditEvent
from apps.clusters.models import Cluster
from controlplane.sandbox.credentials import Credentials
from tests.language.catalogue import EXTENDED
from tests.language.writing import text_of
from tests.support.definitions import install_definitions
from tests.support.documents import answer, service
from tests.support.live import server_patch
from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_sqlite


@pytest.fixture
def site(open_site, own_cluster, worker):
    return open_site(own_cluster)


class Admission(BaseHTTPRequestHandler):
    """Injects a sidecar always and a random annotation on creation, and quotes the token that an update removes."""

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        new, old = (self.containers(request.get(side)) for side in ("object", "oldObject"))
        patch = []
        if "mesh" not in new:
            patch.append(
                {"op": "add", "path": "/spec/template/spec/containers/-", "value": {"name": "mesh", "image": "m:1"}}
            )
        if request["operation"] == "CREATE":
            patch.append({"op": "add", "path": "/metadata/annotations/admitted", "value": uuid.uuid4().hex})
        response = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch"}
        response["patch"] = base64.b64encode(json.dumps(patch).encode()).decode()
        tokens = [each["value"] for each in old.get("server", {}).get("env", []) if each["name"] == "HF_TOKEN"]
        if tokens and "env" not in new["server"]:
            response = {"uid": request["uid"], "allowed": False, "status": {"message": f"keep {tokens[0]}, please"}}
        body = json.dumps(review | {"response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    @staticmethod
    def containers(deployment):
        return (
            {each["name"]: each for each in deployment["spec"]["template"]["spec"]["containers"]} if deployment else {}
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook(site, tmp_path):
    credentials = Credentials(tmp_path / "webhook")
    credentials.ensure()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(credentials.certificate, credentials.key)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Admission)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    hook = {
        "name": "mesh.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {
            "url": f"https://127.0.0.1:{server.server_port}/",
            "caBundle": base64.b64encode(credentials.ca.read_bytes()).decode(),
        },
        "rules": [
            {
                "apiGroups": ["apps"],
                "apiVersions": ["v1"],
                "operations": ["CREATE", "UPDATE"],
                "resources": ["deployments"],
            }
        ],
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
    configuration = site.admin.create(kind | {"metadata": {"name": "mesh"}, "webhooks": [hook]})
    trial = site.propose(service(), 200, dry_run=True)["items"][0]["objects"][1]
    trial["metadata"]["annotations"] = {"trial": "1"}
    wait_for(lambda: "mesh" in Admission.containers(site.admin.apply(trial, dryRun="All")), "the webhook to be called")
    yield
    site.admin.delete(configuration)
    server.shutdown()
    server.server_close()


def test_what_admission_adds_is_no_drift_and_survives_a_revert(site, webhook):
    site.deploy(service())
    site.wait_for()
    before = site.live()
    assert (set(Admission.containers(before)), "admitted" in before["metadata"]["annotations"]) == (
        {"server", "mesh"},
        True,
    )

    site.edit({"spec": {"replicas": 2}})
    site.wait_for(sync="drifted")
    assert [each["path"] for each in site.drift()["differences"]] == ["spec.replicas"]
    answer(site.client.post(site.route("drift/revert/")), 202)
    site.wait_for()

    after = site.live()
    assert (after["spec"], after["metadata"]["annotations"]) == (before["spec"], before["metadata"]["annotations"])


def test_a_credential_that_the_cluster_echoes_in_a_refusal_is_redacted(site, webhook):
    site.deploy(service())
    site.edit(server_patch(env=[{"name": "HF_TOKEN", "value": "open-sesame"}]))
    site.wait_for(sync="drifted")
    assert [each["path"].rpartition(".")[2] for each in site.drift()["differences"]] == ["env[HF_TOKEN]"]

    refusal = site.propose(service(deployment={"replicas": 2}), 400)
    answer(site.client.post(site.route("drift/revert/")), 202)

    reason = wait_for(lambda: site.services()["resnet"]["sync_reason"], "the revert to be refused")
    assert "keep [redacted], please" in reason
    assert "open-sesame" not in json.dumps([refusal, list(AuditEvent.objects.values_list("detail"))])


def test_custom_resources_are_applied_watched_reverted_and_pruned(site):
    install_definitions(site.admin)
    Cluster.objects.update(scrape="podmonitor", monitor_labels={"release": "prometheus"})
    specs = {"group": EXTENDED["vllm on two nodes"], "queue": EXTENDED["scaled on its queue"], "pool": EXTENDED["pool"]}
    site.deploy("---\n".join(text_of(spec, name) for name, spec in specs.items()))
    kinds = ("LeaderWorkerSet", "ScaledObject", "InferencePool", "HTTPRoute", "PodMonitor")
    before = {kind: site.all(kind)[0] for kind in kinds}
    for body in before.values():
        site.admin.patch(body, {"metadata": {"annotations": {"seen": "1"}}}, manager="its-controller")
    site.check_again()
    assert {row["sync"] for row in site.services().values()} == {"in_sync"}

    site.admin.patch(before["LeaderWorkerSet"], {"spec": {"replicas": 5}}, manager="kubectl-edit")
    site.admin.patch(before["ScaledObject"], {"spec": {"pollingInterval": 1}}, manager="kubectl-edit")
    site.admin.patch(before["HTTPRoute"], {"spec": {"hostnames": ["x.example.com"]}}, manager="kubectl-edit")
    for name, path in {"group": "spec.replicas", "queue": "spec.pollingInterval", "pool": "spec.hostnames"}.items():
        site.wait_for(name, sync="drifted")
        assert [(each["path"], each["manager"]) for each in site.drift(name)["differences"]] == [(path, "kubectl-edit")]
        answer(site.client.post(site.route("drift/revert/", name)), 202)
        site.wait_for(name, sync="in_sync")
    assert {kind: site.admin.get(body)["spec"] for kind, body in before.items()} == {
        k: b["spec"] for k, b in before.items()
    }

    for name in specs:
        site.wait_for_change(answer(site.client.delete(site.route("", name)), 202))
    assert [kind for kind in kinds if site.all(kind)] == []
