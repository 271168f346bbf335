"""Health from a workload's status, and from its pods where they explain more."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from controlplane.domain.health.pods import Surroundings, condition, is_leaving, pod_fault
from controlplane.domain.health.startup import describe_startup
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.redaction import redact_text
from controlplane.domain.rendering import Workload

_TEMPLATE_HASH = ("metadata", "labels", "pod-template-hash")
_WORST_FIRST = ("degraded", "progressing", "healthy", "stopped")


@dataclass(frozen=True)
class Observed:
    workload: Workload
    live: JsonObject | None
    pods: Sequence[JsonObject]
    template_hash: str | None = None


@dataclass(frozen=True)
class Assessment:
    health: str
    reason: str
    ready: int = 0
    wanted: int = 0


def pods_of(selector: Mapping[str, str], pods: Iterable[JsonObject]) -> list[JsonObject]:
    return [pod for pod in pods if selector.items() <= (pod["metadata"].get("labels") or {}).items()]


def current_template_hash(deployment: JsonObject, replica_sets: Iterable[JsonObject]) -> str | None:
    """The label that tells the pods of the present template from older ones, once the controller has made it."""
    counter = ("metadata", "annotations", "deployment.kubernetes.io/revision")
    if _is_unseen(deployment):
        return None
    for each in replica_sets:
        owners = [owner["uid"] for owner in each["metadata"].get("ownerReferences") or []]
        if deployment["metadata"]["uid"] in owners and value_at(each, counter) == value_at(deployment, counter):
            return str(value_at(each, _TEMPLATE_HASH))
    return None


def assess(observations: Sequence[Observed], surroundings: Surroundings) -> Assessment:
    """A service is as healthy as its worst role."""
    by_role = {each.workload.role: _assess_workload(each, surroundings) for each in observations}
    role, worst = min(by_role.items(), key=lambda pair: _WORST_FIRST.index(pair[1].health))
    ready, wanted = sum(each.ready for each in by_role.values()), sum(each.wanted for each in by_role.values())
    if worst.health == "healthy":
        worst = replace(worst, reason=ready_count(ready, wanted))
    elif len(by_role) > 1:
        worst = replace(worst, reason=f"{role.capitalize()}: {worst.reason}")
    return Assessment(worst.health, redact_text(worst.reason), ready, wanted)


def _assess_workload(observed: Observed, surroundings: Surroundings) -> Assessment:
    live, workload = observed.live, observed.workload
    if live is None:
        return Assessment("degraded", f"{workload.kind} {workload.name} is not in the cluster. Revert to create it.")
    status, wanted = live.get("status") or {}, live["spec"].get("replicas", 1)
    ready = status.get("availableReplicas" if workload.kind == "Deployment" else "readyReplicas", 0)
    health, reason = _judge(observed, live, ready, wanted, surroundings)
    # A LeaderWorkerSet counts groups of pods.
    size = value_at(live, ("spec", "leaderWorkerTemplate", "size")) or 1
    return Assessment(health, reason, ready * size, wanted * size)


def _judge(
    observed: Observed, live: JsonObject, ready: int, wanted: int, surroundings: Surroundings
) -> tuple[str, str]:
    status = live.get("status") or {}
    updated, total = status.get("updatedReplicas", 0), status.get("replicas", 0)
    if _is_unseen(live):
        return "progressing", "Waiting for the cluster's controller to pick up the change."
    if wanted == 0:
        return ("progressing", "Stopping its pods.") if total else ("stopped", "Scaled to zero.")
    if ready >= wanted and updated >= total:
        return "healthy", ready_count(ready, wanted)
    if live["spec"].get("paused"):
        return "progressing", "The rollout was paused in the cluster. Revert the drift to resume it."
    if fault := _refused_pods(live) or _first_pod_fault(observed, surroundings):
        return "degraded", fault
    if condition(live, "Progressing").get("reason") == "ProgressDeadlineExceeded":
        return "degraded", (
            f"The rollout passed its deadline: {ready_count(ready, wanted)} Read the pods' logs and events; "
            "if the model only loads slowly, raise progressDeadlineSeconds."
        )
    if updated < wanted:
        reason = f"Rolling out: {updated} of {wanted} pods are updated."
    elif total > updated:
        reason = "Rolling out: old pods serve until the new ones are ready."
    else:
        reason = f"Starting: {ready_count(ready, wanted)}"
    current = (pod for pod in observed.pods if observed.template_hash in (None, value_at(pod, _TEMPLATE_HASH)))
    return "progressing", f"{reason} {describe_startup(current)}".rstrip()


def _first_pod_fault(observed: Observed, surroundings: Surroundings) -> str | None:
    """Pods of an older template are left out: their faults are what the rollout is there to mend."""
    making_room = any(map(is_leaving, observed.pods))
    for pod in sorted(observed.pods, key=lambda pod: pod["metadata"]["name"]):
        is_current = observed.template_hash in (None, value_at(pod, _TEMPLATE_HASH))
        if is_current and not is_leaving(pod) and (fault := pod_fault(pod, surroundings, making_room=making_room)):
            return fault
    return None


def _refused_pods(live: JsonObject) -> str | None:
    failure = condition(live, "ReplicaFailure")
    if failure.get("status") != "True":
        return None
    message = str(failure.get("message", ""))
    cause = message.partition("forbidden: ")[2] or message
    if "quota" in message:
        return f"The namespace's quota refuses the pods: {cause}. Set or lower the resources, or have the quota raised."
    if "PodSecurity" in message:
        return (
            f"The namespace's pod security level refuses the pods: {cause}. Set the securityContext that it asks for."
        )
    return f"The cluster refuses to create the pods: {cause}. Mend that, and they will start."


def _is_unseen(live: JsonObject) -> bool:
    status = live.get("status")
    generation = live["metadata"].get("generation", 0)
    # Some controllers report no observed generation at all.
    return not status or status.get("observedGeneration", generation) < generation


def ready_count(ready: int, wanted: int) -> str:
    return f"{ready} of {wanted} {'pod is' if wanted == 1 else 'pods are'} ready."
