"""What waits for a site admin after a restore."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.changes.models import UNRELEASED, Change, Item
from apps.configs.models import Service
from apps.operations.models import Census, Continuity, Hold


@dataclass(frozen=True)
class UnknownService:
    cluster: str
    namespace: str
    name: str


@dataclass(frozen=True)
class LastRestore:
    restored_at: datetime | None
    data_as_of: datetime | None
    cause: str
    unknown_services: list[UnknownService]


def last_restore(user: User) -> LastRestore:
    require_admin(user)
    known = Continuity.objects.first() or Continuity()
    found = [
        (str(census.cluster), *pair) for census in Census.objects.select_related("cluster") for pair in census.unknown
    ]
    # One that has been taken on since, even if it was deleted again, is no longer news.
    since = Service.objects.filter(revisions__created_at__gt=known.restored_at) if found else Service.objects.none()
    taken_on = set(since.values_list("namespace__cluster__name", "namespace__name", "name"))
    unknown = [UnknownService(*each) for each in sorted(found) if each not in taken_on]
    return LastRestore(known.restored_at, known.data_as_of, known.cause, unknown)


def held_services(user: User) -> QuerySet[Hold]:
    require_admin(user)
    return Hold.objects.select_related(
        "service__namespace__cluster", "service__namespace__team", "service__target_revision", "change"
    )


def held_changes(user: User) -> QuerySet[Change]:
    require_admin(user)
    return Change.objects.filter(pk__in=held_items().values("change")).select_related("author")


def held_items() -> QuerySet[Item]:
    return Item.objects.filter(state__in=UNRELEASED, change__held=True)
