"""Builds the InferenceService of a service with one role."""

from collections.abc import Mapping
from dataclasses import replace

from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.quantities import parse_quantity
from controlplane.domain.targets.base import Order
from controlplane.domain.targets.kserve import hosted, terms
from controlplane.domain.targets.kserve.pods import declare_one_port, kserve_pod, move_security_to_server, storage_uri
from controlplane.domain.targets.resolved import ResolvedRole, ResolvedService

_KSERVE_LIMITS = {"cpu": "1", "memory": "2Gi"}
_HPA_CLASS = {"autoscaling.knative.dev/class": "hpa.autoscaling.knative.dev"}


def settled_role(order: Order) -> ResolvedRole:
    """The role with only the values that take effect."""
    service = order.service
    (role,) = service.roles
    written = order.written.get(role.key, {})
    if terms.uses_serving_runtime(service.spec):
        role = hosted.hosted_role(service, role, written)
    values = dict(role.values)
    if not terms.uses_knative(service.spec):
        values.pop("progressDeadlineSeconds", None)
    else:
        del values["strategy"]
        if "autoscaling" in values and "targetCPUUtilizationPercentage" not in written["autoscaling"]:
            _scale_on_concurrency(order, values, written)
    if not terms.uses_serving_runtime(service.spec):
        values |= present({"resources": _with_both_sides(order, values.get("resources", {}))})
    elif "resources" in values:
        values["resources"] = _with_both_sides(order, values["resources"])
    return replace(role, values=present(values))


def inference_service(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    knative = terms.uses_knative(service.spec)
    template = _hosted_pod(service, role) if terms.uses_serving_runtime(service.spec) else _own_pod(service, role)
    pod = template["spec"]
    if knative:
        declare_one_port(pod["containers"][0])
        move_security_to_server(pod)
    if terms.uses_serving_runtime(service.spec):
        (server,) = pod.pop("containers")
        del server["name"]  # KServe's webhook refuses one here
        pod["model"] = server | hosted.model_fields(service) | present({"storageUri": _hosted_uri(service)})
    scrape = service.scrape_annotations(role) if service.monitored else {}
    annotations = template["metadata"].get("annotations", {}) | metrics_annotations(scrape)
    predictor = {
        **pod,
        **_scale(role),
        "labels": template["metadata"]["labels"],
        "annotations": annotations | (_knative_deadline(role) if knative else {}),
        "deploymentStrategy": role.values.get("strategy"),
    }
    resource = service.resource(terms.INFERENCE_SERVICE, service.name, None, spec={"predictor": present(predictor)})
    stop = {terms.STOP: "true"} if role.values.get("replicas") == 0 else {}
    mode = {terms.MODE: "Knative" if knative else "Standard"}
    # KServe's webhook allows a CPU target only with this class, and does not look for it in the predictor.
    scaler = _HPA_CLASS if knative and "scaleMetric" in predictor else {}
    resource["metadata"]["annotations"] = {**service.annotations, **mode, **stop, **scaler}
    return resource


def metrics_annotations(scrape: Mapping[str, str]) -> dict[str, str]:
    """KServe's own, to go with the annotations that ask for a scrape."""
    if not {"prometheus.io/port", "prometheus.io/path"} <= scrape.keys():
        return {}
    return {
        # Where a cluster switches this on, KServe points the scrape at Knative's proxy, even in a pod that has none.
        "serving.kserve.io/enable-prometheus-scraping": "false",
        # For the proxy, should it be told to gather the server's metrics.
        "prometheus.kserve.io/port": scrape["prometheus.io/port"],
        "prometheus.kserve.io/path": scrape["prometheus.io/path"],
    }


def _own_pod(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    template = kserve_pod(service, role, terms.CONTAINER)
    if uri := storage_uri(service):
        server = template["spec"]["containers"][0]
        server["env"] = [*server.get("env", ()), {"name": terms.STORAGE_VARIABLE, "value": uri}]
    return template


def _hosted_pod(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    # The serving runtime brings its own scratch volumes, and KServe the model.
    runtime = replace(service.runtime, llm=False, shared_memory=False)
    return kserve_pod(replace(service, runtime=runtime, model=replace(service.model, pod={})), role, terms.CONTAINER)


def _hosted_uri(service: ResolvedService) -> str | None:
    uri: str | None = service.spec.get("modelUri")
    return uri or (f"hf://{service.spec['modelId']}" if service.runtime.llm else None)


def _scale(role: ResolvedRole) -> JsonObject:
    if "autoscaling" not in role.values:
        # With no maximum, Knative would have none. A count of 0 is said by an annotation.
        count = role.values["replicas"] or 1
        return {"minReplicas": count, "maxReplicas": count}
    scaling = role.values["autoscaling"]
    cpu = scaling.get("targetCPUUtilizationPercentage")
    bounds = {"minReplicas": scaling["minReplicas"], "maxReplicas": scaling["maxReplicas"]}
    return bounds | ({"scaleMetric": "cpu", "scaleTarget": cpu} if cpu else {})


def _knative_deadline(role: ResolvedRole) -> dict[str, str]:
    seconds = role.values.get("progressDeadlineSeconds")
    return {"serving.knative.dev/progress-deadline": f"{seconds}s"} if seconds else {}


def _scale_on_concurrency(order: Order, values: JsonObject, written: JsonObject) -> None:
    """Knative's own way. It takes back the default target of CPU, and the request that was made up for it."""
    values["autoscaling"] = {name: values["autoscaling"][name] for name in ("minReplicas", "maxReplicas")}
    if not any("cpu" in amounts for amounts in written.get("resources", {}).values()):
        requests = {name: amount for name, amount in values["resources"]["requests"].items() if name != "cpu"}
        values["resources"] = present(values["resources"] | {"requests": requests})
        order.report.warnings[:] = [each for each in order.report.warnings if "CPU request" not in each.message]


def _with_both_sides(order: Order, resources: JsonObject) -> JsonObject:
    """KServe fills in a missing request or limit, and Kubernetes refuses a pod whose request is then the larger."""
    requests, limits = dict(resources.get("requests", {})), dict(resources.get("limits", {}))
    path = (order.service.roles[0].key, "resources")
    for name, usual in _KSERVE_LIMITS.items():
        if name in limits:
            requests.setdefault(name, limits[name])
        elif name in requests and parse_quantity(requests[name]) > parse_quantity(usual):
            limits[name] = requests[name]
            order.report.warn(path, f"KServe would limit {name} to {usual}, so the request is the limit too; set one")
    if order.service.runtime.llm and "memory" not in limits:
        order.report.warn(path, "KServe limits memory to 2Gi, which is little for an LLM; set limits.memory")
    return present({"requests": requests, "limits": limits})
