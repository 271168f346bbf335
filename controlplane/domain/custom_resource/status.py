"""A resource's status: how the operator writes it, and which events go with a new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from controlplane.domain.errors import Problem
from controlplane.domain.health import Assessment
from controlplane.domain.health.pods import condition
from controlplane.domain.json_types import JsonObject
from controlplane.domain.plain_text import storable
from controlplane.domain.redaction import redact_text

SYNCED, READY = "Synced", "Ready"
# The one reason for not being synced that passes by itself.
WAITING = "Waiting"
_MAX_PROBLEMS = 5
_MAX_MESSAGE = 4000


class NotSynced(Exception):
    """Why a resource's objects cannot be brought to its spec."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, storable(redact_text(message))[:_MAX_MESSAGE]

    @classmethod
    def of(cls, reason: str, problems: Sequence[Problem]) -> "NotSynced":
        more = [f"(and {len(problems) - _MAX_PROBLEMS} more)"] if len(problems) > _MAX_PROBLEMS else []
        return cls(reason, "\n".join([*map(str, problems[:_MAX_PROBLEMS]), *more]))


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    is_warning: bool = False


def status_for(resource: JsonObject, outcome: Assessment | NotSynced, now: datetime) -> JsonObject:
    """Equal to the present status if nothing is new."""
    generation = resource["metadata"]["generation"]

    def conditioned(kind: str, holds: bool, reason: str, message: str) -> JsonObject:
        before = condition(resource, kind)
        since = before["lastTransitionTime"] if before.get("status") == str(holds) else timestamp(now)
        words = {"type": kind, "status": str(holds), "reason": reason, "message": message}
        return words | {"observedGeneration": generation, "lastTransitionTime": since}

    status = {key: value for key, value in resource.get("status", {}).items() if key not in ("readyPods", "wantedPods")}
    if isinstance(outcome, NotSynced):
        conditions = [conditioned(kind, False, outcome.reason, outcome.message) for kind in (SYNCED, READY)]
    else:
        status |= {"readyPods": outcome.ready, "wantedPods": outcome.wanted}
        conditions = [
            conditioned(SYNCED, True, "Applied", "The objects match the spec."),
            conditioned(READY, outcome.health == "healthy", outcome.health.capitalize(), outcome.reason),
        ]
    return status | {"observedGeneration": generation, "conditions": conditions}


def event_between(before: JsonObject, after: JsonObject) -> Event | None:
    """For a new reason, or an old one that an edit has not mended. A rollout's steps are the Deployment's to tell."""
    old, new = condition(before, READY), condition(after, READY)
    is_warning = new["reason"] not in ("Healthy", "Stopped")
    is_news = old.get("reason") != new["reason"] or (
        is_warning and old["observedGeneration"] != new["observedGeneration"]
    )
    if not is_news or new["reason"] in ("Progressing", WAITING):
        return None
    return Event(new["reason"], new["message"], is_warning)


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
