"""Between documents, resources and children, with no cluster."""

from datetime import UTC, datetime, timedelta

import pytest

from controlplane.domain.custom_resource.children import CHILD_KINDS, as_child, is_on_its_way, rival_for
from controlplane.domain.custom_resource.reading import render_resource
from controlplane.domain.custom_resource.status import NotSynced, event_between, status_for
from controlplane.domain.health import Assessment, Sight
from controlplane.domain.kinds import key_of
from controlplane.domain.ownership import Owner
from controlplane.domain.render import service as renderer
from controlplane.domain.rendering import Place
from controlplane.domain.targets import TARGETS, children_of
from controlplane.operator.settings import DEFAULT_POLICY, read_policy
from tests.language.catalogue import BUILT_IN, EXTENDED, GPU
from tests.language.writing import problems_of, refusal, rendered, spec_for
from tests.support.manual import example

NOW = datetime(2030, 1, 1, tzinfo=UTC)
PLACE = {"namespace": "models", "environment": "production", "scrape": "podmonitor", "monitor_labels": {"a": "b"}}
LAYERED = {
    "a flag against a later field": (
        spec_for("vllm", deployment={"ports": [{"name": "http", "containerPort": 9000}], "parallelism": {"tensor": 2}}),
        {"deployment": {"args": ["--port", "7000", "--tensor-parallel-size=4", "--seed=1"]}},
    ),
    "settings after flags": (
        spec_for("vllm", runtimeConfig={"max-model-len": 4096, "seed": 2}, deployment={"args": ["--dtype=half"]}),
        {"deployment": {"args": ["--seed=1", "--enforce-eager"]}},
    ),
    "settings in two layers": (spec_for("tensorflow-serving", runtimeConfig={"a": 1}), {"runtimeConfig": {"b": 2}}),
    "variables in two layers": (spec_for("mlserver", runtimeConfig={"a": 1}), {"runtimeConfig": {"b": 2}}),
    "removals": (
        spec_for("mlserver", deployment={"remove": {"env": ["A", "MLSERVER_PARALLEL_WORKERS"], "tolerations": ["x"]}}),
        {"deployment": {"env": [{"name": "A", "value": "1"}], "tolerations": [{"key": "x", "operator": "Exists"}]}},
    ),
    "a preset for other services": (
        spec_for("triton"),
        {
            "monitoring": {"path": "/elsewhere", "metrics": {"queue": "waiting"}},
            "routing": {"ingress": {"ingressClassName": "nginx"}},
            "patches": [{"kind": "Service", "name": "other", "patch": {"spec": {"type": "NodePort"}}}],
        },
    ),
    "a patched file": (
        spec_for("torchserve", patches=[{"kind": "ConfigMap", "name": "demo-config", "patch": {"data": {"a": "b"}}}]),
        {},
    ),
    "another metrics port": (
        spec_for("triton", deployment={"ports": [{"name": "metrics", "containerPort": 9100}]}),
        {"monitoring": {"port": 9200}},
    ),
    "a borrowing role": (
        {"modelId": "org/model", "decodeDeployment": {"nodeSelector": {"pool": "a"}}},
        {"deployment": {"resources": GPU}},
    ),
    "a script": (spec_for("vllm", deployment={"command": ["sh", "-c"], "args": ["exec vllm serve --port 8000"]}), {}),
    "scaled by an override": (
        spec_for(
            "tgi",
            overrides=[{"environment": "production", "spec": {"deployment": {"autoscaling": {"maxReplicas": 3}}}}],
        ),
        {"deployment": {"replicas": 2}},
    ),
}
CASES = {title: (spec, None) for title, spec in (BUILT_IN | EXTENDED).items()} | LAYERED


def live_resource(**spec):
    metadata = {"name": "demo", "namespace": "models", "uid": "1", "generation": 3}
    metadata["creationTimestamp"] = NOW.isoformat()
    spec = spec_for("triton", **spec)
    return {"apiVersion": "modelward.dev/v1", "kind": "ModelServiceConfig", "metadata": metadata, "spec": spec}


@pytest.mark.parametrize(("spec", "preset"), CASES.values(), ids=CASES)
def test_any_operator_makes_of_the_resource_what_the_plain_target_renders(spec, preset):
    plain, operated = rendered(spec, preset, **PLACE), rendered(spec | {"target": "operator"}, preset, **PLACE)
    (resource,) = operated.objects

    assert not resource["spec"].keys() & {"preset", "overrides"}
    assert render_resource(resource, Place("elsewhere", "test", monitor_labels={"c": "d"})).objects == plain.objects
    assert (tuple(children_of(resource)), operated.workloads) == (plain.objects, plain.workloads)
    assert {each["kind"] for each in plain.objects} <= set(CHILD_KINDS)


def test_the_resource_holds_what_people_wrote_so_that_an_edit_of_it_takes_effect():
    spec = spec_for("vllm", target="operator", deployment={"args": ["--seed=1"]})
    (resource,) = rendered(spec, {"deployment": {"args": ["--enforce-eager"]}}).objects

    assert resource["spec"]["deployment"]["args"] == ["--enforce-eager", "--seed=1"]
    assert resource["spec"]["pinned"] == {"defaultsVersion": 1, "scrape": "annotations"}


def test_layers_that_one_resource_cannot_express_are_refused():
    """The preset's probe has displaced the runtime's path, which one merged layer would inherit again."""
    spec = spec_for("triton", target="operator", deployment={"readinessProbe": {"httpGet": {"scheme": "HTTP"}}})
    problem = refusal(spec, {"deployment": {"readinessProbe": {"tcpSocket": {"port": "http"}}}})

    assert (problem.field, "set that in one layer only" in problem.message) == ("spec.target", True)


def test_a_newer_operator_keeps_the_defaults_that_a_resource_runs_with(monkeypatch):
    monkeypatch.setattr(renderer, "LATEST_DEFAULTS_VERSION", 2)
    running = {"status": {"defaultsVersion": 1}}

    assert render_resource(live_resource()).defaults_version == 2
    assert render_resource(live_resource() | running).defaults_version == 1
    assert render_resource(live_resource(pinned={"defaultsVersion": 2}) | running).defaults_version == 2


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"target": "kserve"}, "spec.target"),
        ({"overrides": [{"cluster": "a", "spec": {"target": "kserve"}}]}, "spec.overrides[0].spec.target"),
        ({"imported": {}}, "spec.imported"),
        ({"deployment": {"replicas": 1, "autoscaling": {"maxReplicas": 2}}}, "spec.deployment.replicas"),
        ({"pinned": {"defaultsVersion": 99}}, "spec"),
    ],
)
def test_a_resource_is_refused_by_field(spec, field):
    (problem,) = problems_of(render_resource, live_resource(**spec))
    assert (problem.field, problem.line) == (field, None)


def test_children_get_labels_and_annotations_but_no_tools_bookkeeping():
    resource = live_resource()
    resource["metadata"]["labels"] = {"tier": "gold", "applyset.kubernetes.io/part-of": "x", "modelward.dev/role": "x"}
    resource["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": "{}", "note": "é 🙂"}

    metadata = render_resource(resource).objects[0]["metadata"]

    assert metadata["annotations"] == {"note": "é 🙂"}
    assert metadata["labels"] == {"tier": "gold", "modelward.dev/service": "demo", "modelward.dev/role": "server"}


def test_whose_an_object_is():
    resource = Owner("ours", "demo").stamp(live_resource(), 1)
    body = {"kind": "Service", "metadata": {"name": "demo", "uid": "9"}}
    child = as_child(body, resource)
    (reference,) = child["metadata"]["ownerReferences"]

    def verdict(live, **metadata):
        live = live | {"metadata": live["metadata"] | metadata}
        return "own" if not rival_for(resource, live) else "soon" if is_on_its_way(resource, live) else "another's"

    assert verdict(child) == verdict(child, annotations={}) == verdict(child, ownerReferences=[]) == "own"
    assert verdict(child, ownerReferences=[reference | {"uid": "0"}]) == "soon"
    assert verdict(Owner("ours", "demo").stamp(body, 1)) == "soon"
    assert verdict(body) == verdict(Owner("theirs", "demo").stamp(body, 1)) == "another's"
    assert verdict(child, ownerReferences=[reference | {"kind": "Rollout", "uid": "0"}]) == "another's"


def test_a_status_changes_only_with_news():
    def after(resource, outcome, minutes):
        return resource | {"status": status_for(resource, outcome, NOW + timedelta(minutes=minutes))}

    fault = NotSynced("Invalid", "spec: no")
    healthy = after(live_resource(), Assessment("healthy", "Fine.", 1, 1), 0)
    refused = after(healthy, fault, 1)

    assert after(healthy, Assessment("healthy", "Fine.", 1, 1), 5) == healthy
    assert after(refused, fault, 5) == refused
    assert {each["lastTransitionTime"] for each in refused["status"]["conditions"]} == {"2030-01-01T00:01:00Z"}
    assert (event_between(healthy, refused).is_warning, event_between(refused, refused)) == (True, None)


@pytest.mark.parametrize(
    ("outcome", "stamp", "minutes", "health", "words"),
    [
        (None, 2, 0, "progressing", "No operator has picked up"),
        (None, 2, 2, "degraded", "`modelward operator` is running"),
        (NotSynced("Forbidden", "No host paths."), 2, 0, "degraded", "The operator cannot apply it: No host paths."),
        (NotSynced("Waiting", "Not released."), 2, 0, "progressing", "Not released."),
        (Assessment("healthy", ""), 2, 0, "progressing", "has not yet restored"),
        (Assessment("degraded", "Out of date."), 3, 9, "healthy", "1 of 1 pod is ready."),
    ],
)
def test_health_never_mistakes_an_older_generations_pods_for_the_new(outcome, stamp, minutes, health, words):
    resource = live_resource()
    resource |= {"status": status_for(resource, outcome, NOW)} if outcome else {}
    result = render_resource(resource)
    deployment = Owner("operator", "demo").stamp(result.objects[0], stamp)
    deployment["metadata"]["uid"] = "2"
    deployment["status"] = {"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}
    owned = {"ownerReferences": [{"uid": "2"}], "labels": {"pod-template-hash": "abc"}}
    sight = Sight(
        workloads=result.workloads,
        live={key_of(resource): resource},
        listed=lambda kind: {"demo": deployment},
        caused_by=lambda kind, workload: [{"metadata": owned}] if kind == "ReplicaSet" else [],
        surroundings=None,
        now=NOW + timedelta(minutes=minutes),
    )

    found = TARGETS["operator"].assess(sight)

    assert (found.health, words in found.reason) == (health, True)
    assert TARGETS["operator"].template_hashes(sight) == ({"abc"} if stamp == 3 else set())


@pytest.mark.parametrize(
    "source",
    [
        b"gpu_quota: 8\nallow_host_access: true\nclaims: [2024, a-*]\n",
        b"\xef\xbb\xbf---\r\ngpu_quota: 8 # all\r\nallow_host_access: yes\r\nsecrets:\r\nclaims:\r\n- 2024\r\n- a-*",
        '{"gpu_quota": 8, "allow_host_access": true, "claims": ["2024", "a-*"]}'.encode("utf-16"),
    ],
)
def test_a_policy_file_changes_only_what_it_names(source):
    changed = {"gpu_quota": 8, "allow_host_access": True, "claims": ["2024", "a-*"]}
    assert read_policy(source) == DEFAULT_POLICY.model_copy(update=changed)
    assert read_policy(b"# nothing\n").secrets == []


def test_the_manuals_policy_file_is_valid():
    assert read_policy(example("docs/operator.md", "gpu_quota").encode()).gpu_quota == 8


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (b"claims: []\nhostPaths: [/mnt]", "line 2: hostPaths: unknown setting; did you mean host_paths?"),
        (b"secrets: hub", "line 1: secrets: input should be a valid list"),
        (b"allow_privileged: 'false'", "line 1: allow_privileged: input should be a valid boolean"),
        (b"- a", "line 1: write one mapping"),
        (b"secrets: []\nsecrets: ['*']", "line 2: secrets: duplicate key"),
    ],
)
def test_a_faulty_policy_file_is_refused_by_line(source, said):
    assert str(problems_of(read_policy, source)[0]).startswith(said)
