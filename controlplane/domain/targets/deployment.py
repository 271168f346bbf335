"""`target: deployment`: plain Kubernetes objects, with a LeaderWorkerSet where one replica spans nodes."""

import hashlib
import json
from collections.abc import Iterable

from controlplane.domain.json_types import JsonObject, pick
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import network, scaling
from controlplane.domain.targets.base import Built, Order, Target
from controlplane.domain.targets.pods import config_map_name, pod_template
from controlplane.domain.targets.resolved import SERVER_CONTAINER, ResolvedRole, ResolvedService
from controlplane.domain.targets.templates import pod_templates


def build(service: ResolvedService) -> list[JsonObject]:
    """In the order in which to apply them."""
    roles = service.roles
    return [
        *(
            service.resource("ConfigMap", config_map_name(service, role), role, data=dict(role.files))
            for role in roles
            if role.files
        ),
        *(_workload(service, role) for role in roles),
        *(network.service_for(service, role) for role in roles),
        *(each for role in roles for each in scaling.autoscalers(service, role)),
        *(each for role in roles for each in scaling.disruption_budgets(service, role)),
        *network.pod_monitors(service),
        *network.routes(service),
    ]


def workloads(service: ResolvedService) -> tuple[Workload, ...]:
    return tuple(
        Workload(
            role=role.role,
            kind=role.kind,
            name=service.workload_name(role),
            selector=service.selector(role),
            container=SERVER_CONTAINER,
            autoscaled="autoscaling" in role.values,
        )
        for role in service.roles
    )


def name_config_maps_by_content(objects: list[JsonObject]) -> None:
    """A new name makes a new pod template, so a changed file rolls the pods while old pods keep the old file."""
    for config_map in (each for each in objects if each["kind"] == "ConfigMap"):
        name_by_content(config_map, [each.template["spec"] for each in pod_templates(objects)])


def name_by_content(config_map: JsonObject, pods: Iterable[JsonObject]) -> None:
    content = json.dumps(pick(config_map, "data", "binaryData"), sort_keys=True)
    name = config_map["metadata"]["name"]
    config_map["metadata"]["name"] = f"{name}-{hashlib.sha256(content.encode()).hexdigest()[:10]}"
    for volume in (volume for pod in pods for volume in pod.get("volumes", ())):
        if value_at(volume, ("configMap", "name")) == name:
            volume["configMap"]["name"] = config_map["metadata"]["name"]


def _workload(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    spec = _group_spec(service, role) if role.nodes > 1 else _deployment_spec(service, role)
    # Under an autoscaler there is no `replicas`, or each apply would reset the count.
    spec |= pick(role.values, "replicas")
    return service.resource(role.kind, service.workload_name(role), role, spec=spec)


def _deployment_spec(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    return {
        "selector": {"matchLabels": service.selector(role)},
        "template": pod_template(service, role),
        **pick(role.values, "strategy", "progressDeadlineSeconds", "minReadySeconds"),
    }


def _group_spec(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    # A LeaderWorkerSet has no Recreate; this comes to the same.
    rolling = role.values["strategy"].get("rollingUpdate", {"maxSurge": 0, "maxUnavailable": "100%"})
    return {
        "rolloutStrategy": {"type": "RollingUpdate", "rollingUpdateConfiguration": rolling},
        "leaderWorkerTemplate": {
            "size": role.nodes,
            "restartPolicy": "RecreateGroupOnPodRestart",
            "leaderTemplate": pod_template(service, role),
            "workerTemplate": pod_template(service, role, worker=True),
        },
    }


def _fill(order: Order) -> Built:
    found = workloads(order.service)
    objects = order.patched(build(order.service), found)
    name_config_maps_by_content(objects)
    return Built(objects, found)


TARGET = Target("deployment", _fill)
