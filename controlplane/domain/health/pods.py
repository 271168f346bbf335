"""Why one pod does not serve, in plain words and with the next step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.quantities import is_gpu, parse_quantity
from controlplane.domain.redaction import redact_echoes

LOG_LINES = 80
_LINES_SHOWN = 4
_ERROR_LINE = re.compile(r"[\w.]*(Error|Exception|\.errors\.\w+): \S")
_IMAGE_FAULTS = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_MISSING = re.compile(r'(secret|configmap|persistentvolumeclaim)s? "([^"]+)" not found', re.I)
_KIND_NAMES = {"secret": "Secret", "configmap": "ConfigMap", "persistentvolumeclaim": "claim"}


@dataclass(frozen=True)
class Surroundings:
    """What is fetched only when a fault calls for it. Each gives nothing where Modelward may not look."""

    events_of: Callable[[JsonObject], Sequence[JsonObject]]
    nodes: Callable[[], Sequence[JsonObject]]
    # Of a pod, a container, and whether the run before the present one is meant.
    log_of: Callable[[JsonObject, str, bool], str]


def condition(live: JsonObject, kind: str) -> JsonObject:
    return next((each for each in value_at(live, ("status", "conditions")) or [] if each["type"] == kind), {})


def is_leaving(pod: JsonObject) -> bool:
    return "deletionTimestamp" in pod["metadata"]


def container_statuses(pod: JsonObject) -> list[JsonObject]:
    status = pod.get("status") or {}
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def pod_fault(pod: JsonObject, surroundings: Surroundings, *, making_room: bool = False) -> str | None:
    # An evicted pod lingers after its replacement has started.
    if condition(pod, "Ready").get("status") == "True" or value_at(pod, ("status", "phase")) == "Failed":
        return None
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("reason") == "Unschedulable":
        return None if making_room else _unschedulable(pod, scheduled.get("message", ""), surroundings)
    for status in container_statuses(pod):
        if fault := _container_fault(pod, status, surroundings):
            return fault
    if value_at(pod, ("status", "phase")) == "Pending":
        for event in surroundings.events_of(pod):
            if event.get("reason") == "FailedMount" and (fault := _missing_reference(event.get("message", ""))):
                return fault
    return None


def _container_fault(pod: JsonObject, status: JsonObject, surroundings: Surroundings) -> str | None:
    waiting = value_at(status, ("state", "waiting")) or {}
    reason, message = waiting.get("reason"), waiting.get("message", "")
    is_init = status in pod["status"].get("initContainerStatuses", [])
    container = f"{'Init container' if is_init else 'Container'} {status['name']}"
    if reason in _IMAGE_FAULTS:
        return (
            f"The image {status.get('image', '')} cannot be pulled for {container.lower()}. "
            "Check its name and tag, and imagePullSecrets if the registry is private."
        )
    if reason in ("CreateContainerConfigError", "CreateContainerError"):
        return _missing_reference(message) or f"{container} cannot be created: {message}. Correct its settings."
    ended = value_at(status, ("state", "terminated")) or value_at(status, ("lastState", "terminated"))
    if status.get("ready") or not ended or (is_init and not ended.get("exitCode")):
        return None
    if ended.get("reason") == "OOMKilled":
        return f"{container} ran out of memory and was killed. Raise resources.limits.memory, or load a smaller model."
    # The kubelet copies the log's end into the status only after an exit code other than 0.
    log = ended.get("message") or surroundings.log_of(pod, status["name"], "terminated" not in status["state"])
    lines = [line[:300] for line in redact_echoes(log, pod["spec"]).strip().splitlines()]
    # A server that fails to load often goes on to log its own shutdown, which pushes the cause out of sight.
    cause = next((line for line in lines[:-_LINES_SHOWN] if _ERROR_LINE.match(line)), None)
    shown = "\n".join([*([cause, "…"] if cause else []), *lines[-_LINES_SHOWN:]])
    crash = f"{container} keeps crashing (exit code {ended.get('exitCode')}). Check the model's path and the arguments."
    return f"{crash} Its last log lines:\n{shown}" if shown else crash


def _missing_reference(message: str) -> str | None:
    if not (match := _MISSING.search(message)):
        return None
    return (
        f"The {_KIND_NAMES[match[1].lower()]} {match[2]} is missing from the namespace. Create it, or correct the name."
    )


def _unschedulable(pod: JsonObject, message: str, surroundings: Surroundings) -> str:
    if fault := _missing_reference(message):
        return fault
    verdict = message.partition(" preemption:")[0].partition(" no new claims")[0].rstrip(",. ")
    steps = []
    if "unbound" in verdict:
        steps.append("Its claim is not bound to a volume: check the claim's storage class.")
    for resource in dict.fromkeys(re.findall(r"Insufficient ([\w./-]*\w)", verdict)):
        advice = f"Lower its {resource} request or add a node."
        steps.append(_lacking_gpus(pod, resource, surroundings) if is_gpu(resource) else advice)
    if "untolerated taint" in verdict:
        taints = re.findall(r"untolerated taint \{([^:}]+)", verdict) or _untolerated(pod, surroundings.nodes())
        steps.append(
            f"To use the tainted nodes, add a toleration for {', '.join(sorted(set(taints))) or 'their taint'}."
        )
    if "affinity" in verdict:
        steps.append("Check nodeSelector and affinity.")
    return " ".join([f"No node can take the pod (unschedulable): {verdict}.", *steps])


def _lacking_gpus(pod: JsonObject, resource: str, surroundings: Surroundings) -> str:
    limits = (value_at(each, ("resources", "limits", resource)) or 0 for each in pod["spec"]["containers"])
    needed = sum(int(parse_quantity(str(limit))) for limit in limits)
    need = f"It needs {needed} {'GPU' if needed == 1 else 'GPUs'} on one node"
    sizes = [str(value_at(node, ("status", "allocatable", resource)) or 0) for node in surroundings.nodes()]
    largest = max((int(size) for size in sizes if size.isdigit()), default=None)
    if largest is not None and largest < needed:
        return (
            f"{need} and the largest has {largest}, which is {needed - largest} too few: ask for fewer or add a node."
        )
    return f"{need} and no suitable node has as many free: free some, add a node, or stop old pods first in rollouts."


def _untolerated(pod: JsonObject, nodes: Sequence[JsonObject]) -> list[str]:
    """Newer schedulers leave the taint's name out of their message."""
    tolerated = {toleration.get("key") for toleration in pod["spec"].get("tolerations", [])}
    taints = [taint for node in nodes for taint in node["spec"].get("taints", [])]
    return [taint["key"] for taint in taints if taint["effect"] != "PreferNoSchedule" and taint["key"] not in tolerated]
