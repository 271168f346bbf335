"""Refuses the settings that KServe cannot express, and warns of those that a cluster must first allow."""

import json

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path, value_at
from controlplane.domain.targets.base import Order
from controlplane.domain.targets.kserve import hosted, knative, terms
from controlplane.domain.targets.kserve.inference_service import metrics_annotations
from controlplane.domain.targets.resolved import PROBES, ResolvedRole

_WAY_OUT = "remove it, or use target: deployment"
_MAX_NAME = 63 - len("isvc.-predictor")  # the value of its pods' label `app`
_OWN_KINDS = ("PodMonitor", "PodDisruptionBudget")
# KServe's presets have these, and a volume of the same name is merged with theirs.
_LLM_VOLUMES = ("home", "tmp-dir", "dshm", "model-cache", "tls-certs")


def check_settings(order: Order) -> None:
    service = order.service
    is_split = len(service.roles) > 1
    _check_patches(order, terms.LLM_SERVICE if is_split else terms.INFERENCE_SERVICE)
    _check_routing(order, is_split=is_split)
    for role in service.roles:
        written = order.written.get(role.key, {})
        _check_role(order, role, written)
        (_check_llm_role if is_split else _check_predictor)(order, role, written)
    if not is_split:
        _check_metadata(order)
        if terms.uses_serving_runtime(service.spec):
            _check_serving_runtime(order)
        return
    for name, value in service.spec.get("kserve", {}).items():
        if (name, value) != ("mode", "Standard"):
            order.report.refuse(("kserve", name), "an LLMInferenceService, for prefill and decode, has none; remove it")


def check_patched(order: Order, resource: JsonObject) -> None:
    """What only the finished resource shows."""
    service, report = order.service, order.report
    key = service.roles[-1].key
    if resource["kind"] == terms.LLM_SERVICE:
        templated = resource["spec"]
    else:
        templated = resource["spec"]["predictor"].get("model")
        if terms.is_knative(resource) != terms.uses_knative(service.spec):
            report.refuse(("patches",), f"change {terms.MODE}; set kserve.mode instead")
    if "{{" in json.dumps(templated):
        report.warn(
            (key,), "KServe reads text between {{ and }} as a template of its own; put other such text in a file"
        )
    if terms.is_knative(resource):
        predictor = resource["spec"]["predictor"]
        for path, message in knative.volume_faults(predictor):
            report.refuse((key, *path), message)
        if names := ", ".join(knative.needed_features(predictor)):
            report.warn(("kserve", "mode"), f"Knative refuses these pods unless its config-features enables {names}")


def _check_patches(order: Order, kind: str) -> None:
    """A layer that patches both kinds is written for several targets."""
    for layer in order.layers:
        kinds = [patch["kind"] for patch in layer.values.get("patches", ())]
        for index, other in enumerate(kinds):
            if kind not in kinds and other not in _OWN_KINDS:
                message = f"under KServe this service has no {other} to patch; patch its {kind} instead"
                location = (*layer.source, "patches", index, "kind")
                order.report.errors.append(order.report.problem(layer, location, message))


def _check_routing(order: Order, *, is_split: bool) -> None:
    service, report = order.service, order.report
    if service.route("ingress"):
        report.refuse(("routing", "ingress"), f"KServe makes the routes to its services; {_WAY_OUT}")
    if service.route("endpointPicker"):
        report.refuse(("routing", "endpointPicker"), f"KServe runs its own picker for prefill and decode; {_WAY_OUT}")
    gateway = service.route("gateway")
    if gateway and not is_split:
        report.refuse(("routing", "gateway"), f"KServe chooses the gateway of an InferenceService; {_WAY_OUT}")
    elif gateway:
        for name in sorted(gateway.keys() & {"hostnames", "path"}):
            remedy = "remove it, or patch spec.router.route of the LLMInferenceService"
            report.refuse(("routing", "gateway", name), f"KServe routes /NAMESPACE/NAME on every host; {remedy}")
    elif is_split:
        report.warn(("routing", "gateway"), "prefill pods get work only from requests through a gateway; name one here")


def _check_role(order: Order, role: ResolvedRole, written: JsonObject) -> None:
    def refuse(path: Path, message: str) -> None:
        order.report.refuse((role.key, *path), message)

    if role.nodes > 1:
        refuse(("parallelism", "nodes"), f"under KServe, Modelward cannot spread a replica over nodes; {_WAY_OUT}")
    if written.get("minReadySeconds"):
        refuse(("minReadySeconds",), f"KServe has no such setting; {_WAY_OUT}")
    if "progressDeadlineSeconds" in written and not terms.uses_knative(order.service.spec):
        refuse(("progressDeadlineSeconds",), f"KServe sets its own deadline, except in Knative mode; {_WAY_OUT}")


def _check_llm_role(order: Order, role: ResolvedRole, written: JsonObject) -> None:
    def refuse(path: Path, message: str) -> None:
        order.report.refuse((role.key, *path), message)

    if "autoscaling" in written:
        refuse(("autoscaling",), "an LLMInferenceService scales on neither CPU nor its queue; set replicas instead")
    if written.get("strategy"):
        refuse(("strategy",), f"an LLMInferenceService has no such setting; {_WAY_OUT}")
    if role.port != terms.LLM_PORTS[role.role]:
        refuse(("ports",), f"KServe's router expects {role.role} on port {terms.LLM_PORTS[role.role]}; leave it there")
    for name in PROBES:
        if "httpGet" not in role.values[name]:
            refuse((name,), "KServe would merge it with an HTTP probe of its own; use httpGet")
    if value_at(written, ("lifecycle", "preStop")) and not value_at(written, ("lifecycle", "preStop", "exec")):
        refuse(("lifecycle", "preStop"), "KServe would merge it with a command of its own; use exec")
    for volume in written.get("volumes", ()):
        if volume["name"] in _LLM_VOLUMES and ("emptyDir" not in volume or volume["name"] == "tls-certs"):
            refuse(("volumes", Member(volume["name"])), "KServe has a volume of this name; choose another")
    if role.role == "decode" and written.get("automountServiceAccountToken") is False:
        refuse(("automountServiceAccountToken",), f"KServe's routing sidecar needs the token; {_WAY_OUT}")


def _check_predictor(order: Order, role: ResolvedRole, written: JsonObject) -> None:
    def refuse(path: Path, message: str) -> None:
        order.report.refuse((role.key, *path), message)

    if "targetQueueLength" in written.get("autoscaling", ()):
        remedy = "scale on CPU, or patch spec.predictor.autoScaling of the InferenceService"
        refuse(("autoscaling", "targetQueueLength"), f"KServe makes the autoscaler; {remedy}")
    if "modelUri" in order.service.spec and value_at(written, ("env", Member(terms.STORAGE_VARIABLE))):
        refuse(("env", Member(terms.STORAGE_VARIABLE)), "KServe would load a model from there; keep modelUri alone")
    scrape = order.service.scrape_annotations(role) if order.service.monitored else {}
    for key, needed in metrics_annotations(scrape).items():
        if written.get("podAnnotations", {}).get(key, needed) != needed:
            refuse(("podAnnotations", key), "contradicts monitoring, which sets it; remove it")
    if terms.uses_knative(order.service.spec):
        for path, message in knative.role_faults(role, written):
            refuse(path, message)


def _check_metadata(order: Order) -> None:
    document = order.document
    if len(document.name) > _MAX_NAME:
        message = f"is too long for the labels that KServe makes of it; shorten it to {_MAX_NAME}"
        order.report.errors.append(document.problem(message, "metadata.name"))
    host = f"{document.name}-predictor-{order.service.place.namespace or ''}"
    if len(host) > 63 and not terms.uses_knative(order.service.spec):
        message = f"KServe starts nothing, unless its domainTemplate is changed, since {host} is too long for a host"
        order.report.warnings.append(
            document.problem(f"{message}; shorten the name by {len(host) - 63}", "metadata.name")
        )
    for key, remedy in ((terms.MODE, "set kserve.mode"), (terms.STOP, "set replicas to 0")):
        if key in document.annotations:
            location = ("metadata", "annotations", key)
            order.report.errors.append(document.problem(f"Modelward sets this; {remedy} instead", location))


def _check_serving_runtime(order: Order) -> None:
    service, report = order.service, order.report
    runtime, stock = service.runtime.name, service.runtime.kserve
    if "modelFormat" not in service.spec["kserve"] and not stock.model_format:
        report.refuse(("kserve",), f"needs a modelFormat, since {runtime} has none; add one that the runtime supports")
    if "modelSecret" in service.spec:
        remedy = "link the Secret to a service account, and name that in deployment.serviceAccountName"
        report.refuse(("modelSecret",), f"KServe fetches the model for a serving runtime; {remedy}")
    if service.spec.get("modelUri", "").startswith("file:"):
        report.refuse(
            ("modelUri",), "a serving runtime reads /mnt/models, which KServe fills; name a claim or a bucket"
        )
    if hosted.has_wrapper(service):
        message = "a config.properties beside the model is not read, so that metrics are on; put its entries here"
        report.warn(("runtimeConfig",), message)
        if service.roles[0].port != terms.HTTP_PORT:
            message = f"KServe's TorchServe always serves on port {terms.HTTP_PORT}; remove ports and inference_address"
            report.refuse((service.roles[0].key, "ports"), message)
