from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controlplane.domain.documents import read_documents
from controlplane.domain.pod_policy import PodPolicy, violations
from controlplane.domain.render import render
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.spec.document import PRESET_KIND
from controlplane.domain.targets import pod_templates

NARROW = PodPolicy(
    secrets=["team-*"], claims=["models"], registries=["ghcr.io/acme", "*.example.com", "docker.io/vllm"]
)
OPEN = PodPolicy(
    allow_privileged=True,
    allow_host_access=True,
    service_accounts=["*"],
    capabilities=["*"],
    host_paths=["*"],
    volume_types=["*"],
)


def template(pod=(), container=(), kind="containers"):
    server = {"name": "server", "image": "ghcr.io/acme/server:1"}
    return {"spec": {"containers": [server], kind: [{**server, **dict(container)}], **dict(pod)}}


def named(kind, spec):
    return {"kind": kind, "metadata": {"name": "iris"}, "spec": spec}


def deployment(*arguments, **options):
    return named("Deployment", {"template": template(*arguments, **options)})


def volume(**source):
    return deployment({"volumes": [{"name": "data", **source}]})


def secured(**context):
    return deployment(container={"securityContext": context})


def messages(body, policy=None):
    return [problem.message for problem in violations([body], policy or PodPolicy())]


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (secured(privileged=True), "containers[server].securityContext.privileged"),
        (secured(privileged="false"), "securityContext.privileged"),
        (secured(allowPrivilegeEscalation=True), "allowPrivilegeEscalation"),
        (secured(capabilities={"add": ["SYS_ADMIN"]}), "capabilities.add[0]"),
        (secured(seccompProfile={"type": "Unconfined"}), "seccompProfile.type"),
        (secured(appArmorProfile={"type": "Unconfined"}), "appArmorProfile.type"),
        (secured(procMount="Unmasked"), "procMount"),
        (secured(seLinuxOptions={"type": "spc_t"}), "seLinuxOptions.type"),
        (deployment({"securityContext": {"windowsOptions": {"hostProcess": True}}}), "hostProcess"),
        (deployment({"securityContext": {"seccompProfile": {"type": "Unconfined"}}}), "spec.securityContext"),
        (deployment({"hostNetwork": True}), "spec.template.spec.hostNetwork"),
        (deployment({"hostPID": True, "containers": None}), "hostPID"),
        (deployment({"hostIPC": True}), "hostIPC"),
        (deployment({"nodeName": "gpu-1"}), "nodeName"),
        (deployment({"serviceAccountName": "deployer"}), "serviceAccountName"),
        (deployment({"serviceAccount": "deployer"}), "serviceAccount:"),
        (deployment(container={"ports": [{"name": "http", "hostPort": 80}]}), "ports[http].hostPort"),
        (deployment(container={"livenessProbe": {"httpGet": {"host": "node"}}}), "livenessProbe.httpGet.host"),
        (deployment(container={"lifecycle": {"preStop": {"httpGet": {"host": "node"}}}}), "preStop.httpGet.host"),
        (volume(hostPath={"path": "/"}), "volumes[data].hostPath.path"),
        (volume(hostPath={}), "volumes[data].hostPath"),
        (volume(nfs={"server": "files", "path": "/"}), "volumes[data].nfs"),
        (volume(aTypeOfTheFuture={}), "aTypeOfTheFuture"),
        (named("Service", {"externalIPs": ["192.0.2.1"]}), "spec.externalIPs"),
    ],
)
def test_the_default_policy_refuses_privilege_and_host_access_until_an_admin_allows_it(body, path):
    [message] = messages(body)
    assert message.startswith(f"{body['kind']}/iris at ")
    assert path in message
    assert "ask a site admin" in message
    assert messages(body, OPEN) == []


def test_an_ordinary_hardened_pod_passes():
    context = {"privileged": False, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    volumes = [{"name": "a", "emptyDir": {}}, {"name": "b", "secret": {"secretName": "any"}, "hostPath": None}]
    pod = {"hostNetwork": False, "serviceAccountName": "", "volumes": volumes}
    assert messages(deployment(pod, {"securityContext": context, "ports": [{"hostPort": 0}]})) == []


def test_the_old_annotation_for_apparmor_counts_too():
    body = deployment()
    annotations = {"container.apparmor.security.beta.kubernetes.io/server": "unconfined"}
    body["spec"]["template"]["metadata"] = {"annotations": annotations}
    assert "unconfined profile" in messages(body)[0]


@pytest.mark.parametrize("kind", ["initContainers", "ephemeralContainers"])
def test_every_kind_of_container_is_checked(kind):
    [message] = messages(deployment(container={"securityContext": {"privileged": True}}, kind=kind))
    assert f"{kind}[server]" in message


@pytest.mark.parametrize("role", ["leaderTemplate", "workerTemplate"])
def test_both_templates_of_a_leader_worker_set_are_checked(role):
    [message] = messages(named("LeaderWorkerSet", {"leaderWorkerTemplate": {role: template({"hostPID": True})}}))
    assert f"{role}.spec.hostPID" in message


def uses_of(name):
    reference = {"name": name}
    endpoints = [
        {"bearerTokenSecret": reference},
        {"authorization": {"credentials": reference}},
        {"basicAuth": {"password": reference}},
        {"oauth2": {"clientSecret": reference}},
        {"oauth2": {"tlsConfig": {"ca": {"secret": reference}}}},
        {"tlsConfig": {"keySecret": reference}},
        {"proxyConnectHeader": {"Authorization": [reference]}},
    ]
    return [
        deployment(container={"env": [{"name": "A", "valueFrom": {"secretKeyRef": reference}}]}),
        deployment(container={"envFrom": [{"secretRef": reference}]}),
        deployment({"imagePullSecrets": [reference]}),
        volume(secret={"secretName": name}),
        volume(projected={"sources": [{"secret": reference}]}),
        volume(csi={"nodePublishSecretRef": reference}),
        named("Ingress", {"tls": [{"secretName": name}]}),
        *(named("PodMonitor", {"podMetricsEndpoints": [endpoint]}) for endpoint in endpoints),
    ]


def test_every_way_to_name_a_secret_meets_the_list():
    for body in uses_of("payroll"):
        [message] = messages(body, NARROW)
        assert "the Secret payroll is not allowed. Use one that is allowed (team-*)" in message
    assert violations(uses_of("team-hub"), NARROW) == []
    assert violations(uses_of("payroll"), PodPolicy()) == []


def test_a_claim_is_checked_when_mounted_and_when_cloned():
    assert messages(volume(persistentVolumeClaim={"claimName": "models"}), NARROW) == []
    assert messages(volume(persistentVolumeClaim={"claimName": "payroll"}), NARROW)
    assert messages(volume(ephemeral={"volumeClaimTemplate": {"spec": {"dataSource": {"name": "payroll"}}}}), NARROW)


@pytest.mark.parametrize(
    ("image", "allowed"),
    [
        ("ghcr.io/acme/server@sha256:abc", True),
        ("eu.example.com/a/b:1", True),
        ("vllm/vllm-openai:v1", True),
        ("docker.io/vllm/vllm-openai", True),
        ("ghcr.io/acme-other/server", False),
        ("ghcr.io.elsewhere.test/acme/server", False),
        ("elsewhere.test/a.example.com/server", False),
        ("a.example.com", False),
        ("vllm", False),
    ],
)
def test_a_registry_is_matched_step_by_step(image, allowed):
    assert (not messages(deployment(container={"image": image}), NARROW)) is allowed
    assert (not messages(volume(image={"reference": image}), NARROW)) is allowed


def test_an_allowed_host_path_cannot_be_left_by_going_up():
    policy = PodPolicy(host_paths=["/mnt/models/*"])
    assert messages(volume(hostPath={"path": "/mnt/models/iris"}), policy) == []
    assert messages(volume(hostPath={"path": "/mnt/models/../../etc"}), policy)


def test_a_pod_that_names_no_account_runs_as_default_which_may_be_forbidden():
    assert "service account default" in messages(deployment(), PodPolicy(service_accounts=[]))[0]


_KEYS = st.sampled_from(["name", "type", "path", "add", "hostPath", "secret", "secretName", "capabilities", "httpGet"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(_JSON)
def test_an_odd_shape_neither_crashes_the_check_nor_hides_a_violation(odd):
    pod = dict.fromkeys(["volumes", "securityContext", "initContainers", "serviceAccountName"], odd)
    container = dict.fromkeys(["name", "image", "env", "ports", "securityContext", "livenessProbe"], odd)
    objects = [deployment({**pod, "hostPID": True}, container), named("Deployment", odd), {"kind": odd, "spec": odd}]
    assert any("hostPID" in problem.message for problem in violations(objects, NARROW))


@pytest.mark.parametrize(
    "example", sorted(Path(__file__).parents[2].glob("examples/*.yaml")), ids=lambda path: path.stem
)
def test_what_the_examples_render_to_passes_the_default_policy_and_is_really_looked_at(example):
    documents = read_documents(example.read_bytes())
    presets = {each.name: PresetLayer(each.name, each.spec) for each in documents if each.kind == PRESET_KIND}
    for document in (each for each in documents if each.kind != PRESET_KIND):
        objects = render(document, preset=presets.get(document.preset)).objects
        assert violations(objects, PodPolicy()) == []
        assert len(violations(objects, PodPolicy(service_accounts=[]))) == len(pod_templates(objects)) > 0
