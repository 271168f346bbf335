"""The imported workload's own object, of whichever kind it is."""

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.paths import Member, set_value, value_at
from controlplane.domain.targets import layouts
from controlplane.domain.targets.imported.pods import fill, role_fields
from controlplane.domain.targets.imported.role import ImportedRole
from controlplane.domain.targets.kserve.terms import LLM_CONTAINER, MODE, STOP
from controlplane.domain.targets.layouts import GROUP, PREDICTOR, SERVING_FIELDS, Layout
from controlplane.domain.targets.resolved import SERVER_CONTAINER, ResolvedService

GROUP_LABEL = "leaderworkerset.sigs.k8s.io/name"


def layout_of(kind: str, names: JsonObject, role: str) -> Layout:
    """Of the pods that take requests. `names` is the role's part of `spec.imported`."""
    if kind == "InferenceService":
        return layouts.of_predictor(names.get("container"))
    if kind == "LLMInferenceService":
        return layouts.of_llm_service(role, names.get("container", LLM_CONTAINER))
    container = names.get("container", SERVER_CONTAINER)
    if kind == "LeaderWorkerSet":
        return layouts.of_group("leaderTemplate" if "workerContainer" in names else "workerTemplate", container)
    return layouts.of_deployment(container)


def own_object(service: ResolvedService, kind: str, name: str, **body: object) -> JsonObject:
    """With no label that the document does not give it."""
    metadata = {
        "name": name,
        "namespace": service.place.namespace,
        "labels": dict(service.labels),
        "annotations": dict(service.annotations),
    }
    return {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": present(metadata), **body}


def workload_name(service: ResolvedService, role: ImportedRole) -> str:
    return str(role.names.get("name", service.name if role.on_kserve else service.role_name(role)))


def pod_selector(service: ResolvedService, role: ImportedRole) -> dict[str, str]:
    """Labels that find a plain workload's pods, even where its own selector is made of expressions."""
    if role.kind == "LeaderWorkerSet":
        return {GROUP_LABEL: workload_name(service, role)}
    keys = [each["key"] for each in role.names.get("selectorExpressions", ())]
    return pick(role.values.get("podLabels", {}), *keys) | role.selector


def plain_workload(service: ResolvedService, role: ImportedRole) -> JsonObject:
    body = own_object(service, role.kind, workload_name(service, role), spec={})
    fill(body, layout_of(role.kind, role.names, role.role), role_fields(service, role))
    if role.kind == "Deployment":
        selector = {"matchLabels": role.selector, "matchExpressions": role.names.get("selectorExpressions")}
        body["spec"]["selector"] = present(selector)
        return body
    set_value(body, (*GROUP, "size"), role.values.get("parallelism", {}).get("nodes"))
    if worker := role.names.get("workerContainer"):
        # Workers follow the leader's image, variables and tolerations. A patch says where they differ.
        values = role_fields(service, role, is_scraped=False)
        fill(body, layouts.of_group("workerTemplate", worker), values, without=SERVING_FIELDS)
    return body


def kserve_resource(service: ResolvedService, roles: list[ImportedRole]) -> JsonObject:
    last = roles[-1]
    body = own_object(service, last.kind, workload_name(service, last), spec={"prefill": {}} if len(roles) > 1 else {})
    for role in roles:
        fill(body, layout_of(role.kind, role.names, role.role), role_fields(service, role))
    settings = service.spec.get("kserve", {})
    if "mode" in settings:
        set_value(body, ("metadata", "annotations", MODE), settings["mode"])
    if last.kind == "InferenceService":
        _complete_predictor(body, service, last)
    else:
        model = {"uri": service.spec.get("modelUri"), "name": service.spec["modelId"]}
        body["spec"]["model"] = present(model) if model["name"] != service.name else present(pick(model, "uri"))
    return body


def _complete_predictor(body: JsonObject, service: ResolvedService, role: ImportedRole) -> None:
    server = layout_of(role.kind, role.names, role.role).server
    predictor, settings = body["spec"].setdefault(PREDICTOR[-1], {}), service.spec.get("kserve", {})
    if not isinstance(server[-1], Member):
        model = {
            "storageUri": service.spec.get("modelUri"),
            "runtime": settings.get("servingRuntime"),
            "modelFormat": present({"name": settings.get("modelFormat")}),
        }
        predictor["model"] = (value_at(body, server) or {}) | present(model)
    if scaling := role.values.get("autoscaling"):
        predictor |= pick(scaling, "minReplicas", "maxReplicas")
        predictor |= {"scaleMetric": "cpu", "scaleTarget": scaling["targetCPUUtilizationPercentage"]}
    elif replicas := role.values.get("replicas"):
        predictor |= {"minReplicas": replicas, "maxReplicas": replicas}
    elif replicas == 0:
        set_value(body, ("metadata", "annotations", STOP), "true")
