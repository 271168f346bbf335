"""Converting Deployments and LeaderWorkerSets, with what belongs to them."""

import json

import pytest

from controlplane.domain.convert import convert_file, convert_objects
from controlplane.domain.convert.conversion import MAX_WORKLOADS
from controlplane.domain.invocation import recognise_runtime
from tests.conversion import samples
from tests.conversion.samples import (
    SCRAPED,
    TENSORFLOW,
    TORCHSERVE,
    VLLM,
    assert_round_trip,
    autoscaler,
    by_kind,
    converted,
    deployment,
    edited,
    notes_of,
    resource,
    service,
    text_of,
    with_file,
)
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import problems_of, rendered

TOKEN = "hf_" + "a" * 30
TOLERATION = {"key": "gpu", "operator": "Exists"}


def test_known_fields_are_typed_and_only_the_rest_is_patched():
    original = deployment(TENSORFLOW | {"workingDir": "/work"}, tolerations=[TOLERATION], hostNetwork=True)
    spec = assert_round_trip(original, service())
    assert (spec["runtime"], spec["imported"]) == (
        "tensorflow-serving",
        {"name": "flowers", "container": "tf", "selector": {"app": "flowers"}, "service": {"name": "flowers-front"}},
    )
    typed = {key: TENSORFLOW[key] for key in ("image", "args", "ports")}
    assert spec["deployment"] == typed | {"replicas": 2, "tolerations": [TOLERATION]}
    rest = {"containers": [{"name": "tf", "workingDir": "/work"}], "hostNetwork": True}
    assert spec["patches"][0] == {"kind": "Deployment", "patch": {"spec": {"template": {"spec": rest}}}}


@pytest.mark.parametrize(
    ("container", "runtime"),
    [
        ({"image": "registry.example.com:5000/mirror/tensorflow/serving@sha256:00"}, "tensorflow-serving"),
        ({"image": "example.com/ours:1", "args": ["torchserve", "--start"]}, "torchserve"),
        ({"image": "example.com/ours:1", "command": ["sh", "-c", "cd /; python -m sglang.launch_server"]}, "sglang"),
        ({"image": "nvcr.io/nvidia/tritonserver:25.01-vllm-python-py3"}, "triton"),
        ({"image": "ghcr.io/llm-d/llm-d-cuda:v0.8.0"}, "vllm"),
        ({"image": "ghcr.io/ggml-org/llama.cpp:server"}, "llama.cpp"),
        ({"image": "ghcr.io/llm-d/llm-d-routing-sidecar:v0.6"}, None),
        ({"image": "example.com/vllm-router:1", "args": ["--backend", "vllm"]}, None),
    ],
)
def test_the_runtime_is_recognised_by_its_program_or_image(container, runtime):
    assert recognise_runtime(container) == runtime


def test_the_server_is_found_behind_a_sidecar_and_keeps_its_place():
    spec = assert_round_trip(deployment({"name": "envoy", "image": "envoy:1"}, VLLM))
    assert (spec["imported"]["container"], spec["modelId"]) == ("llm", "org/model")


def test_a_selector_of_expressions_comes_back_and_still_finds_the_pods():
    original = deployment()
    original["spec"]["selector"] = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["flowers"]}]}
    assert_round_trip(original, service())
    assert edited(converted(original)).workloads[0].selector == {"app": "flowers"}


def test_an_autoscaler_comes_back_and_takes_over_the_replica_count():
    original, scaler = deployment(), autoscaler(behavior={"scaleDown": {"stabilizationWindowSeconds": 60}})
    assert "spec.replicas: is left out" in notes_of(original, scaler)
    del original["spec"]["replicas"]
    assert assert_round_trip(original, scaler)["deployment"]["autoscaling"] == {"minReplicas": 2, "maxReplicas": 5}


def test_an_autoscaler_of_the_first_version_is_typed_in_full():
    old = autoscaler(metrics=None, targetCPUUtilizationPercentage=55) | {"apiVersion": "autoscaling/v1"}
    spec = converted(deployment(), old).data["spec"]
    assert spec["deployment"]["autoscaling"]["targetCPUUtilizationPercentage"] == 55
    assert "patches" not in spec


def test_an_autoscaler_that_keda_owns_is_left_to_scale():
    scaler = autoscaler()
    scaler["metadata"]["ownerReferences"] = [{"kind": "ScaledObject", "name": "flowers"}]
    (only,) = edited(converted(deployment(), scaler)).objects
    assert "replicas" not in only["spec"]


def test_what_two_workloads_share_is_taken_over_by_neither():
    first, settings = with_file(TENSORFLOW, "/config/models.config", "x")
    canary = deployment(
        name="canary", labels={"app": "flowers", "track": "new"}, volumes=first["spec"]["template"]["spec"]["volumes"]
    )
    objects = [first, canary, settings, service()]
    assert [each.sources for each in convert_file(text_of(*objects)).documents] == [
        (("Deployment", "flowers"),),
        (("Deployment", "canary"),),
    ]
    assert "other workloads use it too" in notes_of(*objects)
    assert "it leads to several workloads" in notes_of(*objects)
    (alone,) = convert_objects(
        [*objects, resource("Deployment", "broken")], [("Deployment", "canary")], "new"
    ).documents
    assert (alone.name, alone.sources) == ("new", (("Deployment", "canary"),))


def test_objects_of_another_namespace_do_not_belong():
    original, foreign = deployment(), service()
    original["metadata"]["namespace"], foreign["metadata"]["namespace"] = "models", "other"
    assert converted(original, foreign).sources == (("Deployment", "flowers"),)


def test_what_a_cluster_and_its_tools_added_is_dropped():
    live, front = deployment(annotations={"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}), service()
    live["metadata"] |= {
        "uid": "1",
        "managedFields": [{"manager": "helm"}],
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": TOKEN},
    }
    front["spec"] |= {"clusterIP": "10.0.0.9", "clusterIPs": ["10.0.0.9"]}
    listed = {"kind": "List", "apiVersion": "v1", "items": [live, front | {"status": {"loadBalancer": {}}}]}
    conversion = convert_file(json.dumps(listed))
    assert conversion.text == converted(deployment(), service()).text
    assert "app.kubernetes.io/managed-by" in conversion.notes[0].message


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"```yaml\n{text}```\n",
        lambda text: text.replace("  replicas: 2\n", "  replicas: 2\n  replicas: 2\n  paused:\n"),
        lambda text: json.dumps(
            {
                "kind": "DeploymentList",
                "apiVersion": "apps/v1",
                "items": [{"metadata": {"name": "flowers"}, "spec": deployment()["spec"]}],
            }
        ),
    ],
)
def test_a_file_converts_alike_however_it_was_saved(save):
    assert convert_file(save(text_of(deployment()))).text == converted(deployment()).text


def test_no_credential_reaches_the_document_or_a_message():
    leaky = deployment(VLLM | {"env": [{"name": "HF_TOKEN", "value": TOKEN}]})
    secret = resource("Secret", "token", stringData={"token": TOKEN})
    conversion = convert_file(text_of(leaky, secret))
    (variable,) = conversion.documents[0].data["spec"]["deployment"]["env"]
    assert variable["valueFrom"] == {"secretKeyRef": {"name": "flowers-credentials", "key": "HF_TOKEN"}}
    assert not conversion.documents[0].exact
    assert "kubectl create secret generic flowers-credentials" in str(conversion.notes)
    assert "Secret token is left out" in str(conversion.notes)

    in_a_file = convert_file(text_of(*with_file(VLLM, "/config/login", f"token={TOKEN}")))
    assert "seems to hold a credential" in str(in_a_file.notes)
    (running,) = problems_of(convert_objects, [leaky])
    (in_a_flag,) = problems_of(converted, deployment(VLLM | {"args": ["--api-key", TOKEN]}))
    assert running.field.endswith("env[0].value")
    assert in_a_flag.field.endswith("args[1]")
    assert TOKEN not in str([conversion, in_a_file, running, in_a_flag])


@pytest.mark.parametrize(
    ("objects", "line", "words"),
    [
        ([deployment(serviceAccountName="${ACCOUNT}")], 24, "${ACCOUNT} is a placeholder"),
        ([deployment({"name": "a"})], 16, "containers[0].image: is required"),
        ([deployment(TENSORFLOW | {"resources": {"limits": {"memory": "4GB"}}})], 26, "write 4Gi"),
        ([deployment(), deployment()], 28, "an earlier object also becomes flowers"),
        ([deployment(name="My Model")], 4, "metadata.name: 'My Model' is not valid"),
        ([deployment() | {"kind": "deployment"}], 1, "did you mean Deployment?"),
        ([service()], 1, "belongs to no workload"),
        ([resource("StatefulSet", "a")], 1, "a Deployment or a LeaderWorkerSet only"),
        ([{"just": "words"}], 1, "not a Kubernetes object"),
        ([], 1, "nothing to convert"),
    ],
)
def test_a_refusal_names_its_line_and_cause(objects, line, words):
    (problem,) = problems_of(converted, *objects)
    assert words in str(problem)
    assert problem.line == line


def test_a_controllers_deployment_is_refused_in_favour_of_its_owner():
    child = deployment()
    child["metadata"]["ownerReferences"] = [{"kind": "InferenceService", "name": "flowers"}]
    assert "belongs to the InferenceService flowers" in problems_of(converted, child)[0].message


def test_too_many_workloads_are_refused():
    many = [resource("Deployment", f"n{number}") for number in range(MAX_WORKLOADS + 1)]
    assert f"at most {MAX_WORKLOADS} workloads" in problems_of(converted, *many)[0].message


def test_a_name_that_no_service_may_have_is_kept_for_the_deployment_only():
    assert_round_trip(original := deployment(name="7b.chat"))
    assert converted(original).name == "model-7b-chat"


@pytest.mark.parametrize("leader", [True, False])
def test_a_leader_worker_set_comes_back(leader):
    front = service(selector={"leaderworkerset.sigs.k8s.io/name": "big", "app": "flowers"})
    assert assert_round_trip(samples.group(leader), front)["deployment"]["parallelism"] == {"nodes": 2}


def test_workers_with_their_lists_in_another_order_come_back():
    original = samples.group()
    for step, pod in zip((1, -1), ("leaderTemplate", "workerTemplate"), strict=True):
        variables = [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]
        original["spec"]["leaderWorkerTemplate"][pod]["spec"]["containers"][0]["env"] = variables[::step]
    assert_round_trip(original)


def test_llm_ds_two_deployments_become_one_service():
    pair = [
        deployment(VLLM, name=f"chat-{role}", labels={"llm-d.ai/model": "chat", "llm-d.ai/role": role})
        for role in ("decode", "prefill")
    ]
    assert assert_round_trip(*pair)["imported"]["prefill"]["name"] == "chat-prefill"
    assert converted(*pair).name == "chat"


PROMETHEUS_MODE = "metrics_mode = prometheus\nmetrics_address=http://0.0.0.0:8000\n"
CONFIGURED = TORCHSERVE | {"args": ["torchserve", "--start", "--ts-config", "/config/config.properties"]}


@pytest.mark.parametrize(
    ("objects", "monitoring"),
    [
        ([deployment(VLLM, annotations=SCRAPED)], {"enabled": True}),
        ([deployment(VLLM)], {"enabled": False}),
        ([deployment(VLLM | {"args": ["--disable-log-stats"]}, annotations=SCRAPED)], {"enabled": False}),
        ([deployment(TENSORFLOW, annotations=SCRAPED)], {"enabled": False}),
        (
            with_file(
                TENSORFLOW | {"args": ["--monitoring_config_file=/config/m"]},
                "/config/m",
                'prometheus_config { path: "/m" }',
            ),
            {"enabled": False, "path": "/m"},
        ),
        (
            with_file(CONFIGURED, "/config/config.properties", PROMETHEUS_MODE, annotations=SCRAPED),
            {"enabled": True, "port": 8000},
        ),
        (
            with_file(CONFIGURED, "/config/config.properties", "job_queue_size=1", annotations=SCRAPED),
            {"enabled": False},
        ),
        ([deployment({"name": "a", "image": "ours:1"}, annotations=SCRAPED)], {"enabled": True, "port": 8000}),
    ],
)
def test_monitoring_is_on_only_where_that_changes_nothing(objects, monitoring):
    assert assert_round_trip(*objects)["monitoring"] == monitoring


@pytest.mark.parametrize("case", BUILT_IN | EXTENDED)
def test_what_modelward_rendered_converts_again(case):
    objects = rendered((BUILT_IN | EXTENDED)[case]).objects
    document = converted(*objects)
    again, before = by_kind(edited(document).objects), by_kind(objects)
    assert {
        key for key in before if key[0] in ("Deployment", "LeaderWorkerSet", "Service", "ConfigMap")
    } <= again.keys()
    for key, body in again.items():
        assert (body.get("spec"), body.get("data")) == (before[key].get("spec"), before[key].get("data"))
    assert (document.name, document.runtime) == ("demo", rendered((BUILT_IN | EXTENDED)[case]).runtime)
