"""How Modelward itself is doing, for the banner on every page and for programs."""

from dataclasses import dataclass

from apps.accounts.access import teams_of
from apps.accounts.models import User
from apps.changes.models import UNRELEASED, Change
from apps.drift.leases import live_workers
from apps.operations.models import Hold
from apps.operations.restores.queries import held_items
from controlplane.version import VERSION


@dataclass(frozen=True)
class Alarm:
    code: str
    detail: str


@dataclass(frozen=True)
class Status:
    version: str
    workers: int
    warnings: list[Alarm]


NO_WORKER = Alarm(
    "no_worker",
    "No worker is running. Approved changes wait, and health and drift may be out of date. Serving goes on.",
)
RESTORED = Alarm(
    "restored",
    "The database may be older than the clusters, as after a restore. "
    "Some services or changes are held until a site admin decides on them.",
)


def status_for(user: User) -> Status:
    workers, teams = live_workers().count(), teams_of(user)
    # Every page asks, and nearly always nothing is held for anyone.
    is_held = (Hold.objects.exists() or Change.objects.filter(held=True, state__in=UNRELEASED).exists()) and (
        Hold.objects.filter(service__namespace__team__in=teams).exists()
        or held_items().filter(namespace__team__in=teams).exists()
    )
    return Status(
        VERSION, workers, [alarm for alarm, holds in [(NO_WORKER, not workers), (RESTORED, is_held)] if holds]
    )
