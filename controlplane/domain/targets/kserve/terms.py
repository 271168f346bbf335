"""KServe's own names and numbers, as of v0.20."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at

INFERENCE_SERVICE = "InferenceService"
LLM_SERVICE = "LLMInferenceService"
CONTAINER = "kserve-container"
LLM_CONTAINER = "main"

MODE = "serving.kserve.io/deploymentMode"
STOP = "serving.kserve.io/stop"
SERVICE_LABEL = "serving.kserve.io/inferenceservice"
INTERNAL_PREFIX = "internal.serving.kserve.io/"
SECRET_ANNOTATIONS = ("serving.kserve.io/storageSecretName", "serving.kserve.io/secretName")
STORAGE_VARIABLE = "STORAGE_URI"
# A predictor's older fields, each named after a model format.
FRAMEWORKS = (
    *("huggingface", "lightgbm", "onnx", "paddle", "pmml"),
    *("pytorch", "sklearn", "tensorflow", "triton", "xgboost"),
)
HTTP_PORT = 8080
LLM_PORTS = {"prefill": 8000, "decode": 8001}
# Knative gives the one declared port this name.
KNATIVE_PORT_NAME = "user-port"

# Modelward's own: a hash of the pod template, which tells the pods of the present one from older ones.
TEMPLATE_ANNOTATION = "modelward.dev/template"


def uses_serving_runtime(spec: JsonObject) -> bool:
    return spec["target"] == "kserve" and bool(spec.get("kserve", {}).keys() & {"servingRuntime", "modelFormat"})


def uses_knative(spec: JsonObject) -> bool:
    return bool(value_at(spec, ("kserve", "mode")) == "Knative")


def is_knative(resource: JsonObject) -> bool:
    """With no mode given the cluster decides, and KServe ships with Knative."""
    mode = value_at(resource, ("status", "deploymentMode")) or value_at(resource, ("metadata", "annotations", MODE))
    return resource["kind"] == INFERENCE_SERVICE and mode not in ("Standard", "RawDeployment")


def is_stopped(resource: JsonObject) -> bool:
    return str(value_at(resource, ("metadata", "annotations", STOP))).lower() == "true"
