"""A service's drift, from the database. The caller has shown that the user may see the service."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import F, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.changes.models import UNRELEASED, Item
from apps.configs.models import Service, Sync
from apps.drift.models import DriftEpisode, Healing
from controlplane.domain.drift import Drift
from controlplane.domain.errors import Conflict


@dataclass(frozen=True)
class DriftReport:
    checked_at: datetime | None
    differences: list[Drift]
    policy: str
    held_until: datetime | None
    held_by: User | None
    healing_stopped: str


def drift_of(service: Service) -> DriftReport:
    episode = _present_episodes().filter(service=service).first()
    healing = Healing.objects.filter(service=service).first() or Healing()
    is_held = healing.held_until is not None and healing.held_until > timezone.now()
    return DriftReport(
        checked_at=service.status.checked_at,
        differences=[Drift(**each) for each in episode.differences] if episode else [],
        policy=service.target.effective_spec["drift"]["policy"] if service.target else "report",
        held_until=healing.held_until if is_held else None,
        held_by=healing.held_by if is_held else None,
        healing_stopped=healing.stopped_reason,
    )


def drift_to_adopt(service: Service) -> list[Drift]:
    if service.status.sync != Sync.DRIFTED:
        raise Conflict(
            f"There is no drift to adopt: the service is {service.status.get_sync_display().lower()}.", code="no_drift"
        )
    return drift_of(service).differences


def drift_met_by(items: Iterable[Item]) -> dict[int | None, list[Drift]]:
    """By service: the live edits that these items would write over if they were released now."""
    waiting = [item.service_id for item in items if item.state in UNRELEASED and not item.keep_objects]
    episodes = _present_episodes().filter(service__in=waiting)
    return {episode.service_id: [Drift(**each) for each in episode.differences] for episode in episodes}


def _present_episodes() -> QuerySet[DriftEpisode]:
    """A delivery puts a service in sync a moment before the next check closes its episode."""
    episodes = DriftEpisode.objects.filter(ended_at=None, generation=F("service__applied_generation"))
    return episodes.exclude(service__status__sync=Sync.IN_SYNC)
