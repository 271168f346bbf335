"""What `target: kserve` renders."""

import json
from contextlib import suppress

import pytest

from controlplane.domain.errors import InvalidInput
from controlplane.domain.summary import describe_rollout, gpus_of, summarise
from controlplane.domain.targets import pod_templates, restarts
from tests.kserve.stand_in import SPLIT, kserve, predictor
from tests.language.writing import MINIMAL, env, kinds, one, refusal, rendered, spec_for, warned
from tests.support.documents import gpus

MODES = ("Standard", "Knative")
HOSTED = {"servingRuntime": "shared"}


def server_of(found):
    return found.get("model") or found["containers"][0]


def file_at(found, path):
    """What the container would read there."""
    folder, _, name = path.rpartition("/")
    (mount,) = [each for each in server_of(found)["volumeMounts"] if each["mountPath"] == folder]
    (volume,) = [each for each in found["volumes"] if each["name"] == mount["name"]]
    (item,) = [each for each in volume["projected"]["sources"][0]["downwardAPI"]["items"] if each["path"] == name]
    return found["annotations"][item["fieldRef"]["fieldPath"].split("'")[1]]


def flag(server, name):
    return next(each.partition("=")[2] for each in server["args"] if each.startswith(f"--{name}="))


def scraped(found):
    annotations = found["annotations"]
    assert annotations["prometheus.io/scrape"] == "true"
    # Otherwise KServe may overwrite the other two.
    assert annotations["serving.kserve.io/enable-prometheus-scraping"] == "false"
    return annotations["prometheus.io/port"], annotations["prometheus.io/path"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("settings", [{}, HOSTED], ids=["own", "hosted"])
def test_tf_serving_is_given_its_file_and_scraped_on_its_rest_port(mode, settings):
    found = predictor(kserve(settings={"mode": mode} | settings, monitoring={"path": "/m"}))
    server = server_of(found)
    assert 'enable: true\n  path: "/m"' in file_at(found, flag(server, "monitoring_config_file"))
    assert scraped(found) == (flag(server, "rest_api_port"), "/m")
    assert str(server["ports"][0]["containerPort"]) == flag(server, "rest_api_port")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("settings", [{}, HOSTED, {"modelFormat": "pytorch"}], ids=["own", "hosted", "stock"])
def test_torchserve_is_put_into_prometheus_mode_and_scraped_on_its_metrics_port(mode, settings):
    found = predictor(kserve("torchserve", {"mode": mode} | settings, monitoring={"port": 9100}))
    server = server_of(found)
    lines = file_at(found, env(server).get("TS_CONFIG_FILE") or server["args"][-1]).splitlines()
    assert {"metrics_mode=prometheus", "metrics_address=http://0.0.0.0:9100"} <= set(lines)
    assert scraped(found) == ("9100", "/metrics")


def test_the_stock_torchserve_leaves_the_serving_port_to_its_wrapper_which_learns_the_models_name():
    result = rendered(kserve("torchserve", {"servingRuntime": "kserve-torchserve"}, modelId="mnist"))
    found = result.objects[0]["spec"]["predictor"]
    paths = env(found["model"])
    own, wrappers = (
        dict(line.split("=", 1) for line in file_at(found, paths[name]).splitlines())
        for name in ("TS_CONFIG_FILE", "CONFIG_PATH")
    )
    assert own["inference_address"].endswith(":8085")
    assert list(json.loads(wrappers.pop("model_snapshot"))["models"]) == ["mnist"]
    assert wrappers == own
    assert warned(result, "beside the model is not read")


@pytest.mark.parametrize("runtime", MINIMAL)
def test_every_runtime_is_scraped_where_a_deployment_would_be_and_its_pods_have_the_charts_labels(runtime):
    plain = pod_templates(rendered(spec_for(runtime)).objects)[0].template["metadata"]
    for mode in MODES:
        found = predictor(kserve(runtime, {"mode": mode}))
        assert plain["annotations"].items() <= found["annotations"].items()
        assert found["labels"] == plain["labels"]


@pytest.mark.parametrize(
    ("runtime", "mode", "port", "moved_to"),
    [
        ("tensorflow-serving", "Standard", "http", None),
        ("tensorflow-serving", "Knative", "user-port", None),
        ("torchserve", "Standard", "metrics", None),
        ("torchserve", "Knative", "user-port", "$1:8082"),
    ],
)
def test_a_pod_monitor_reaches_the_metrics_port(runtime, mode, port, moved_to):
    result = rendered(kserve(runtime, {"mode": mode}), scrape="podmonitor")
    (endpoint,) = one(result, "PodMonitor")["spec"]["podMetricsEndpoints"]
    assert (endpoint["port"], endpoint.get("relabelings", [{}])[0].get("replacement")) == (port, moved_to)
    assert "prometheus.io/scrape" not in result.objects[0]["spec"]["predictor"]["annotations"]


def test_knative_gets_one_unnamed_port_and_no_field_that_needs_a_feature_flag():
    result = rendered(
        kserve("triton", {"mode": "Serverless"}, deployment={"readinessProbe": {"tcpSocket": {"port": "http"}}})
    )
    found = result.objects[0]["spec"]["predictor"]
    server = server_of(found)
    assert server["ports"] == [{"containerPort": 8000, "protocol": "TCP"}]
    assert server["readinessProbe"]["tcpSocket"] == {"port": 8000}
    assert (server["securityContext"]["runAsUser"], "securityContext" in found, result.warnings) == (1000, False, ())


def mounted(name="data", **source):
    return {"volumes": [{"name": name, **source}], "volumeMounts": [{"name": name, "mountPath": "/data"}]}


@pytest.mark.parametrize(
    ("role", "features"),
    [
        ({"nodeSelector": {"a": "b"}}, ["podspec-nodeselector"]),
        (mounted(persistentVolumeClaim={"claimName": "a", "readOnly": True}), ["podspec-persistent-volume-claim"]),
        (
            mounted(persistentVolumeClaim={"claimName": "a"}),
            ["podspec-persistent-volume-claim", "podspec-persistent-volume-write"],
        ),
        (mounted(csi={"driver": "a"}), ["podspec-volumes-csi"]),
        ({"env": [{"name": "A", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}]}, ["podspec-fieldref"]),
        ({"securityContext": {"capabilities": {"add": ["IPC_LOCK"]}}}, ["containerspec-addcapabilities"]),
    ],
)
def test_the_plan_names_the_feature_flags_that_knative_needs(role, features):
    (warning,) = rendered(kserve("triton", {"mode": "Knative"}, deployment=role)).warnings
    assert warning.message.partition(" enables ")[2] == ", ".join(f"kubernetes.{each}" for each in features)


@pytest.mark.parametrize(
    ("role", "words"),
    [
        ({"ports": [{"name": "http", "containerPort": 8008}]}, "proxy takes port 8008"),
        (mounted(nfs={"server": "a", "path": "/"}), "no nfs volumes"),
        ({"volumes": [{"name": "data", "emptyDir": {}}]}, "nothing mounts"),
    ],
)
def test_what_knative_would_refuse_after_the_apply_is_refused_before(role, words):
    assert words in refusal(kserve("triton", {"mode": "Knative"}, deployment=role)).message
    assert rendered(kserve("triton", deployment=role))


def test_a_serving_runtime_is_not_overruled_by_defaults():
    spec = kserve("mlserver", HOSTED, runtimeConfig={"max_batch_size": 4}, deployment={"args": ["--x"]})
    result = rendered(spec)
    model = result.objects[0]["spec"]["predictor"]["model"]
    assert (model["runtime"], model["modelFormat"], model["storageUri"]) == (
        "shared",
        {"name": "sklearn"},
        spec["modelUri"],
    )
    assert not model.keys() & {"name", "image", "command", "readinessProbe", "securityContext"}
    assert "image" not in result.effective_spec["deployment"]
    assert model["args"] == ["--x"]
    assert env(model) == {
        "MLSERVER_HTTP_PORT": "8080",
        "MLSERVER_METRICS_PORT": "8082",
        "MLSERVER_METRICS_ENDPOINT": "/metrics",
        "MLSERVER_MODEL_MAX_BATCH_SIZE": "4",
    }


def test_a_server_that_modelward_does_not_know_needs_only_a_format():
    spec = {"runtime": "custom", "target": "kserve", "modelUri": "hf://a/b", "kserve": {"modelFormat": "huggingface"}}
    assert predictor(spec)["model"]["storageUri"] == "hf://a/b"
    assert refusal(spec | {"kserve": HOSTED}).field == "spec.kserve"


@pytest.mark.parametrize(
    ("fields", "stored", "fetches_itself"),
    [
        ({"modelUri": "pvc://store/a/model.joblib"}, "pvc://store/a/", False),
        ({"modelUri": "s3://bucket/a"}, "s3://bucket/a", False),
        ({"modelUri": "s3://bucket/a", "modelSecret": "keys"}, None, True),
        ({"modelUri": "file:///opt/model"}, None, False),
    ],
)
def test_the_model_comes_through_kserves_storage_where_that_can_bring_it(fields, stored, fetches_itself):
    found = predictor(kserve("mlserver", **fields))
    assert (env(server_of(found)).get("STORAGE_URI"), "initContainers" in found) == (stored, fetches_itself)


@pytest.mark.parametrize(
    ("mode", "role", "scale"),
    [
        ("Knative", {"replicas": 3}, (3, 3, None)),
        ("Standard", {"autoscaling": {"maxReplicas": 4}}, (1, 4, 80)),
        ("Knative", {"autoscaling": {"maxReplicas": 4}}, (1, 4, None)),
        ("Knative", {"autoscaling": {"maxReplicas": 4, "targetCPUUtilizationPercentage": 50}}, (1, 4, 50)),
    ],
)
def test_replicas_are_always_bounded(mode, role, scale):
    resource = rendered(kserve(settings={"mode": mode}, deployment=role)).objects[0]
    found = resource["spec"]["predictor"]
    assert (found["minReplicas"], found["maxReplicas"], found.get("scaleTarget")) == scale
    assert ("autoscaling.knative.dev/class" in resource["metadata"]["annotations"]) == (scale[2] == 50)


def test_no_replicas_stop_the_service_and_free_its_gpus():
    result = rendered(kserve(deployment=gpus(1, replicas=0)))
    assert result.objects[0]["metadata"]["annotations"]["serving.kserve.io/stop"] == "true"
    assert gpus_of(result.objects) == 0


def test_kserves_default_resources_cannot_contradict_the_documents():
    role = {"resources": {"requests": {"memory": "8Gi"}, "limits": {"cpu": "500m"}}}
    result = rendered(kserve(deployment=role))
    both = {"cpu": "500m", "memory": "8Gi"}
    assert server_of(result.objects[0]["spec"]["predictor"])["resources"] == {"requests": both, "limits": both}
    assert warned(result, "would limit memory")


def test_prefill_and_decode_make_an_llm_inference_service_on_kserves_ports():
    result = rendered(SPLIT | {"prefillDeployment": gpus(2, replicas=3), "routing": {"gateway": {"name": "edge"}}})
    spec = one(result, "LLMInferenceService")["spec"]
    assert spec["router"] == {"scheduler": {}, "route": {}, "gateway": {"refs": [{"name": "edge"}]}}
    for holder, role, port in ((spec["prefill"], "prefill", "8000"), (spec, "decode", "8001")):
        (server,) = holder["template"]["containers"]
        assert (server["name"], server["command"], flag(server, "port")) == ("main", ["vllm", "serve"], port)
        assert (holder["annotations"]["prometheus.io/port"], holder["labels"]["modelward.dev/role"]) == (port, role)
        assert "NixlConnector" in flag(server, "kv-transfer-config")
        assert "initContainers" not in holder["template"]
    assert [(each.role, each.name) for each in result.workloads] == [
        ("prefill", "demo-kserve-prefill"),
        ("decode", "demo-kserve"),
    ]
    assert gpus_of(result.objects) == 6
    # The routing sidecar of decode needs the token.
    assert [each["template"].get("automountServiceAccountToken") for each in (spec["prefill"], spec)] == [False, None]


@pytest.mark.parametrize(
    ("uri", "fetches_itself"), [("s3://a/b", False), ("gs://a/b", True), ("https://example.com/b.tar.gz", True)]
)
def test_an_llm_service_fetches_the_models_that_its_storage_cannot(uri, fetches_itself):
    spec = one(rendered(SPLIT | {"modelUri": uri}), "LLMInferenceService")["spec"]
    assert ("storageInitializer" in spec, "initContainers" in spec["template"]) == (fetches_itself, fetches_itself)


def test_another_model_restarts_an_llm_service_and_tells_its_new_pods_from_the_old():
    before, after = (rendered(SPLIT | {"modelUri": f"s3://models/{name}"}).objects for name in ("one", "two"))
    assert restarts(before, after)
    assert before[0]["spec"]["annotations"] != after[0]["spec"]["annotations"]


@pytest.mark.parametrize(
    ("role", "field"),
    [
        ({"automountServiceAccountToken": False}, "automountServiceAccountToken"),
        ({"lifecycle": {"preStop": {"sleep": {"seconds": 5}}}}, "lifecycle.preStop"),
        (mounted("model-cache", persistentVolumeClaim={"claimName": "a"}), "volumes"),
    ],
)
def test_what_would_break_once_merged_with_kserves_presets_is_refused(role, field):
    assert refusal(SPLIT | {"decodeDeployment": role}).field.startswith(f"spec.decodeDeployment.{field}")


@pytest.mark.parametrize(
    ("mode", "edit", "does_restart"),
    [
        ("Standard", {"deployment": {"replicas": 2}}, False),
        ("Knative", {"deployment": {"replicas": 2}}, True),
        ("Standard", {"drift": {"policy": "heal"}}, False),
        ("Standard", {"runtimeConfig": {"batching": {"max_batch_size": 4}}}, True),
        ("Standard", {"modelUri": "s3://bucket/other"}, True),
    ],
)
def test_the_plan_knows_what_restarts_pods(mode, edit, does_restart):
    before, after = (rendered(kserve(settings={"mode": mode}, **fields)).objects for fields in ({}, edit))
    assert restarts(before, after) == does_restart


def test_a_move_says_what_it_interrupts():
    plain, moved = rendered(spec_for("triton", deployment=gpus(1))), rendered(kserve("triton", deployment=gpus(1)))
    there, back = (
        summarise(plain.objects, moved.objects, moved.workloads),
        summarise(moved.objects, plain.objects, plain.workloads),
    )
    assert there[:3] == [
        "Target: deployment → kserve",
        "The old pods stop at once, and no request is served until the new ones are ready",
        "Address in the cluster: demo:8000 → demo-predictor:80",
    ]
    assert {"Removes Deployment/demo, Service/demo", "GPUs: 1, as before"} <= set(there)
    assert {"Target: kserve → deployment", "Removes InferenceService/demo"} <= set(back)
    assert "Pods restart" in describe_rollout(moved.objects, restarts=restarts(plain.objects, moved.objects))


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ({"spec": {"predictor": {"labels": {"modelward.dev/service": "other"}}}}, "labels by which its pods are found"),
        ({"spec": {"predictor": None}}, "labels by which its pods are found"),
        ({"spec": {"predictor": {"name": "other"}}}, "changes the name"),
        ({"spec": {"predictor": {"containers": None}}}, "removes the container"),
        ({"spec": {"predictor": {"containers": [{"name": "server", "args": ["-x"]}]}}}, "without spec.template"),
        ({"spec": {"predictor": {"deploymentStrategy": {"rollingUpdate": {"maxSurge": "many"}}}}}, "bad spec.strategy"),
        ({"metadata": {"annotations": {"serving.kserve.io/deploymentMode": "Knative"}}}, "set kserve.mode"),
    ],
)
def test_a_patch_cannot_break_what_modelward_relies_on(patch, words):
    assert words in refusal(kserve(patches=[{"kind": "InferenceService", "patch": patch}])).message


def test_a_layer_may_patch_for_two_targets_but_not_for_the_other_alone():
    plain = {"kind": "Deployment", "patch": {"spec": {"revisionHistoryLimit": 1}}}
    own = {"kind": "InferenceService", "patch": {"spec": {"predictor": {"timeout": 5}}}}
    assert "patch its InferenceService" in refusal(kserve(), {"patches": [plain]}).message
    assert kinds(rendered(kserve(), {"patches": [plain, own]})) == ["InferenceService"]


def test_kserves_settings_under_another_target_are_refused_unless_a_preset_prepares_them():
    assert refusal(spec_for("triton", kserve=HOSTED)).field == "spec.kserve"
    assert "Deployment" in kinds(rendered(spec_for("triton"), {"kserve": HOSTED}))


def test_a_name_too_long_for_kserves_labels_is_refused():
    assert rendered(kserve(), name="a" * 48)
    assert "shorten it to 48" in refusal(kserve(), name="a" * 49).message
    assert not rendered(kserve(), name="a" * 46, namespace="models").warnings
    assert warned(rendered(kserve(), name="a" * 47, namespace="models"), "shorten the name by 1")


@pytest.mark.parametrize("field", ["containers", "initContainers", "volumes", "model"])
@pytest.mark.parametrize("value", [5, "a", [5], {"env": 5, "volumeMounts": [5]}, [{}]])
def test_a_patch_of_the_wrong_type_is_refused_or_left_to_the_api_server(field, value):
    patches = [{"kind": "InferenceService", "patch": {"spec": {"predictor": {field: value}}}}]
    with suppress(InvalidInput):
        (resource,) = rendered(kserve("triton", {"mode": "Knative"} | HOSTED, patches=patches)).objects
        assert field in resource["spec"]["predictor"]


def test_an_unmonitored_server_under_knative_may_move_its_port():
    role = {"ports": [{"name": "http", "containerPort": 9000}]}
    spec = kserve("mlserver", {"mode": "Knative"}, monitoring={"enabled": False}, deployment=role)
    assert predictor(spec)["containers"][0]["ports"] == [{"containerPort": 9000, "protocol": "TCP"}]
