"""Open changes, each with how far it has come. The database counts, since one can have thousands of items."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from apps.accounts.models import User
from apps.changes.models import OPEN, UNRELEASED, Action, Change, Item, State
from apps.changes.queries import visible_changes, visible_items, waiting_for
from apps.changes.rollout import Rollout, rollout_from
from apps.changes.steering import halted_gates
from apps.changes.under_way import under_way
from apps.overview.attention.excerpts import Excerpt, excerpt_of


@dataclass(frozen=True)
class OpenChange:
    """As far as one user sees it."""

    change: Change
    rollout: Rollout
    environments: list[str]
    needs_approval_in: list[str]
    waiting_for: str
    is_unreviewed_emergency: bool

    @property
    def is_halted(self) -> bool:
        return self.rollout.state in ("paused", "stopped")


class OpenChanges(NamedTuple):
    reviews: Excerpt[OpenChange]
    rollouts: Excerpt[OpenChange]
    own: Excerpt[OpenChange]


class _Group(NamedTuple):
    """The items of a change that are at one gate, and equally far."""

    environment: str
    state: str
    outcome: str
    paused_at: datetime | None
    paused_by: int | None
    emergency_by: int | None
    emergency_reviewed_by: int | None
    size: int
    waiting_for: str


def open_changes(user: User) -> OpenChanges:
    """The review that has waited longest comes first."""
    lists: list[QuerySet[Change]] = [
        waiting_for(user).order_by("id"),
        _halted_first(user, under_way(user)),
        visible_changes(user).filter(author=user, state__in=OPEN),
    ]
    excerpts = [excerpt_of(changes) for changes in lists]
    groups = _groups_of(user, {change.pk for excerpt in excerpts for change in excerpt.rows})
    return OpenChanges._make(
        Excerpt(excerpt.count, [_described(change, groups[change.pk]) for change in excerpt.rows])
        for excerpt in excerpts
    )


def _halted_first(user: User, changes: QuerySet[Change]) -> QuerySet[Change]:
    # Most polls find none, and the ordering costs three times as much as asking.
    if not changes.exists():
        return changes.none()
    return changes.order_by(Exists(halted_gates(user).filter(change=OuterRef("pk"))).desc(), "-id")


def _groups_of(user: User, change_ids: Collection[int]) -> dict[int, list[_Group]]:
    groups: dict[int, list[_Group]] = defaultdict(list)
    if not change_ids:
        return groups
    work = Item.objects.filter(change__in=change_ids).exclude(action=Action.NONE)
    # An amendment's item for a service replaces the earlier one.
    latest = work.values("change", "namespace", "name").annotate(last=Max("pk")).values("last")
    of_gate = ("gate__paused_at", "gate__paused_by", "gate__emergency_by", "gate__emergency_reviewed_by")
    items = visible_items(user).filter(pk__in=latest)
    rows = items.values_list("change", "namespace__environment__name", "state", "outcome", *of_gate)
    for change_id, *group in rows.annotate(Count("pk"), Max("waiting_for")).order_by():
        groups[change_id].append(_Group._make(group))
    return groups


def _described(change: Change, groups: list[_Group]) -> OpenChange:
    standings: Counter[tuple[str, str]] = Counter()
    for group in groups:
        standings[group.state, group.outcome] += group.size
    pausers = [group.paused_by for group in groups if group.paused_at and group.state in UNRELEASED]
    return OpenChange(
        change=change,
        rollout=rollout_from(change, standings, pausers),
        environments=sorted({group.environment for group in groups}),
        needs_approval_in=sorted({group.environment for group in groups if group.state == State.PENDING}),
        waiting_for=max((group.waiting_for for group in groups if group.state == State.APPROVED), default=""),
        is_unreviewed_emergency=any(group.emergency_by and not group.emergency_reviewed_by for group in groups),
    )
