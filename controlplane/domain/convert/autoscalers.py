"""Reads a HorizontalPodAutoscaler of any version."""

from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.paths import value_at

_CPU_TARGET = "targetCPUUtilizationPercentage"
_HIDDEN_SETTINGS = ("autoscaling.alpha.kubernetes.io/metrics", "autoscaling.alpha.kubernetes.io/behavior")


def current_autoscaler(manifest: Manifest, workload: Manifest) -> JsonObject:
    """As the API server would give it in autoscaling/v2."""
    body = manifest.body
    hides_settings = any(key in body["metadata"].get("annotations", ()) for key in _HIDDEN_SETTINGS)
    if hides_settings or body["apiVersion"].endswith("v2beta1"):
        message = (
            f"cannot be read in this version; print it with kubectl get hpa.v2.autoscaling {manifest.name} -o yaml"
        )
        raise manifest.refusal(message, ("apiVersion",))
    spec = {"minReplicas": 1} | body["spec"]
    cpu = _cpu_metric(spec.pop(_CPU_TARGET, 80))
    target = {"apiVersion": KINDS[workload.kind].api_version, "kind": workload.kind, "name": workload.name}
    spec |= {"metrics": spec.get("metrics") or [cpu], "scaleTargetRef": target}
    return body | {"apiVersion": KINDS[manifest.kind].api_version, "spec": spec}


def autoscaling_of(autoscaler: JsonObject) -> JsonObject:
    """The role's field. Other metrics are left to a patch."""
    spec = autoscaler["spec"]
    share = value_at(spec["metrics"][0], ("resource", "target", "averageUtilization"))
    limits = pick(spec, "maxReplicas", *(["minReplicas"] if spec["minReplicas"] else []))
    return limits | present({_CPU_TARGET: share if spec["metrics"] == [_cpu_metric(share)] else None})


def _cpu_metric(share: object) -> JsonObject:
    target = {"type": "Utilization", "averageUtilization": share}
    return {"type": "Resource", "resource": {"name": "cpu", "target": target}}
