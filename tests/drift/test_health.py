"""Health reasons, from the real scheduler, controllers and admission."""

from controlplane.domain.health.listings import event_rows
from tests.support.documents import answer, gpus, preset, service
from tests.support.waiting import wait_for

ON_GPUS = {"nodeSelector": {}, "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}
SECRET = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "absent-key", "key": "k"}}}
MOUNT = {
    "volumes": [{"name": "v", "secret": {"secretName": "absent-file"}}],
    "volumeMounts": [{"name": "v", "mountPath": "/v"}],
}
SLOW = {"minReadySeconds": 0, "progressDeadlineSeconds": 2}
NEVER_SCHEDULED = [
    {"kind": "Deployment", "patch": {"spec": {"template": {"spec": {"schedulingGates": [{"name": "a"}]}}}}}
]

FAULTS = {
    "taint": ({"deployment": gpus(1)}, ["unschedulable", "toleration for nvidia.com/gpu"]),
    "gpus": ({"deployment": gpus(12, **ON_GPUS)}, ["needs 12 GPUs", "largest has 8", "4 too few"]),
    "image": ({"deployment": {"image": "registry.invalid/x:1"}}, ["registry.invalid/x:1 cannot be pulled"]),
    "secret": ({"deployment": {"env": [SECRET]}}, ["Secret absent-key is missing"]),
    "mount": ({"deployment": MOUNT}, ["Secret absent-file is missing"]),
    "claim": ({"modelUri": "pvc://absent/iris"}, ["claim absent is missing"]),
    "deadline": ({"deployment": SLOW, "patches": NEVER_SCHEDULED}, ["passed its deadline"]),
    "crash": (
        {"runtime": "mlserver", "modelUri": "pvc://demo-models/nope"},
        ["Container server keeps crashing", "last log lines:\n", "Invalid URI"],
    ),
}


def wait_for_reason(site, name, *phrases):
    def explained():
        row = site.services()[name]
        assert row["health"] == "degraded", row
        assert [phrase for phrase in phrases if phrase not in row["health_reason"]] == [], row["health_reason"]
        return True

    wait_for(explained, f"the reason of {name}", 120)


def test_each_fault_is_explained_with_its_next_step(site):
    change = site.deploy("".join(service(name, **spec) for name, (spec, _) in FAULTS.items()))

    for name, (_, phrases) in FAULTS.items():
        wait_for_reason(site, name, *phrases)
    site.wait_for_change(change, state="applied", outcome="unhealthy")

    (pod,) = answer(site.client.get(site.route("pods/", "crash")))["results"]
    assert (pod["ready"], pod["role"]) == (False, "server")
    wait_for(lambda: answer(site.client.get(site.route(f"pods/{pod['name']}/logs/", "crash")))["text"], "its log")
    assert site.client.get(site.route(f"pods/{pod['name']}/logs/", "image")).status_code == 404
    events = answer(site.client.get(site.route("events/", "taint")))["results"]
    assert "FailedScheduling" in {event["reason"] for event in events}
    assert all(event["name"].startswith("taint") for event in events)


def test_a_quota_that_refuses_the_pods_is_named(site):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "small", "namespace": site.name}}
    limits = {"hard": {"pods": "0"}}
    site.admin.create(quota | {"spec": limits})
    site.admin.patch(quota, {"status": {**limits, "used": {"pods": "0"}}}, subresource="status")
    site.deploy(service())
    wait_for_reason(site, "resnet", "quota refuses the pods", "small")


def test_pod_security_is_warned_of_in_the_plan_and_named_in_health(site):
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    site.admin.patch(f"/api/v1/namespaces/{site.name}", {"metadata": {"labels": labels}})
    change = site.deploy(service(deployment={"podSecurityContext": {"runAsNonRoot": False, "runAsUser": 0}}))
    assert any("PodSecurity" in warning for warning in change["items"][0]["warnings"])
    wait_for_reason(site, "resnet", "pod security level", "runAsUser")


def test_adding_a_toleration_to_a_preset_gets_pending_pods_running_with_nothing_deleted(site):
    change = site.deploy(preset("pool", deployment=gpus(1)) + service("a", preset="pool") + service("b", preset="pool"))
    wait_for_reason(site, "a", "toleration")
    site.wait_for_change(change, outcome="unhealthy")
    before = {each["metadata"]["uid"] for each in site.all("Deployment")}

    edit = site.propose(preset("pool", deployment=gpus(1, tolerations=ON_GPUS["tolerations"])))

    assert [item["name"] for item in site.wait_for_change(edit, outcome="healthy")["items"]] == ["a", "b"]
    assert {each["metadata"]["uid"] for each in site.all("Deployment")} == before


def test_the_events_of_one_second_are_in_the_order_of_their_writing():
    deployment = {"kind": "Deployment", "metadata": {"name": "a"}}
    times = [("eventTime", "00.900000"), ("lastTimestamp", "00"), ("lastTimestamp", "00"), ("lastTimestamp", "01")]
    events = [
        {"involvedObject": {"kind": "Deployment", "name": "a"}, "metadata": {"resourceVersion": version}}
        | {"reason": version, key: f"2026-01-01T00:00:{seconds}Z"}
        for version, (key, seconds) in zip(["9", "10", "11", "8"], times, strict=True)
    ]
    assert [row.reason for row in event_rows(events, [deployment], [])] == ["8", "11", "10", "9"]
