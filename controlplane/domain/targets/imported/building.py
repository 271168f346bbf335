"""The steps for an imported service: check, build, patch, and finish what depends on the patches."""

from controlplane.domain.digests import digest_of
from controlplane.domain.json_types import JsonObject, pick
from controlplane.domain.kinds import key_of
from controlplane.domain.paths import set_value, value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import scaling
from controlplane.domain.targets.base import Built, Order
from controlplane.domain.targets.deployment import name_by_content
from controlplane.domain.targets.imported import workloads
from controlplane.domain.targets.imported.checks import check_imported, check_selection
from controlplane.domain.targets.imported.pods import add_config_merger, pod_monitor
from controlplane.domain.targets.imported.role import ImportedRole
from controlplane.domain.targets.imported.workloads import layout_of, own_object, workload_name
from controlplane.domain.targets.kserve.children import workloads_of
from controlplane.domain.targets.pods import config_map_name
from controlplane.domain.targets.resolved import ResolvedService

CONFIG_ANNOTATION = "modelward.dev/config"


def content_digest(config_map: JsonObject) -> str:
    return digest_of({field: config_map.get(field) or {} for field in ("data", "binaryData")})[-10:]


def build_imported(order: Order) -> Built:
    service = order.service
    roles = [role for role in service.roles if isinstance(role, ImportedRole)]
    check_imported(service, roles, order.report)
    order.report.stop_if_refused()
    objects = [each for role in roles for each in _config_maps(service, role)]
    if roles[0].on_kserve:
        objects.append(workloads.kserve_resource(service, roles))
        found = workloads_of(objects[-1])
    else:
        objects += [workloads.plain_workload(service, role) for role in roles]
        found = tuple(_plain_workload(service, role) for role in roles)
    for role, workload in zip(roles, found, strict=True):
        objects += _companions(service, role, workload)
    objects = order.patched(objects, found)
    for role in roles:
        _finish(service, role, objects)
        check_selection(service, role, objects, order.report)
    return Built(objects, found)


def _plain_workload(service: ResolvedService, role: ImportedRole) -> Workload:
    selector = workloads.pod_selector(service, role)
    name = workload_name(service, role)
    return Workload(role.role, role.kind, name, selector, role.container, "autoscaling" in role.values)


def _config_maps(service: ResolvedService, role: ImportedRole) -> list[JsonObject]:
    objects = [own_object(service, "ConfigMap", each["name"]) for each in role.names.get("configMaps", ())]
    if role.files:
        objects.append(service.resource("ConfigMap", config_map_name(service, role), None, data=dict(role.files)))
    return objects


def _companions(service: ResolvedService, role: ImportedRole, workload: Workload) -> list[JsonObject]:
    objects = []
    if front := role.names.get("service"):
        selector = front.get("selector", dict(workload.selector))
        objects.append(own_object(service, "Service", front["name"], spec={"selector": selector}))
    for each in () if role.on_kserve else scaling.autoscalers(service, role):
        each["spec"]["scaleTargetRef"]["name"] = workload.name
        objects.append(
            own_object(service, each["kind"], role.names.get("autoscaler", workload.name), spec=each["spec"])
        )
    budget = role.values.get("disruptionBudget")
    if budget and budget.get("enabled", True):
        spec = {"maxUnavailable": 1, **pick(budget, "maxUnavailable"), "selector": {"matchLabels": workload.selector}}
        objects.append(own_object(service, "PodDisruptionBudget", workload.name, spec=spec))
    if service.monitored and service.place.scrape == "podmonitor":
        objects.append(pod_monitor(service, role, dict(workload.selector), workload.container))
    return objects


def _finish(service: ResolvedService, role: ImportedRole, objects: list[JsonObject]) -> None:
    by_key = {key_of(each): each for each in objects}
    body, layout = by_key[role.kind, workload_name(service, role)], layout_of(role.kind, role.names, role.role)
    add_config_merger(body, layout, role)
    pods = [layout.pod, *([(*layout.pod[:-2], "workerTemplate", "spec")] if "workerContainer" in role.names else [])]
    if role.files:
        name_by_content(by_key["ConfigMap", config_map_name(service, role)], [value_at(body, pod) for pod in pods])
    # Its own ConfigMaps keep their names, so an annotation rolls the pods once their content has been edited.
    recorded = {each["name"]: each.get("digest") for each in role.names.get("configMaps", ())}
    current = {name: content_digest(by_key["ConfigMap", name]) for name in recorded}
    if current != recorded:
        set_value(body, (*layout.pod_metadata, "annotations", CONFIG_ANNOTATION), digest_of(current)[-10:])
