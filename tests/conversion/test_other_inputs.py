"""Converting KServe's resources, an llm-d ModelService and a config.properties."""

import pytest

from controlplane.domain.convert import convert_file
from controlplane.domain.documents import read_documents
from controlplane.domain.serving_runtimes import serving_runtimes_in
from tests.conversion.samples import (
    VLLM,
    assert_round_trip,
    by_kind,
    converted,
    edited,
    inference_service,
    llm_service,
    notes_of,
    resource,
)
from tests.language.writing import MINIMAL, env, files, one, pod, problems_of, rendered, server, spec_for, text_of

TRANSFORMER = {"containers": [{"name": "kserve-container", "image": "example.com/shape:1"}]}


def test_an_inference_service_comes_back_and_its_model_can_be_changed():
    original = inference_service(minReplicas=2, maxReplicas=2, serviceAccountName="reader")
    original["spec"]["transformer"] = TRANSFORMER
    original["metadata"]["annotations"] = {"serving.kserve.io/deploymentMode": "RawDeployment"}
    spec = assert_round_trip(original)
    assert (spec["runtime"], spec["target"], spec["modelUri"]) == (
        "tensorflow-serving",
        "kserve",
        "s3://models/flowers",
    )
    after = edited(converted(original), {"modelUri": "s3://models/next", "deployment.replicas": 3})
    predictor = one(after, "InferenceService")["spec"]["predictor"]
    assert (predictor["model"]["storageUri"], predictor["minReplicas"]) == ("s3://models/next", 3)


@pytest.mark.parametrize(
    ("original", "runtime"),
    [
        (inference_service(containers=[VLLM | {"name": "kserve-container"}], minReplicas=0), "vllm"),
        (inference_service(minReplicas=1, maxReplicas=4, scaleMetric="cpu", scaleTarget=60), "tensorflow-serving"),
        (inference_service(model={"modelFormat": {"name": "sklearn"}, "storageUri": "hdfs://a/b"}), "custom"),
        (inference_service(model={"modelFormat": {"name": "onnx"}, "runtime": "kserve-mlserver"}), "mlserver"),
        (llm_service(), "vllm"),
        (llm_service(prefill={}, parallelism={"tensor": 2}), "vllm"),
        (llm_service(prefill={"replicas": 2, "template": {"nodeSelector": {"pool": "a"}}}), "vllm"),
    ],
)
def test_kserves_services_come_back(original, runtime):
    assert assert_round_trip(original)["runtime"] == runtime


def test_a_predictor_in_the_older_form_becomes_what_kserve_stores():
    settings = {"protocolVersion": "v2", "storageUri": "gs://models/iris"}
    document = converted(inference_service(sklearn=settings))
    stored = inference_service(model=settings | {"modelFormat": {"name": "sklearn"}})
    assert (document.runtime, edited(document).objects) == ("mlserver", (stored,))


@pytest.mark.parametrize(
    "spec",
    [
        spec_for("tensorflow-serving"),
        spec_for("mlserver", kserve={"modelFormat": "sklearn", "mode": "Knative"}),
        {"modelId": "org/model", "prefillDeployment": {"replicas": 2}, "decodeDeployment": {"replicas": 1}},
    ],
)
def test_what_modelward_rendered_for_kserve_converts_again(spec):
    objects = rendered(spec | {"target": "kserve"}).objects
    ((key, again),) = by_kind(edited(converted(*objects)).objects).items()
    assert again["spec"] == by_kind(objects)[key]["spec"]


def serving_runtime(**container):
    spec = {
        "annotations": {"prometheus.kserve.io/port": "9090", "team": "vision"},
        "supportedModelFormats": [{"name": "tensorflow"}],
        "tolerations": [{"key": "gpu", "operator": "Exists"}],
        "containers": [{"name": "kserve-container", **container}],
    }
    return resource("ClusterServingRuntime", "shared", "serving.kserve.io/v1alpha1", spec=spec)


def test_a_serving_runtime_becomes_a_preset_that_serves_each_services_own_model():
    args = ["--model_name={{.Name}}", "--model_base_path=/mnt/models", "--rest_api_port=8080"]
    original = serving_runtime(image="tensorflow/serving:2.6.2", args=args, workingDir="/work")
    result = rendered({"modelUri": "file:///models/a"}, converted(original).data["spec"])
    assert {"--model_name=demo", "--model_base_path=/models/a", "--rest_api_port=8080"} <= set(server(result)["args"])
    assert (server(result)["image"], server(result)["workingDir"]) == ("tensorflow/serving:2.6.2", "/work")
    assert pod(result)["spec"]["tolerations"] == original["spec"]["tolerations"]
    assert "spec.supportedModelFormats: is left out" in notes_of(original)


def test_an_unknown_serving_runtime_keeps_its_flags_and_its_metrics_port():
    preset = converted(serving_runtime(image="example.com/ours:1", args=["--name={{.Name}}"])).data["spec"]
    result = rendered({"modelUri": "pvc://store/a"}, preset)
    assert (server(result)["args"], env(server(result))["MODEL_ID"]) == (["--name=$(MODEL_ID)"], "demo")
    assert pod(result)["metadata"]["annotations"]["prometheus.io/port"] == "9090"


@pytest.mark.parametrize("runtime", ["tensorflow-serving", "vllm", "triton", "mlserver"])
def test_a_preset_that_was_exported_as_a_serving_runtime_converts_again(runtime):
    preset = {"runtime": runtime, "deployment": {"image": "example.com/ours:1"}}
    (exported,), _ = serving_runtimes_in(read_documents(text_of(preset, "shared", "ModelServicePreset")))
    result = rendered(MINIMAL[runtime], converted(exported).data["spec"])
    assert (result.runtime, server(result)["image"]) == (runtime, "example.com/ours:1")
    assert "{{" not in str(result.objects)


BASE_POD = """\
spec:
  template:
    spec:
      initContainers: [{name: proxy, image: ghcr.io/llm-d/llm-d-routing-sidecar:0.0.6}]
      containers:
        - name: vllm
          image: ghcr.io/llm-d/llm-d:0.0.8
          command: [vllm, serve]
          args: [--port, "{{ "PORT" | getPort }}"]
          env: [{name: A, value: base}, {name: B, value: "{{ .ModelName }}"}]
          ports: [{containerPort: 5557}]
      tolerations: [{key: gpu, operator: Exists}]
"""
BASE = resource(
    "ConfigMap",
    "base",
    data={
        "prefillDeployment": BASE_POD.replace("PORT", "outer"),
        "decodeDeployment": BASE_POD.replace("PORT", "inner"),
        "eppService": "kind: Service",
    },
)


def model_service(ports=("outer", "inner")):
    container = {
        "name": "vllm",
        "args": ["{{ .HFModelName }}", "--enforce-eager"],
        "env": [{"name": "A", "value": "own"}],
    }
    spec = {
        "baseConfigMapRef": {"name": "base"},
        "routing": {"modelName": "chat", "ports": [{"name": name, "port": 8000 + at} for at, name in enumerate(ports)]},
        "modelArtifacts": {"uri": "hf://org/model", "authSecretName": "hub"},
        "decode": {
            "replicas": 3,
            "containers": [container],
            "acceleratorTypes": {"labelKey": "gpu", "labelValues": ["h100"]},
        },
    }
    return resource("ModelService", "demo", "llm-d.ai/v1alpha1", spec=spec)


def test_a_model_service_is_merged_with_its_base_config():
    result = edited(converted(model_service(), BASE))
    decode = server(result, "demo-decode")
    assert (decode["args"][0], decode["args"][-3:]) == ("org/model", ["--enforce-eager", "--port", "8001"])
    assert (env(decode)["A"], env(decode)["B"], env(decode)["HF_TOKEN"]["secretKeyRef"]["name"]) == (
        "own",
        "chat",
        "hub",
    )
    assert one(result, "Deployment", "demo-decode")["spec"]["replicas"] == 3
    assert [each["name"] for each in pod(result, "demo-decode")["spec"]["initContainers"]] == ["routing-proxy"]
    assert "h100" in str(pod(result, "demo-decode")["spec"]["affinity"])
    assert pod(result, "demo-prefill")["spec"]["tolerations"] == [{"key": "gpu", "operator": "Exists"}]
    assert "data.eppService: is left out" in notes_of(model_service(), BASE)


def test_each_half_of_an_llm_d_service_says_what_it_lacks():
    assert "the ConfigMap base is not in the input" in notes_of(model_service())
    assert "put its ModelService in the same file" in problems_of(converted, BASE)[0].message
    assert "add that port" in problems_of(converted, model_service(["outer"]), BASE)[0].message


PROPERTIES = """\
# Ours
inference_address = http://0.0.0.0:8085
model_store: /srv/store
job_queue_size=10
job_queue_size=20
keystore_pass=changeit
cors_allowed_origin=https\\://caf\\u00e9.example
model_snapshot={"models":\\
    {"Digits_v2": {}}}
"""


@pytest.mark.parametrize("source", [PROPERTIES, PROPERTIES.replace("\n", "\r\n").encode("utf-16")])
def test_a_config_properties_becomes_a_service_with_the_same_settings(source):
    conversion = convert_file(source)
    (document,) = conversion.documents
    assert (document.name, document.data["spec"]["modelUri"]) == ("digits-v2", "file:///srv/store")
    assert {
        "inference_address=http://0.0.0.0:8085",
        "model_store=/srv/store",
        "job_queue_size=20",
        "cors_allowed_origin=https://caf\\u00e9.example",
        'model_snapshot={"models":{"Digits_v2": {}}}',
        "metrics_mode=prometheus",
    } <= set(files(edited(document))["config.properties"].splitlines())
    assert "changeit" not in str(conversion)
    assert [note.line for note in conversion.notes if note.field == "keystore_pass"] == [6]


def test_too_many_properties_are_refused():
    assert "at most 500 settings" in problems_of(convert_file, "job_queue_size=1\n" * 501)[0].message


def test_the_properties_of_another_program_are_refused():
    assert "none of these settings is TorchServe's" in problems_of(convert_file, "server.port=80\n")[0].message
