"""Editing an imported service, and what `spec.imported` may not do."""

import subprocess

import pytest

from controlplane.domain.differences import differences
from controlplane.domain.documents import read_documents
from controlplane.domain.paths import format_path
from controlplane.domain.spec.imported import imported_fault
from controlplane.domain.targets import restarts
from tests.conversion import samples
from tests.conversion.samples import (
    SCRAPED,
    TENSORFLOW,
    TORCHSERVE,
    VLLM,
    converted,
    deployment,
    edited,
    service,
    with_file,
)
from tests.language.writing import env, files, kinds, one, pod, problems_of, server, text_of, warned

ON = {"monitoring.enabled": True}
POD = "spec.template.spec"
ANNOTATIONS = [f'spec.template.metadata.annotations["prometheus.io/{name}"]' for name in ("path", "port", "scrape")]


def changes(document, edits, kind="Deployment", **place):
    before, after = (one(edited(document, each, **place), kind) for each in ({}, edits))
    return {format_path(each.path): each.live for each in differences(before, after)}


@pytest.mark.parametrize(
    ("field", "value", "path"),
    [
        ("replicas", 5, "spec.replicas"),
        ("image", "tensorflow/serving:2.20.0", f"{POD}.containers[tf].image"),
        ("env[DEBUG]", {"name": "DEBUG", "value": "1"}, f"{POD}.containers[tf].env[DEBUG]"),
        ("tolerations", [{"key": "gpu", "operator": "Exists"}], f"{POD}.tolerations"),
    ],
)
def test_an_edit_changes_its_own_field_and_nothing_else(field, value, path):
    document = converted(deployment(TENSORFLOW | {"tty": True}), service())
    assert changes(document, {f"deployment.{field}": value}) == {path: value}


def test_an_edit_of_a_group_reaches_its_workers_too():
    changed = changes(converted(samples.group()), {"deployment.image": "vllm/vllm-openai:v1"}, "LeaderWorkerSet")
    assert [path.split(".")[2] for path in changed] == ["leaderTemplate", "workerTemplate"]


def test_autoscaling_and_a_budget_can_be_added_under_the_workloads_own_name():
    edits = {"replicas": None, "autoscaling": {"maxReplicas": 3}, "disruptionBudget": {"enabled": True}}
    result = edited(converted(deployment(name="a.b")), {f"deployment.{key}": value for key, value in edits.items()})
    assert one(result, "HorizontalPodAutoscaler")["spec"]["scaleTargetRef"]["name"] == "a.b"
    assert one(result, "PodDisruptionBudget")["spec"]["selector"] == {"matchLabels": {"app": "flowers"}}


def test_an_edit_of_its_own_config_map_rolls_the_pods():
    document = converted(*with_file(TENSORFLOW, "/config/models.config", "old"))
    after = edited(document, {"patches[settings].patch.data": {"models.config": "new"}})
    assert one(after, "ConfigMap", "settings")["data"] == {"models.config": "new"}
    assert restarts(edited(document).objects, after.objects)


def test_monitoring_gives_tensorflow_serving_a_file_a_mount_a_flag_and_a_port():
    document = converted(deployment())
    assert sorted(changes(document, ON)) == [
        *ANNOTATIONS,
        f"{POD}.containers[tf].args",
        f"{POD}.containers[tf].ports[8501]",
        f"{POD}.containers[tf].volumeMounts[modelward-config]",
        f"{POD}.volumes[modelward-config]",
    ]
    result = edited(document, ON)
    assert server(result)["args"] == [*TENSORFLOW["args"], "--monitoring_config_file=/etc/modelward/monitoring.config"]
    assert pod(result)["spec"]["volumes"][0]["configMap"]["name"] == one(result, "ConfigMap")["metadata"]["name"]
    assert f'"{pod(result)["metadata"]["annotations"]["prometheus.io/path"]}"' in files(result)["monitoring.config"]


def test_monitoring_opens_the_rest_port_of_a_server_that_had_only_grpc():
    result = edited(converted(deployment(TENSORFLOW | {"command": ["/usr/bin/tensorflow_model_server"]})), ON)
    assert "--rest_api_port=8501" in server(result)["args"]


def test_monitoring_gives_a_stock_torchserve_its_own_settings_plus_metrics():
    result = edited(converted(deployment(TORCHSERVE)), ON)
    assert env(server(result)) == {"TS_CONFIG_FILE": "/etc/modelward/config.properties"}
    lines = files(result)["config.properties"].splitlines()
    assert {
        "metrics_mode=prometheus",
        "metrics_address=http://0.0.0.0:8082",
        "management_address=http://0.0.0.0:8081",
    } <= set(lines)
    assert "args" not in server(result)


def test_monitoring_appends_to_a_torchserve_file_that_only_the_pod_can_read(tmp_path):
    own = TORCHSERVE | {
        "image": "example.com/ours:1",
        "args": ["torchserve", "--start", "--ts-config=/own/ts.properties"],
    }
    result = edited(converted(deployment(own, initContainers=[{"name": "fetch", "image": "curl:1"}])), ON)
    first, merger = pod(result)["spec"]["initContainers"]
    assert (first["name"], merger["volumeMounts"]) == ("fetch", server(result)["volumeMounts"])

    *program, original, additions, merged = merger["command"]
    assert (original, merged) == ("/own/ts.properties", env(server(result))["TS_CONFIG_FILE"])
    assert additions == f"{server(result)['volumeMounts'][0]['mountPath']}/config.properties"
    (tmp_path / "own").write_text("load_models=all\nmetrics_mode=log")
    (tmp_path / "additions").write_text(files(result)["config.properties"])
    subprocess.run([*program, "own", "additions", "merged"], cwd=tmp_path, check=True)
    assert dict(line.split("=") for line in (tmp_path / "merged").read_text().split()) == {
        "load_models": "all",
        "enable_metrics_api": "true",
        "metrics_address": "http://0.0.0.0:8082",
        "metrics_mode": "prometheus",
    }


@pytest.mark.parametrize(
    ("container", "port", "args"),
    [
        (
            VLLM | {"command": ["vllm", "serve", "m", "--port=$(P)"], "env": [{"name": "P", "value": "9001"}]},
            "9001",
            None,
        ),
        ({"name": "a", "image": "ghcr.io/huggingface/text-generation-inference:3"}, "80", None),
        ({"name": "a", "image": "nvcr.io/nvidia/tritonserver:25.01-py3"}, "8002", None),
        (
            {"name": "a", "image": "lmsysorg/sglang:v1", "args": ["--port", "80"]},
            "80",
            ["--port", "80", "--enable-metrics"],
        ),
    ],
)
def test_monitoring_scrapes_the_port_on_which_the_server_really_listens(container, port, args):
    result = edited(converted(deployment(container)), ON)
    assert (pod(result)["metadata"]["annotations"]["prometheus.io/port"], server(result).get("args")) == (port, args)


def test_a_pod_monitor_selects_by_the_workloads_own_labels_and_restarts_nothing():
    document = converted(deployment(VLLM, annotations=SCRAPED))
    result = edited(document, scrape="podmonitor")
    assert not restarts(edited(document).objects, result.objects)
    spec = one(result, "PodMonitor")["spec"]
    assert (spec["selector"]["matchLabels"], spec["podTargetLabels"][0]) == ({"app": "flowers"}, "app")
    assert spec["podMetricsEndpoints"][0]["relabelings"][-1]["replacement"] == "$1:8000"


def test_monitoring_an_inference_service_adds_the_file_to_its_predictor():
    result = edited(converted(samples.inference_service()), ON)
    predictor = one(result, "InferenceService")["spec"]["predictor"]
    assert kinds(result) == ["ConfigMap", "InferenceService"]
    assert predictor["model"]["args"] == ["--monitoring_config_file=/etc/modelward/monitoring.config"]
    assert predictor["volumes"][0]["configMap"]["name"] == one(result, "ConfigMap")["metadata"]["name"]
    assert predictor["annotations"]["prometheus.io/port"] == "8080"


def test_a_new_model_id_is_said_to_change_nothing():
    assert warned(edited(converted(deployment(VLLM)), {"modelId": "other"}), "say org/model")


SCRIPT = TENSORFLOW | {"command": ["sh", "-c"], "args": ["tensorflow_model_server --port=8500"]}


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (ON, "cannot be added to a script"),
        ({"modelUri": "pvc://store/model"}, "finds its model by its own args"),
        ({"target": "kserve"}, "KServe's own affair"),
        ({"target": "operator"}, "cannot own an imported workload"),
        ({"routing.ingress.host": "example.com"}, "keeps the routes"),
        ({"deployment.parallelism.tensor": 2}, "set the server's flags in args"),
        ({"deployment.podLabels.app": "other"}, "contradicts the selector"),
        ({"imported.selector": None}, "copy the Deployment"),
        ({"imported.selector": {}}, "at least 1"),
        ({"imported.selector": {"modelward.dev/service": "theirs"}}, "another service's pods"),
        ({"imported.selector": {"modelward.dev/role": "server"}}, "another service's pods"),
        ({"imported.service.selector": {"app": "theirs"}}, "pods lack the label app=theirs"),
        (
            {"patches": [{"kind": "Service", "patch": {"spec": {"selector": {"app": "theirs"}}}}]},
            "changes spec.selector",
        ),
        ({"overrides": [{"cluster": "a", "spec": {"imported": {"name": "theirs"}}}]}, "unknown field"),
    ],
)
def test_what_an_imported_service_cannot_do_is_refused(edits, words):
    assert words in str(problems_of(edited, converted(deployment(SCRIPT), service()), edits))


def test_a_preset_cannot_import():
    (problem,) = problems_of(read_documents, text_of({"imported": {"name": "theirs"}}, kind="ModelServicePreset"))
    assert problem.field == "spec.imported"


def test_only_the_selector_is_frozen():
    document = converted(deployment())
    before, scaled, moved = (
        edited(document, edits).effective_spec
        for edits in ({}, {"deployment.replicas": 9}, {"imported.selector.app": "b"})
    )
    assert imported_fault(before, scaled) is None
    assert "can never change" in imported_fault(before, moved)
