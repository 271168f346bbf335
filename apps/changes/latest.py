"""What a service's head says of its changes. It is polled, so it takes one narrow query."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, When

from apps.changes.models import UNRELEASED
from apps.changes.trail import items_of
from apps.configs.models import Service

_MOST = 10
_FIELDS = (
    "change",
    "change__title",
    "change__author__username",
    "change__created_at",
    "state",
    "outcome",
    "waiting_for",
)


@dataclass(frozen=True)
class ChangeHere:
    """A change, in the state of its item for one service."""

    id: int
    title: str
    author: str
    created_at: datetime
    state: str
    outcome: str
    waiting_for: str


@dataclass(frozen=True)
class LatestChanges:
    waiting: list[ChangeHere]
    released: ChangeHere | None


def latest_changes(service: Service) -> LatestChanges:
    """The caller has shown that the user may see the service, and so the changes at its team's gates."""
    items = items_of(service).filter(gate__team=service.namespace.team_id)
    relevance = Case(When(generation=service.generation, then=0), When(state__in=UNRELEASED, then=1), default=2)
    rows = items.annotate(relevance=relevance).filter(relevance__lt=2).order_by("relevance", "-pk")
    found = [ChangeHere(*row) for row in rows.values_list(*_FIELDS)[:_MOST]]
    released = next((each for each in found if each.state not in UNRELEASED), None)
    return LatestChanges([each for each in found if each.state in UNRELEASED], released)
