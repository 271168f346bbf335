"""Refuses what an imported workload cannot express, and any selector that reaches beyond its own pods."""

from collections import Counter

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.layers.origins import Report
from controlplane.domain.paths import Path, value_at
from controlplane.domain.targets.imported.role import ImportedRole
from controlplane.domain.targets.imported.workloads import GROUP_LABEL, layout_of, pod_selector, workload_name
from controlplane.domain.targets.resolved import ResolvedService
from controlplane.domain.targets.scaling import check_range

_REMOVE = "remove it, or remove imported"
_MORE_FIELDS = {
    "Deployment": ("autoscaling", "disruptionBudget"),
    "LeaderWorkerSet": ("autoscaling", "parallelism"),
    "InferenceService": ("autoscaling", "replicas"),
    "LLMInferenceService": (),
}
_KSERVE_KINDS = ("InferenceService", "LLMInferenceService")
_KSERVE_SCRAPING = "serving.kserve.io/enable-prometheus-scraping"
_LEADER_LABELS = {"leaderworkerset.sigs.k8s.io/worker-index": "0"}


def check_imported(service: ResolvedService, roles: list[ImportedRole], report: Report) -> None:
    spec = service.spec
    if spec["target"] == "operator":
        report.refuse(("target",), "the operator cannot own an imported workload; use deployment, or remove imported")
    if (len(roles) > 1) != bool(spec["imported"].keys() & {"prefill", "decode"}):
        message = "needs prefill and decode exactly when the service has those roles; convert the workload again"
        report.refuse(("imported",), message)
        return
    if any(map(service.route, ("ingress", "gateway", "endpointPicker"))):
        _unusable(("routing",), f"an imported workload keeps the routes that lead to it; {_REMOVE}", report)
    for field in _unused_model_fields(roles[-1]) & spec.keys():
        _unusable((field,), "an imported server finds its model by its own args, env and volumes; edit those", report)
    if service.runtime.name == "tensorflow-serving":
        for name in spec.get("runtimeConfig", {}).keys() & {"models", "batching"}:
            _unusable(("runtimeConfig", name), f"an imported server reads its own files; {_REMOVE}", report)
    elif service.runtime.is_custom and spec.get("runtimeConfig"):
        _unusable(("runtimeConfig",), "a custom server has no known settings; pass them in args or env", report)
    if (
        service.monitored
        and service.place.scrape == "annotations"
        and service.annotations.get(_KSERVE_SCRAPING) == "true"
    ):
        message = f"under {_KSERVE_SCRAPING}, KServe points scraping at Knative's proxy instead; remove that annotation"
        report.warn(("monitoring", "enabled"), message)
    for role in roles:
        _check_names(service, role, report)
        _check_fields(role, report)
    _check_repeats(service, roles, report)


def check_selection(service: ResolvedService, role: ImportedRole, objects: list[JsonObject], report: Report) -> None:
    """Once the patches are in. A Service that misses its own pods could only be meant for someone else's."""
    if not (front := role.names.get("service")):
        return
    by_key, name = {key_of(each): each for each in objects}, workload_name(service, role)
    metadata = value_at(by_key[role.kind, name], layout_of(role.kind, role.names, role.role).pod_metadata) or {}
    labels = metadata.get("labels", {}) | (group_labels(name) if role.kind == "LeaderWorkerSet" else {})
    for key, value in front.get("selector", {}).items():
        if labels.get(key) != value:
            message = f"the workload's pods lack the label {key}={value}; correct it, or add it to podLabels"
            report.refuse((*role.names_path, "service", "selector", key), message)


def group_labels(name: str) -> dict[str, str]:
    """What a LeaderWorkerSet adds to its leaders."""
    return {GROUP_LABEL: name, **_LEADER_LABELS}


def _unusable(path: Path, message: str, report: Report) -> None:
    """A preset serves many services, so what this one cannot take from it is only a warning."""
    (report.warn if report.is_inherited(path) else report.refuse)(path, message)


def _unused_model_fields(role: ImportedRole) -> set[str]:
    takes_uri = role.kind == "LLMInferenceService" or (role.on_kserve and "container" not in role.names)
    return {"modelSecret"} if takes_uri else {"modelSecret", "modelUri"}


def _check_names(service: ResolvedService, role: ImportedRole, report: Report) -> None:
    path = role.names_path
    if role.on_kserve != (role.kind in _KSERVE_KINDS):
        report.refuse(("target",), f"an imported {role.kind} cannot move to this target; remove imported to move it")
    elif role.kind == "InferenceService" and role.role != "server":
        report.refuse((*path, "kind"), "has no prefill and decode; use LLMInferenceService")
    elif role.on_kserve:
        for field in sorted(role.names.keys() - {"kind", "name", "container", "exportsMetrics"}):
            report.refuse((*path, field), "is KServe's own affair; remove it")
    elif not pod_selector(service, role):
        report.refuse((*path, "selector"), "is required; copy the Deployment's spec.selector.matchLabels")
    for key, value in role.selector.items():
        if role.values.get("podLabels", {}).get(key, value) != value:
            report.refuse((role.key, "podLabels", key), "contradicts the selector, which cannot change; remove it")


def _check_fields(role: ImportedRole, report: Report) -> None:
    values = role.values
    known = {*layout_of(role.kind, role.names, role.role).fields, *_MORE_FIELDS[role.kind], "sharedMemory"}
    for field in sorted(values.keys() - known):
        remedy = "set the server's flags in args" if field == "parallelism" else "use a patch"
        _unusable((role.key, field), f"cannot be set on an imported {role.kind}; {remedy}", report)
    for field in sorted(values.get("parallelism", {}).keys() - {"nodes"}) if "parallelism" in known else ():
        _unusable((role.key, "parallelism", field), "is not passed to an imported server; set its flag in args", report)
    if not role.on_kserve and "image" not in values:
        report.refuse((role.key, "image"), "is required, since an imported workload gets no defaults")
    if (scaling := values.get("autoscaling")) is None:
        return
    path = (role.key, "autoscaling")
    if "targetQueueLength" in scaling:
        report.refuse((*path, "targetQueueLength"), f"needs Modelward's labels on the pods; {_REMOVE}")
    else:
        check_range(role, report)


def _check_repeats(service: ResolvedService, roles: list[ImportedRole], report: Report) -> None:
    keys = [("ConfigMap", each["name"]) for role in roles for each in role.names.get("configMaps", ())]
    keys += [("Service", role.names["service"]["name"]) for role in roles if "service" in role.names]
    keys += [(role.kind, workload_name(service, role)) for role in roles if not role.on_kserve]
    for (kind, name), count in Counter(keys).items():
        if count > 1:
            report.refuse(("imported",), f"names the {kind} {name} twice; keep one")
