"""Edits made with the real kubectl: which are drift, which are not, and that reverting undoes exactly the former."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from controlplane.domain.differences import content_of
from tests.support.documents import answer, service
from tests.support.live import server_patch
from tests.support.waiting import wait_for

POD = "spec.template.spec"
SERVER = f"{POD}.containers[server]"
ROLE = {
    "replicas": 0,
    "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}],
    "resources": {"requests": {"cpu": 0.25, "memory": "2048Mi"}},
    "tolerations": [{"key": "spot", "operator": "Exists"}],
}
AUTOSCALED = {"deployment": {"autoscaling": {"maxReplicas": 3}, "resources": ROLE["resources"]}}
TWO_PODS = {"deployment": {**ROLE, "replicas": 2}}


@dataclass
class Case:
    """`$S` in the line is the service's name. A case with no `path` is not drift."""

    line: str
    path: str | None = None
    manager: str | None = None
    spec: dict = field(default_factory=dict)
    rolls_pods: bool = False


def patch(body, kind="deploy", options=""):
    return f"kubectl patch {kind} $S {options} -p {shlex.quote(json.dumps(body))}"


def pod(**fields):
    return {"spec": {"template": {"spec": fields}}}


def remove(path, kind="deploy"):
    return patch([{"op": "remove", "path": path}], kind, "--type=json")


def through(expression, verb):
    return f"kubectl get deploy $S -o yaml | sed {shlex.quote(expression)} | kubectl {verb} -f -"


def edit(expression):
    return f"KUBE_EDITOR={shlex.quote(f'sed -i {expression}')} kubectl edit deploy $S"


def ignoring(path):
    return {"drift": {"ignore": [{"kind": "Deployment", "path": path}]}}


def template(line, path, manager="kubectl-patch"):
    return Case(line, path, manager, rolls_pods=True)


CONTAINER = "/spec/template/spec/containers/0"
CONFIG_MAP = "$(kubectl get cm -l modelward.dev/service=$S -o name)"
PART = 'echo "{apiVersion: apps/v1, kind: Deployment, metadata: {name: $S}, spec: {minReadySeconds: 9}}"'

DRIFT = {
    "set-image": template("kubectl set image deploy/$S server=other:1", f"{SERVER}.image", "kubectl-set"),
    "add-env": template("kubectl set env deploy/$S DEBUG=1", f"{SERVER}.env[DEBUG]", "kubectl-set"),
    "change-env": template("kubectl set env deploy/$S A=9", f"{SERVER}.env[A].value", "kubectl-set"),
    "remove-env": template("kubectl set env deploy/$S A-", f"{SERVER}.env[A]", None),
    "reorder-env": template(
        patch([{"op": "move", "from": f"{CONTAINER}/env/0", "path": f"{CONTAINER}/env/1"}], options="--type=json"),
        f"{SERVER}.env",
        None,
    ),
    "env-to-reference": template(
        patch(
            server_patch(env=[{"name": "A", "value": None, "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}])
        ),
        f"{SERVER}.env[A].valueFrom.fieldRef.fieldPath",
    ),
    "decimal-for-binary": template(
        "kubectl set resources deploy/$S --requests=memory=2G", f"{SERVER}.resources.requests.memory", "kubectl-set"
    ),
    "add-limit": template(
        "kubectl set resources deploy/$S --limits=memory=4Gi", f"{SERVER}.resources.limits.memory", "kubectl-set"
    ),
    "set-account": template("kubectl set serviceaccount deploy/$S default", f"{POD}.serviceAccountName", "kubectl-set"),
    "add-flag": template(
        patch([{"op": "add", "path": f"{CONTAINER}/args/-", "value": "--x"}], options="--type=json"), f"{SERVER}.args"
    ),
    "remove-flag": template(remove(f"{CONTAINER}/args/2"), f"{SERVER}.args"),
    "add-container": template(patch(pod(containers=[{"name": "side", "image": "x:1"}])), f"{POD}.containers[side]"),
    "add-init-container": template(
        patch(pod(initContainers=[{"name": "first", "image": "x:1"}])), f"{POD}.initContainers[first]"
    ),
    "host-network": template(patch(pod(hostNetwork=True)), f"{POD}.hostNetwork"),
    "add-volume": template(patch(pod(volumes=[{"name": "tmp", "emptyDir": {}}])), f"{POD}.volumes[tmp]"),
    "node-selector": template(patch(pod(nodeSelector={"pool": "a"})), f"{POD}.nodeSelector.pool"),
    "change-a-default": template(patch(pod(terminationGracePeriodSeconds=5)), f"{POD}.terminationGracePeriodSeconds"),
    "remove-tolerations": template(remove("/spec/template/spec/tolerations"), f"{POD}.tolerations", None),
    "remove-probe": template(remove(f"{CONTAINER}/livenessProbe"), f"{SERVER}.livenessProbe.tcpSocket.port", None),
    "switch-probe": template(
        patch(server_patch(livenessProbe={"tcpSocket": None, "httpGet": {"port": 8501}})),
        f"{SERVER}.livenessProbe.httpGet.port",
    ),
    "stop-scraping": template(
        patch({"spec": {"template": {"metadata": {"annotations": {"prometheus.io/scrape": "false"}}}}}),
        'spec.template.metadata.annotations["prometheus.io/scrape"]',
    ),
    "edit": template(edit("s/serving:2.20.0/serving:1/"), f"{SERVER}.image", "kubectl-edit"),
    "replace": template(through("s/serving:2.20.0/serving:1/", "replace"), f"{SERVER}.image", "kubectl-replace"),
    "apply": template(through("s/serving:2.20.0/serving:1/", "apply"), f"{SERVER}.image", "kubectl-client-side-apply"),
    "wipe-owners-and-add": template(
        patch({"metadata": {"managedFields": [{}]}}, options="--type=merge") + "; kubectl set env deploy/$S DEBUG=1",
        f"{SERVER}.env[DEBUG]",
        None,
    ),
    "controller-adds-container": template(
        patch(pod(containers=[{"name": "side", "image": "x:1"}]), options="--field-manager=mesh-controller"),
        f"{POD}.containers[side]",
        "mesh-controller",
    ),
    "apply-server-side": Case(f"{PART} | kubectl apply --server-side -f -", "spec.minReadySeconds", "kubectl"),
    "scale": Case("kubectl scale deploy/$S --replicas=3", "spec.replicas", "kubectl", TWO_PODS),
    "scale-after-restart": Case(
        "kubectl rollout restart deploy/$S; kubectl scale deploy/$S --replicas=1", "spec.replicas", "kubectl"
    ),
    "pause": Case("kubectl rollout pause deploy/$S", "spec.paused", "kubectl-rollout"),
    "recreate-strategy": Case(
        patch({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}}),
        "spec.strategy.type",
        "kubectl-patch",
    ),
    "add-label": Case("kubectl label deploy/$S tier=gold", "metadata.labels.tier", "kubectl-label"),
    "add-annotation": Case("kubectl annotate svc/$S a.io/b=c", 'metadata.annotations["a.io/b"]', "kubectl-annotate"),
    "remove-label": Case("kubectl label deploy/$S modelward.dev/service-", 'metadata.labels["modelward.dev/service"]'),
    "remove-mark": Case("kubectl annotate svc/$S modelward.dev/owner-", 'metadata.annotations["modelward.dev/owner"]'),
    "wipe-owners": Case(patch({"metadata": {"managedFields": [{}]}}, options="--type=merge"), "metadata.managedFields"),
    "service-type": Case(patch({"spec": {"type": "NodePort"}}, "svc"), "spec.type", "kubectl-patch"),
    "service-selector": Case("kubectl set selector svc/$S app=x", "spec.selector.app", "kubectl-set"),
    "service-port": Case(
        patch({"spec": {"ports": [{"name": "extra", "port": 9}]}}, "svc"), "spec.ports[extra]", "kubectl-patch"
    ),
    "config-file": Case(
        f"""kubectl patch {CONFIG_MAP} -p '{{"data": {{"monitoring.config": ""}}}}'""",
        'data["monitoring.config"]',
        "kubectl-patch",
    ),
    "autoscaler-range": Case(
        patch({"spec": {"maxReplicas": 9}}, "hpa"), "spec.maxReplicas", "kubectl-patch", AUTOSCALED
    ),
    "budget": Case(patch({"spec": {"maxUnavailable": 2}}, "pdb"), "spec.maxUnavailable", "kubectl-patch", TWO_PODS),
    "delete-deployment": Case("kubectl delete deploy/$S", "", rolls_pods=True),
    "delete-service": Case("kubectl delete svc/$S", ""),
    "delete-config-file": Case(f"kubectl delete {CONFIG_MAP}", ""),
}

NOT_DRIFT = {
    "untouched": Case("true"),
    "same-cpu": Case(patch(server_patch(resources={"requests": {"cpu": "0.25"}}))),
    "same-memory": Case(patch(server_patch(resources={"requests": {"memory": "2097152Ki"}}))),
    "default-spelt-out": Case(patch(pod(dnsPolicy="ClusterFirst", terminationGracePeriodSeconds=30))),
    "default-removed": Case(remove("/spec/revisionHistoryLimit")),
    "default-put-back": Case(
        patch({"spec": {"revisionHistoryLimit": 2}}) + ";" + patch({"spec": {"revisionHistoryLimit": 10}})
    ),
    "edit-undone": Case("kubectl set env deploy/$S A=9; kubectl set env deploy/$S A=1"),
    "addition-undone": Case("kubectl set env deploy/$S DEBUG=1; kubectl set env deploy/$S DEBUG-"),
    "restart": Case("kubectl rollout restart deploy/$S", spec=TWO_PODS),
    "change-cause": Case("kubectl annotate deploy/$S kubernetes.io/change-cause=why"),
    "apply-the-same": Case(through("s/^//", "apply")),
    "replace-with-the-same": Case(through("s/^//", "replace")),
    "autoscaler": Case(
        patch({"spec": {"replicas": 3}}, options="--subresource=scale --field-manager=kube-controller-manager"),
        spec=AUTOSCALED,
    ),
    "scale-under-autoscaler": Case("kubectl scale deploy/$S --replicas=2", spec=AUTOSCALED),
    "controller-annotation": Case("kubectl annotate svc/$S cloud.io/neg=1 --field-manager=cloud-controller-manager"),
    "operator-label": Case("kubectl label deploy/$S scaled=1 --field-manager=keda-operator"),
    "admission-annotation": Case(
        # What admission adds is claimed by nobody, which is what is left when a writer's claims are dropped.
        "kubectl annotate svc/$S policy.io/seen=1;" + remove("/metadata/managedFields/1", "svc")
    ),
    "finalizer": Case(patch({"metadata": {"finalizers": ["example.com/keep"]}}, "svc")),
    "status": Case(patch({"status": {"collisionCount": 3}}, options="--subresource=status")),
    "deleted-pod": Case("kubectl delete pod -l modelward.dev/service=$S --wait=false", spec=TWO_PODS),
    "ignored-field": Case("kubectl scale deploy/$S --replicas=1", spec=ignoring("spec.replicas")),
    "ignored-addition": Case("kubectl set env deploy/$S DEBUG=1", spec=ignoring(f"{POD}.containers[*].env[DEBUG]")),
}
KINDS = ("ConfigMap", "Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget")


def contents(site):
    """By kind and name, without what the server allocates or counts."""
    found = {}
    for kind in KINDS:
        for body in site.all(kind):
            content = content_of(body)
            content["metadata"]["annotations"].pop("deployment.kubernetes.io/revision", None)
            for allocated in ("clusterIP", "clusterIPs"):
                content.get("spec", {}).pop(allocated, None)
            found[kind, body["metadata"]["name"]] = content
    return found


def templates(site):
    return {each["metadata"]["name"]: each["spec"]["template"] for each in site.all("Deployment")}


@pytest.mark.on_sqlite
def test_each_edit_is_judged_rightly_and_each_drift_is_reverted_exactly(site, shell):
    cases = DRIFT | NOT_DRIFT
    site.deploy("".join(service(name, **{"deployment": ROLE, **case.spec}) for name, case in cases.items()))
    wait_for(
        lambda: {row["health"] for row in site.services().values()} <= {"healthy", "stopped"}, "all to settle", 120
    )
    original = contents(site)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: shell(f"S={name}; {cases[name].line}"), cases))

    def drifted():
        return {name for name, row in site.services().items() if row["sync"] != "in_sync"}

    # The watches alone must find all drift. A check of everything then shows that the rest was not just overlooked.
    wait_for(lambda: drifted() >= set(DRIFT), "every drift to be seen")
    site.check_again()
    assert drifted() == set(DRIFT)
    found = {name: {(each["path"], each["manager"]) for each in site.drift(name)["differences"]} for name in DRIFT}
    assert {name: seen for name, seen in found.items() if (DRIFT[name].path, DRIFT[name].manager) not in seen} == {}

    edited, edited_templates = contents(site), templates(site)
    for row in site.services().values():
        answer(site.client.post(f"services/{row['id']}/drift/revert/"), 202)
    wait_for(lambda: not drifted(), "every revert to land")
    site.check_again()

    assert drifted() == set()
    reverted = contents(site)
    restart = reverted["Deployment", "scale-after-restart"]["spec"]["template"]["metadata"]["annotations"]
    assert restart.pop("kubectl.kubernetes.io/restartedAt")
    for (kind, name), content in original.items():
        if content["metadata"]["labels"].get("modelward.dev/service") in DRIFT:
            assert reverted[kind, name] == content, (kind, name)
        else:
            assert reverted[kind, name] == edited[kind, name], (kind, name)
    rolled = {name for name, now in templates(site).items() if now != edited_templates.get(name)}
    assert rolled == {name for name, case in cases.items() if case.rolls_pods}
    site.admin.patch(site.path("Service", "finalizer"), {"metadata": {"finalizers": None}})
