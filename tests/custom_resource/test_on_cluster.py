"""The CRD and the operator on a real cluster: with kubectl alone, and as a target of Modelward."""

import json
import signal
import subprocess
import sys

import pytest

from controlplane.cli.demo.operators import install_definition
from controlplane.clients.kubernetes import Connection, KubeClient
from controlplane.domain.custom_resource.children import is_operators
from controlplane.domain.custom_resource.reading import render_resource
from controlplane.domain.ownership import GENERATION_ANNOTATION
from controlplane.operator.election import Election
from controlplane.sandbox.admin import answers, direct_session
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import ROOT, rendered
from tests.product.conftest import Command
from tests.support.documents import answer, gpus, preset, reread, service
from tests.support.live import server_of, server_patch
from tests.support.programs import free_port
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.on_sqlite]

GPU_TAINT = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}


def resource(name, **spec):
    spec = {"runtime": "tensorflow-serving", "modelUri": "pvc://demo-models/iris", **spec}
    return {"apiVersion": "modelward.dev/v1", "kind": "ModelServiceConfig", "metadata": {"name": name}, "spec": spec}


def marks(objects, field="uid"):
    return sorted((each["kind"], each["metadata"]["name"], each["metadata"][field]) for each in objects)


def running(space, name):
    return [pod for pod in space.of("Pod", name) if "deletionTimestamp" not in pod["metadata"]]


def test_without_the_crd_the_plan_and_the_operator_say_so(idle_site, staging, tmp_path):
    operator = Command(tmp_path / "operator.log", "operator", "--kubeconfig", staging.kubeconfig)
    refusal = idle_site.propose(service(target="operator"), status=400)

    assert "no ModelServiceConfig CRD" in refusal["detail"]
    assert operator.process.wait(60) == 1
    assert "modelward crd | kubectl apply" in operator.output


def options_for(space):
    return "--policy", space.folder / "policy.yaml", "--environment", "test"


@pytest.fixture(scope="module")
def space(open_space):
    opened = open_space()
    printed = subprocess.run(
        [sys.executable, "-m", "controlplane.cli", "crd"], cwd=ROOT, capture_output=True, text=True
    )
    opened.kubectl("apply", "-f", "-", text=printed.stdout)
    install_definition(opened.local)
    (opened.folder / "policy.yaml").write_text("gpu_quota: 3\nsecrets: [hub-*]\n")
    opened.start_operator(*options_for(opened))
    return opened


@pytest.mark.parametrize(
    ("role", "complaint"),
    [
        ({"replicas": "two"}, "spec.deployment.replicas in body must be of type integer"),
        ({"replcas": 2}, 'unknown field "spec.deployment.replcas"'),
        ({"tolerations": [{"key": "a", "effect": "Never"}]}, "Unsupported value"),
        ({"env": [{"name": "VERSION", "value": 1.1}]}, "spec.deployment.env[0].value"),
    ],
)
def test_the_api_server_refuses_what_is_mistyped(space, role, complaint):
    assert complaint in space.apply(resource("wrong", deployment=role), succeeds=False)


def test_every_option_comes_back_from_the_api_server_as_it_went(space):
    for title, spec in (BUILT_IN | EXTENDED).items():
        plain = rendered(spec, namespace=space.name)
        (pushed,) = rendered(spec | {"target": "operator"}, namespace=space.name).objects
        for body in (pushed, resource("demo") | {"metadata": pushed["metadata"], "spec": spec}):
            stored = space.admin.create(body, dryRun="All", fieldValidation="Strict")
            assert (stored["spec"], render_resource(stored).objects) == (body["spec"], plain.objects), title


@pytest.mark.parametrize("how", ["--server-side=false", "--server-side=true"])
def test_a_null_in_a_patch_survives_kubectl(space, how):
    name = f"null-{how.rpartition('=')[2]}"
    probes = ("livenessProbe", "startupProbe")

    def missing():
        return set(probes) - server_of(space.live("Deployment", name)).keys()

    for field in probes:
        patches = [{"kind": "Deployment", "patch": server_patch(**{field: None})}]
        space.apply(resource(name, deployment={"replicas": 0}, patches=patches), how)
        space.wait_for(name, "Stopped")
        wait_for(lambda field=field: missing() == {field}, f"only the {field} to be removed")


def test_edits_and_deletions_are_repaired_and_an_autoscaler_keeps_its_count(space):
    overrides = [{"environment": "test", "spec": {"deployment": {"replicas": 2}}}]
    space.put(resource("kept", overrides=overrides))
    assert space.wait_for("kept") == "2 of 2 pods are ready."
    wanted = space.live("Deployment", "kept")["spec"]

    edit = server_patch(image="example.com/other:1", env=[{"name": "DEBUG", "value": "1"}])
    space.admin.patch(space.path("Deployment", "kept"), edit, type="strategic", manager="kubectl-edit")
    space.admin.delete(space.path("Service", "kept"))
    wait_for(lambda: space.live("Deployment", "kept")["spec"] == wanted and space.live("Service", "kept"), "repairs")
    wait_for(lambda: ("Repaired", "Repaired Service/kept.") in space.events("kept"), "the event")

    scaled = {"autoscaling": {"maxReplicas": 5}, "resources": {"requests": {"cpu": 0.5}}}
    space.put(resource("kept", deployment=scaled))
    assert space.wait_for("kept") == "2 of 2 pods are ready."
    space.kubectl("scale", "deploy/kept", "--replicas=3")
    space.put(resource("kept", deployment=scaled | {"minReadySeconds": 0}))
    assert space.wait_for("kept") == "3 of 3 pods are ready."

    space.put(resource("kept", deployment={"replicas": 0}))
    space.wait_for("kept", "Stopped")
    assert space.of("HorizontalPodAutoscaler", "kept") == space.of("PodDisruptionBudget", "kept") == []


def test_what_cannot_be_applied_is_explained_and_leaves_nothing_behind(space):
    theirs = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "taken", "namespace": space.name}}
    theirs = space.admin.create(theirs | {"spec": {"ports": [{"port": 80}]}})
    host = {"volumes": [{"name": "root", "hostPath": {"path": "/"}}]}
    cases = {
        "taken": ({}, "Conflict", "Service/taken belongs to someone else"),
        "host": ({"deployment": host}, "Forbidden", "host_paths in the operator's pod policy"),
        "secret": ({"modelUri": "s3://a/b", "modelSecret": "admin"}, "Forbidden", "the Secret admin is not allowed"),
        "greedy": ({"deployment": gpus(2, replicas=2)}, "Forbidden", "gpu_quota is 3"),
        "uri": ({"modelUri": "ftp://a/b"}, "Invalid", "spec.modelUri: "),
        "preset": ({"preset": "shared"}, "Invalid", "spec.preset: presets live in Modelward"),
    }
    for name, (spec, _, _) in cases.items():
        space.put(resource(name, **spec))
    space.put(resource("route", deployment={"replicas": 0}, routing={"gateway": {"name": "edge"}}))

    for name, (_, reason, words) in cases.items():
        assert words in space.wait_for(name, reason)
        assert space.of("Deployment", name) == space.of("ConfigMap", name) == []
    assert "no HTTPRoute CRD" in space.wait_for("route", "Refused")
    assert space.live("Service", "taken") == theirs

    space.put(resource("half", deployment=gpus(2)))
    space.wait_for("half", "Degraded")
    space.put(resource("greedy", deployment=gpus(2)))
    assert "would have 4 GPUs" in space.wait_for("greedy", "Forbidden")
    space.admin.delete(theirs)
    space.wait_for("taken")


# The garbage collector takes up to 30 s to learn of a new kind, so the tests that wait for it come late.
def test_kubectl_alone_runs_rolls_and_removes_a_service(space):
    space.apply(resource("life", deployment=gpus(1)))
    assert "add a toleration for" in space.wait_for("life", "Degraded")

    space.apply(resource("life", deployment=gpus(1, tolerations=[GPU_TAINT])))
    space.wait_for("life")
    space.kubectl("wait", "--for=condition=Ready", "msc/life")
    (first,) = running(space, "life")
    assert (first["spec"]["nodeName"], first["status"]["phase"]) == ("sandbox-gpu", "Running")
    header, row = (line.split() for line in space.kubectl("get", "msc", "life").splitlines())
    assert dict(zip(header[:-1], row, strict=False)) == {
        **{"NAME": "life", "RUNTIME": "tensorflow-serving", "READY": "True", "REASON": "Healthy"},
        **{"PODS": "1", "WANTED": "1"},
    }
    kept = [*space.of("Deployment", "life"), *space.of("Service", "life")]
    (old_file,) = space.of("ConfigMap", "life")

    # Its pod cannot start, so the old one goes on, and needs its file.
    moved = {"monitoring": {"path": "/other"}}
    space.apply(resource("life", **moved, deployment=gpus(1, tolerations=[GPU_TAINT], nodeSelector={"no": "where"})))
    space.wait_for("life", "Degraded")
    assert len(space.of("ConfigMap", "life")) == 2

    space.apply(resource("life", **moved, deployment=gpus(1, tolerations=[GPU_TAINT])))
    space.wait_for("life")
    wait_for(lambda: not space.live("ConfigMap", old_file["metadata"]["name"]), "the old file to be pruned")
    (second,) = running(space, "life")
    assert second["metadata"]["annotations"]["prometheus.io/path"] == "/other"
    assert marks([*space.of("Deployment", "life"), *space.of("Service", "life")]) == marks(kept)
    assert {"Created", "Updated", "Degraded", "Healthy"} <= {reason for reason, _ in space.events("life")}

    space.kubectl("delete", "msc/life")
    kinds = ("Deployment", "Service", "ConfigMap", "Pod")
    wait_for(lambda: not any(space.of(kind, "life") for kind in kinds), "the children to go")


def test_a_standby_takes_over_and_writes_nothing_that_is_already_right(space):
    (first,), port = space.operators, free_port()
    second = space.start_operator(*options_for(space), "--probe-address", f"127.0.0.1:{port}")
    space.put(resource("calm"))
    space.wait_for("calm")
    wait_for(lambda: answers(direct_session(), f"http://127.0.0.1:{port}/readyz"), "the standby to be ready")
    assert answers(direct_session(), f"http://127.0.0.1:{port}/healthz")
    assert ("operator leads" in first.output, "operator leads" in second.output) == (True, False)

    def versions():
        kinds = ("Deployment", "Service", "ConfigMap")
        found = [space.live("ModelServiceConfig", "calm"), *(each for kind in kinds for each in space.of(kind, "calm"))]
        return marks(found, "resourceVersion"), space.events("calm")

    before = versions()
    assert first.stop(signal.SIGTERM) == 0
    # Resources are taken in turn, so once a later one is done, the earlier one has been looked at.
    space.put(resource("later", deployment={"replicas": 0}))
    space.wait_for("later", "Stopped")

    assert space.live("Lease", "modelward-operator")["spec"]["leaseTransitions"] == 1
    assert versions() == before

    pods = marks(running(space, "calm"))
    space.kubectl("delete", "msc/calm", "--cascade=orphan")
    uid = space.put(resource("calm"))["metadata"]["uid"]
    space.wait_for("calm")
    assert [each["uid"] for each in space.live("Deployment", "calm")["metadata"]["ownerReferences"]] == [uid]
    assert marks(running(space, "calm")) == pods


def test_the_lease_of_a_silent_leader_runs_out_after_it_has_stopped_trusting_it(space):
    client = KubeClient(Connection(space.local.server, space.local.ca, token=space.local.admin_token))
    now = 0
    silent, standby = (Election(client, space.name, "contested", name, lambda: now) for name in ("a", "b"))
    silent.contend()

    leaders = {}
    for now in (0, 9, 11, 14, 16):
        standby.contend()
        leaders[now] = [name for name, each in (("silent", silent), ("standby", standby)) if each.is_leader()]
    silent.contend()

    assert leaders == {0: ["silent"], 9: ["silent"], 11: [], 14: [], 16: ["standby"]}
    assert not silent.is_leader()


def test_modelward_pushes_the_resource_and_follows_its_pods(space, open_space, open_site, own_cluster, worker):
    from apps.configs.models import Revision

    site = open_site(own_cluster)
    own = open_space(site.name)
    shared = preset(team="ml", deployment={"tolerations": [GPU_TAINT]})

    def document(target="operator", **role):
        return service(target=target, preset="shared", deployment=gpus(1, **role))

    def hashes(number):
        return Revision.objects.get(number=number).template_hashes

    def hash_of_pod():
        (pod,) = wait_for(lambda: len(pods := running(own, "resnet")) == 1 and pods, "one pod")
        return pod["metadata"]["labels"]["pod-template-hash"]

    host = {"volumes": [{"name": "root", "hostPath": {"path": "/"}}]}
    assert "host path" in site.propose(shared + document(**host), status=400)["detail"]
    misspelt = service(target="operator", patches=[{"kind": "Service", "patch": {"spec": {"tpye": "NodePort"}}}])
    assert "tpye" in site.propose(misspelt, status=400)["detail"]

    (item,) = site.deploy(shared + document())["items"]
    assert "GPUs: 0 → 1" in item["summary"]
    wait_for(lambda: "No operator has picked up" in site.services()["resnet"]["health_reason"], "the reason")

    operator = own.start_operator("--scrape", "podmonitor", everywhere=True)
    site.wait_for()
    (pod,) = answer(site.client.get(site.route("pods/")))["results"]
    assert pod["node"] == "sandbox-gpu"
    first = hash_of_pod()
    site.deploy(document(env=[{"name": "A", "value": "1"}]))
    site.wait_for(revision=2, health="healthy")
    assert (hashes(1), hashes(2)) == ([first], [hash_of_pod()])
    assert hashes(1) != hashes(2)

    own.kubectl("patch", "msc/resnet", "--type=merge", "-p", json.dumps({"spec": {"deployment": {"replicas": 2}}}))
    site.wait_for(sync="drifted")
    (difference,) = site.drift()["differences"]
    assert [difference[key] for key in ("path", "desired", "live")] == ["spec.deployment.replicas", 1, 2]
    site.wait_for_change(answer(site.client.post(site.route("drift/adopt/")), 201))
    site.wait_for(revision=3, sync="in_sync", health="healthy", health_reason="2 of 2 pods are ready.")

    def everything():
        return marks(each for kind in ("Deployment", "Service", "ConfigMap", "Pod") for each in own.of(kind, "resnet"))

    before = wait_for(lambda: len(own.of("Pod", "resnet")) == 2 and everything(), "the old pod to go")
    for revision, target in ((4, "deployment"), (5, "operator")):
        (item,) = site.deploy(document(target, replicas=2, env=[{"name": "A", "value": "1"}]))["items"]
        assert "No pod restarts" in item["summary"]
        site.wait_for(revision=revision, sync="in_sync", health="healthy")
        is_operated = target == "operator"
        assert bool(own.live("ModelServiceConfig", "resnet")) == is_operated
        assert ("ownerReferences" in own.live("Deployment", "resnet")["metadata"]) == is_operated
        assert everything() == before

    # A worker that has been overtaken finds a later generation on the resource, and leaves the children to it.
    site.deploy(service("ahead", target="operator", deployment={"replicas": 0}))
    own.wait_for("ahead", "Stopped")
    later = {"metadata": {"annotations": {GENERATION_ANNOTATION: "9"}}}
    own.admin.patch(own.path("ModelServiceConfig", "ahead"), later)
    stale = site.propose(service("ahead", deployment={"replicas": 0}))
    error = wait_for(lambda: reread(site.client, stale)["items"][0]["error"], "the change to fail")
    assert "ModelServiceConfig/ahead is at generation 9" in error
    children = [each for kind in ("ConfigMap", "Deployment", "Service") for each in own.of(kind, "ahead")]
    assert [is_operators("ahead", each) for each in children] == [True] * 3

    site.wait_for_change(answer(site.client.delete(site.route()), 202))
    assert not own.live("ModelServiceConfig", "resnet")
    assert operator.stop() == 0
