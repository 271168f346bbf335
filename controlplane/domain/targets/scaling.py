"""A role's autoscaler and disruption budget."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject, pick
from controlplane.domain.kinds import KINDS
from controlplane.domain.runtimes.base import Findings
from controlplane.domain.targets.resolved import ResolvedRole, ResolvedService


def autoscaling_defaults(scaling: JsonObject) -> JsonObject:
    return {"minReplicas": 1} | ({} if "targetQueueLength" in scaling else {"targetCPUUtilizationPercentage": 80})


def check_range(role: ResolvedRole, findings: Findings) -> None:
    scaling, path = role.values["autoscaling"], (role.key, "autoscaling")
    if "maxReplicas" not in scaling:
        findings.refuse(path, "needs maxReplicas; add it")
    elif scaling["minReplicas"] > scaling["maxReplicas"]:
        findings.refuse((*path, "minReplicas"), f"is above maxReplicas, which is {scaling['maxReplicas']}; lower it")


def autoscalers(service: ResolvedService, role: ResolvedRole) -> Iterator[JsonObject]:
    if not (scaling := role.values.get("autoscaling")):
        return
    name = service.workload_name(role)
    spec: JsonObject = {"scaleTargetRef": {"apiVersion": KINDS[role.kind].api_version, "kind": role.kind, "name": name}}
    if "targetQueueLength" in scaling:
        trigger = {
            "serverAddress": scaling["prometheusUrl"],
            "query": _queue_query(service, role),
            "threshold": str(scaling["targetQueueLength"]),
        }
        spec |= {
            "minReplicaCount": scaling["minReplicas"],
            "maxReplicaCount": scaling["maxReplicas"],
            "triggers": [{"type": "prometheus", "metadata": trigger}],
        }
        yield service.resource("ScaledObject", name, role, spec=spec)
    else:
        target = {"type": "Utilization", "averageUtilization": scaling["targetCPUUtilizationPercentage"]}
        spec |= pick(scaling, "minReplicas", "maxReplicas")
        spec["metrics"] = [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]
        yield service.resource("HorizontalPodAutoscaler", name, role, spec=spec)


def disruption_budgets(service: ResolvedService, role: ResolvedRole) -> Iterator[JsonObject]:
    """None for a single replica, which no budget can keep up, nor for groups, which restart whole."""
    values = role.values
    budget = values.get("disruptionBudget", {})
    most = values["autoscaling"]["maxReplicas"] if "autoscaling" in values else values["replicas"]
    if most > 1 and role.nodes == 1 and budget.get("enabled", True):
        spec = {"maxUnavailable": budget.get("maxUnavailable", 1), "selector": {"matchLabels": service.selector(role)}}
        yield service.resource("PodDisruptionBudget", service.role_name(role), role, spec=spec)


def _queue_query(service: ResolvedService, role: ResolvedRole) -> str:
    # All of these are Kubernetes names, so none needs escaping.
    labels = {
        "namespace": service.place.namespace,
        "modelward_dev_service": service.name,
        "modelward_dev_role": role.role,
    }
    matchers = ",".join(f'{label}="{value}"' for label, value in labels.items() if value)
    queues = f"{service.queue_metric}{{{matchers}}}"
    if repeats_by := service.runtime.queue_repeats_by:
        queues = f"max without ({repeats_by}) ({queues})"
    return f"sum({queues})"
