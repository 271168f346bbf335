"""Health from a KServe resource's conditions and from its pods. Ready can stay true while new pods crash."""

import re

from controlplane.domain.health import Assessment, Sight
from controlplane.domain.health.pods import condition, is_leaving, pod_fault
from controlplane.domain.health.startup import describe_startup
from controlplane.domain.health.workloads import ready_count
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.redaction import redact_text
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.kserve.children import PodGroup, pod_groups

_STAMP = ("metadata", "annotations", terms.TEMPLATE_ANNOTATION)
# A condition is also false while pods start. Only its reason tells that from a fault.
_FAULT_OF_SPEC = re.compile(r"ReconcileFailed|FailedCreate|Error|Invalid|Rejected|NotFound")
_FAULT = re.compile(rf"{_FAULT_OF_SPEC.pattern}|Fail|Exceeded|ContainerMissing|ExitCode")


def assess(sight: Sight) -> Assessment:
    (kind, name), live = _resource(sight)
    if live is None:
        return Assessment("degraded", f"{kind} {name} is not in the cluster. Revert to create it.")
    roles = _pods_by_group(sight, live)
    pods = [pod for _, found in roles for pod in found]
    ready = sum(map(_is_ready, pods))
    wanted = sum(min(group.most, max(group.fewest, len(_current(group, found)))) for group, found in roles)
    health, reason = _judge(sight, live, roles, ready_count(ready, wanted))
    return Assessment(health, redact_text(reason), ready, wanted)


def template_hashes(sight: Sight) -> set[str]:
    _, live = _resource(sight)
    pods = [pod for group, found in (_pods_by_group(sight, live) if live else ()) for pod in _current(group, found)]
    return set(filter(None, (value_at(pod, ("metadata", "labels", "pod-template-hash")) for pod in pods)))


def _judge(
    sight: Sight, live: JsonObject, roles: list[tuple[PodGroup, list[JsonObject]]], count: str
) -> tuple[str, str]:
    pods = [pod for _, found in roles for pod in found]
    if not any(group.most for group, _ in roles):
        return ("progressing", "Stopping its pods.") if pods else ("stopped", "Scaled to zero.")
    for group, found in roles:
        for pod in _current(group, found):
            if fault := pod_fault(pod, sight.surroundings, making_room=any(map(is_leaving, found))):
                return "degraded", f"{str(group.role).capitalize()}: {fault}" if len(roles) > 1 else fault
    if not value_at(live, ("status", "conditions")) and not value_at(live, ("status", "modelStatus")):
        return "progressing", "Waiting for KServe's controller to pick it up. If this lasts, check that KServe runs."
    waiting = [group for group, found in roles if sum(map(_is_ready, _current(group, found))) < group.fewest]
    has_old = any(_is_ready(pod) and pod not in _current(group, found) for group, found in roles for pod in found)
    # With only older pods there, a fault of pods that KServe reports is theirs.
    is_news = not pods or any(_current(group, found) for group, found in roles)
    if fault := _invalid_spec(live) or _failed_condition(live, _FAULT if is_news else _FAULT_OF_SPEC):
        return "degraded", fault
    if waiting:
        reason = "Rolling out: old pods serve until the new ones are ready." if has_old else f"Starting: {count}"
        starting = describe_startup(pod for group, found in roles for pod in _current(group, found))
        return "progressing", f"{reason} {starting}".rstrip()
    if condition(live, "Ready").get("status") != "True":
        unmet = next(iter(_unmet(live)), None)
        return "progressing", f"KServe is not ready yet: {_words(unmet)}" if unmet else "KServe is not ready yet."
    # Knative keeps an older revision's pods for as long as they have a share of the traffic.
    if has_old and not terms.is_knative(live):
        return "progressing", "Rolling out: old pods serve until the new ones are ready."
    return "healthy", count if pods else "No pod runs until a request arrives."


def _resource(sight: Sight) -> tuple[tuple[str, str], JsonObject | None]:
    return next(each for each in sight.live.items() if each[0][0] in (terms.INFERENCE_SERVICE, terms.LLM_SERVICE))


def _pods_by_group(sight: Sight, live: JsonObject) -> list[tuple[PodGroup, list[JsonObject]]]:
    workloads = {workload.role: workload for workload in sight.workloads}
    return [
        (group, sorted(sight.caused_by("Pod", workloads[group.role]), key=lambda pod: pod["metadata"]["name"]))
        for group in pod_groups(live)
        if group.role in workloads
    ]


def _current(group: PodGroup, pods: list[JsonObject]) -> list[JsonObject]:
    """An InferenceService's observedGeneration is its Deployment's, so only the pods show what has been picked up."""
    stamp = value_at(group.template, _STAMP)
    staying = (pod for pod in pods if not is_leaving(pod) and value_at(pod, ("status", "phase")) != "Failed")
    return [pod for pod in staying if stamp in (None, value_at(pod, _STAMP))]


def _is_ready(pod: JsonObject) -> bool:
    return condition(pod, "Ready").get("status") == "True" and not is_leaving(pod)


def _invalid_spec(live: JsonObject) -> str | None:
    status = value_at(live, ("status", "modelStatus")) or {}
    if status.get("transitionStatus") != "InvalidSpec":
        return None
    failure = status.get("lastFailureInfo") or {}
    cause = ": ".join(filter(None, [failure.get("reason"), failure.get("message")])) or "it gives no reason"
    return f"KServe refuses the predictor ({cause}). Check kserve.servingRuntime, kserve.modelFormat and the patches."


def _failed_condition(live: JsonObject, reasons: re.Pattern[str]) -> str | None:
    failed = [each for each in _unmet(live) if each["status"] == "False" and reasons.search(each.get("reason", ""))]
    return f"KServe reports a fault: {_words(failed[0])} Read the service's events." if failed else None


def _unmet(live: JsonObject) -> list[JsonObject]:
    """The most telling first: Ready only repeats another, and Stopped is false for a running service."""
    conditions = value_at(live, ("status", "conditions")) or []
    unmet = [each for each in conditions if each["status"] != "True" and each["type"] != "Stopped"]
    return sorted(unmet, key=lambda each: (each["type"] == "Ready", not each.get("message")))


def _words(unmet: JsonObject) -> str:
    cause = ": ".join(filter(None, [unmet.get("reason"), unmet.get("message", "").rstrip(".")]))
    return f"{unmet['type']} is {unmet['status'].lower()}{f' ({cause})' if cause else ''}."
