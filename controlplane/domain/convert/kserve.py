"""Converts KServe's services. They stay KServe's: the document renders the same resource."""

from copy import deepcopy

from controlplane.domain.convert.credentials import placeholder_notes
from controlplane.domain.convert.job import Job
from controlplane.domain.convert.lifting import lift, typed_part
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, service_name
from controlplane.domain.convert.round_trip import imported_document
from controlplane.domain.invocation import recognise_runtime, server_of
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.layers.stack import SINGLE_ROLE, SPLIT_ROLES
from controlplane.domain.model_sources import check_uri
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.domain.targets.imported.pods import SCRAPE
from controlplane.domain.targets.imported.workloads import layout_of
from controlplane.domain.targets.kserve.terms import FRAMEWORKS

# What KServe's stock runtimes run for each format.
_FORMAT_RUNTIMES = {
    "tensorflow": "tensorflow-serving",
    "pytorch": "torchserve",
    "triton": "triton",
    "onnx": "triton",
    "tensorrt": "triton",
    "mlflow": "mlserver",
    "vllm": "vllm",
}
_V2_ON_MLSERVER = ("sklearn", "xgboost", "lightgbm")


def convert_inference_service(job: Job, manifest: Manifest) -> Converted:
    _modernise(job, manifest)
    name, body = _begin(job, manifest)
    if manifest.text("metadata", "labels", SERVICE_LABEL):
        message = "is left out, which restarts the pods. To keep them, post the document that this was rendered from"
        job.notes.append(manifest.problem(message, ("metadata", "labels", SERVICE_LABEL)))
        job.altered.add(manifest)
    predictor = body["spec"]["predictor"]
    spec: JsonObject = {"target": "kserve", "imported": {"name": manifest.name}, "monitoring": {"enabled": False}}
    if model := predictor.get("model"):
        spec["runtime"] = _runtime_of(model)
        spec["modelUri"] = _uri(model.get("storageUri"))
        spec["kserve"] = present({"modelFormat": model["modelFormat"]["name"], "servingRuntime": model.get("runtime")})
        if not model.get("runtime"):
            message = f"KServe chooses the server, which is taken to be {spec['runtime']}; if not, correct spec.runtime"
            job.notes.append(manifest.problem(message, ("spec", "predictor")))
    elif predictor.get("containers"):
        server, spec["runtime"] = server_of(predictor)
        spec["imported"]["container"] = server["name"]
    else:
        raise manifest.refusal("needs a model or containers; add one", ("spec", "predictor"))
    spec["deployment"] = lift(body, layout_of(manifest.kind, spec["imported"], "server")) | _scale(predictor)
    annotations = body["metadata"].get("annotations", {}) | predictor.get("annotations", {})
    if spec["runtime"] == "torchserve" and annotations.get(SCRAPE) == "true":
        spec["imported"]["exportsMetrics"] = True
    return _finish(job, manifest, name, spec, body, annotations)


def convert_llm_service(job: Job, manifest: Manifest) -> Converted:
    name, body = _begin(job, manifest)
    model = body["spec"].get("model", {})
    names = {"kind": manifest.kind, "name": manifest.name}
    roles = SPLIT_ROLES if "prefill" in body["spec"] else SINGLE_ROLE
    spec = {
        "runtime": "vllm",
        "target": "kserve",
        "modelId": model.get("name"),
        "modelUri": _uri(model.get("uri")),
        "monitoring": {"enabled": False},
        "imported": names if roles == SINGLE_ROLE else dict.fromkeys(roles, names),
    }
    spec |= {ROLE_KEYS[role]: lift(body, layout_of(manifest.kind, names, role)) for role in roles}
    annotations = body["metadata"].get("annotations", {}) | body["spec"].get("annotations", {})
    return _finish(job, manifest, name, spec, body, annotations)


def _begin(job: Job, manifest: Manifest) -> tuple[str, JsonObject]:
    name = job.name or service_name(manifest.name)
    body = deepcopy(manifest.body)
    if body["apiVersion"] != (version := KINDS[manifest.kind].api_version):
        job.notes.append(manifest.problem(f"becomes {version}, the version that KServe stores", ("apiVersion",)))
    job.notes += placeholder_notes(manifest)
    job.take_credentials_from(manifest, body, name)
    return name, body | {"apiVersion": version}


def _finish(
    job: Job, manifest: Manifest, name: str, spec: JsonObject, body: JsonObject, annotations: JsonObject
) -> Converted:
    converted, notes = imported_document(manifest, name, spec, [body], annotations)
    job.notes += notes
    return converted


def _modernise(job: Job, manifest: Manifest) -> None:
    """KServe's webhook makes the same change, so only a service that was stored without it has the older form."""
    predictor = value_at(manifest.tree, ("spec", "predictor"))
    old = next((name for name in FRAMEWORKS if isinstance(value_at(predictor, (name,)), dict)), None)
    if old is not None and "model" not in predictor:
        if job.is_running:
            message = (
                f"is the older form, which KServe rewrites at the next write, and an import changes nothing. Make it "
                f"model, with modelFormat.name {old}, in the cluster first"
            )
            raise manifest.refusal(message, ("spec", "predictor", old))
        message = f"becomes model, with the modelFormat {old}, as KServe stores it"
        job.notes.append(manifest.problem(message, ("spec", "predictor", old)))
        predictor["model"] = predictor.pop(old)
        predictor["model"]["modelFormat"] = {"name": old}


def _runtime_of(model: JsonObject) -> str:
    named = recognise_runtime(model) or recognise_runtime({"image": model.get("runtime", "")})
    if named or model.get("runtime"):
        return named or "custom"
    model_format = model["modelFormat"]["name"].lower()
    if model_format in _V2_ON_MLSERVER and model.get("protocolVersion") == "v2":
        return "mlserver"
    return _FORMAT_RUNTIMES.get(model_format, "custom")


def _uri(uri: str | None) -> str | None:
    """One that only KServe can read stays in a patch."""
    try:
        return uri if uri and check_uri(uri) == uri else None
    except ValueError:
        return None


def _scale(predictor: JsonObject) -> JsonObject:
    least, most = predictor.get("minReplicas"), predictor.get("maxReplicas")
    if least and least == most:
        return present({"replicas": typed_part("replicas", least)})
    if least and most and least < most and predictor.get("scaleMetric") == "cpu" and "scaleTarget" in predictor:
        scaling = pick(predictor, "minReplicas", "maxReplicas") | {
            "targetCPUUtilizationPercentage": predictor["scaleTarget"]
        }
        return present({"autoscaling": typed_part("autoscaling", scaling)})
    return {}
