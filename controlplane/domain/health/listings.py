"""Pods, events and logs as people read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from controlplane.domain.health.pods import condition, container_statuses, is_leaving
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.paths import value_at
from controlplane.domain.redaction import redact_echoes

_MAX_EVENTS = 100


@dataclass(frozen=True)
class PodRow:
    name: str
    role: str
    state: str
    message: str  # why it waits, in the scheduler's or the kubelet's words
    ready: bool
    restarts: int
    node: str | None
    containers: list[str]
    created_at: datetime


@dataclass(frozen=True)
class EventRow:
    kind: str
    name: str
    type: str
    reason: str
    message: str
    count: int
    at: datetime


def pod_row(pod: JsonObject, role: str) -> PodRow:
    statuses = container_statuses(pod)
    waiting: JsonObject = next(filter(None, (value_at(status, ("state", "waiting")) for status in statuses)), {})
    message = waiting.get("message") or condition(pod, "PodScheduled").get("message", "")
    return PodRow(
        name=pod["metadata"]["name"],
        role=role,
        state="Terminating" if is_leaving(pod) else waiting.get("reason") or pod["status"].get("phase", "Pending"),
        message=redact_echoes(message, pod["spec"]) if message else "",
        ready=condition(pod, "Ready").get("status") == "True",
        restarts=sum(status.get("restartCount", 0) for status in statuses),
        node=pod["spec"].get("nodeName"),
        containers=[container["name"] for container in _containers(pod)],
        created_at=datetime.fromisoformat(pod["metadata"]["creationTimestamp"]),
    )


def event_rows(
    events: Sequence[JsonObject], objects: Sequence[JsonObject], pods: Sequence[JsonObject]
) -> list[EventRow]:
    """The newest events of the objects, their ReplicaSets and their pods."""
    own = {*map(key_of, objects), *map(key_of, pods)}
    # Pods of one template are alike, so one of each is enough to know what must not be repeated.
    containers = list({str(each): each for pod in pods for each in _containers(pod)}.values())
    rows = []
    for event in sorted(events, key=lambda each: each["metadata"].get("resourceVersion", "").zfill(20), reverse=True):
        kind, name = (event["involvedObject"].get(key, "") for key in ("kind", "name"))
        if (kind, name) in own or (kind == "ReplicaSet" and ("Deployment", name.rpartition("-")[0]) in own):
            at = event.get("lastTimestamp") or event.get("eventTime") or event["metadata"]["creationTimestamp"]
            message, count = redact_echoes(event.get("message", ""), containers), event.get("count") or 1
            kind_of_event, reason = event.get("type", ""), event.get("reason", "")
            rows.append(EventRow(kind, name, kind_of_event, reason, message, count, datetime.fromisoformat(at)))
    # The scheduler's times have fractions and the kubelet's have none, so within a second the order of writing decides.
    return sorted(rows, key=lambda row: row.at.replace(microsecond=0), reverse=True)[:_MAX_EVENTS]


def _containers(pod: JsonObject) -> list[JsonObject]:
    return [*pod["spec"]["containers"], *pod["spec"].get("initContainers", [])]
