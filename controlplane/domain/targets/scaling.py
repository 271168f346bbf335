"""Builds a role's autoscaler and disruption budget."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.targets.resolved import ResolvedRole, ResolvedService, pick


def autoscalers(service: ResolvedService, role: ResolvedRole) -> Iterator[JsonObject]:
    if not (scaling := role.values.get("autoscaling")):
        return
    name = service.workload_name(role)
    spec: JsonObject = {"scaleTargetRef": {"apiVersion": role.api_version, "kind": role.kind, "name": name}}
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
        yield service.resource("keda.sh/v1alpha1", "ScaledObject", name, role, spec=spec)
    else:
        target = {"type": "Utilization", "averageUtilization": scaling["targetCPUUtilizationPercentage"]}
        spec |= pick(scaling, "minReplicas", "maxReplicas")
        spec["metrics"] = [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]
        yield service.resource("autoscaling/v2", "HorizontalPodAutoscaler", name, role, spec=spec)


def disruption_budgets(service: ResolvedService, role: ResolvedRole) -> Iterator[JsonObject]:
    """None for a single replica, which no budget can keep up, nor for groups, which restart whole."""
    values = role.values
    budget = values.get("disruptionBudget", {})
    most = values["autoscaling"]["maxReplicas"] if "autoscaling" in values else values["replicas"]
    if most > 1 and role.nodes == 1 and budget.get("enabled", True):
        spec = {"maxUnavailable": budget.get("maxUnavailable", 1), "selector": {"matchLabels": service.selector(role)}}
        yield service.resource("policy/v1", "PodDisruptionBudget", service.role_name(role), role, spec=spec)


def _queue_query(service: ResolvedService, role: ResolvedRole) -> str:
    # All of these are Kubernetes names, so none needs escaping.
    labels = {
        "namespace": service.place.namespace,
        "modelward_dev_service": service.name,
        "modelward_dev_role": role.role,
    }
    matchers = ",".join(f'{label}="{value}"' for label, value in labels.items() if value)
    return f"sum({service.queue_metric}{{{matchers}}})"
