"""The history of drift, and healing. Call these under the workflow lock."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from django.db import transaction

from apps.audit.actions import WORKER, record
from apps.changes.progress import listing
from apps.configs.models import Service
from apps.delivery.actions import request_revert
from apps.delivery.models import Delivery
from apps.drift.models import DriftEpisode, Healing
from apps.notifications.actions import notify
from controlplane.domain.drift import Drift
from controlplane.domain.healing import next_heal

logger = logging.getLogger(__name__)

Ending = DriftEpisode.Ending


def note_drift(found: Mapping[Service, list[Drift]], now: datetime) -> dict[int, datetime]:
    """Returns, by service, the time at which a heal that has to wait may go ahead."""
    episodes = {each.service_id: each for each in DriftEpisode.objects.filter(service__in=found, ended_at=None)}
    drifted = [service for service, drift in found.items() if drift]
    Healing.objects.bulk_create((Healing(service=service) for service in drifted), ignore_conflicts=True)
    healings = Healing.objects.in_bulk([service.pk for service in drifted])
    waits = {}
    for service in (each for each in found if each.pk in episodes or each.pk in healings):
        try:
            with transaction.atomic():
                if heal_at := _note(service, found[service], episodes.get(service.pk), healings.get(service.pk), now):
                    waits[service.pk] = heal_at
        except Exception:
            logger.exception("Drift could not be stored. service=%s", service)
    return waits


def _note(
    service: Service, drift: list[Drift], episode: DriftEpisode | None, healing: Healing | None, now: datetime
) -> datetime | None:
    if episode and (episode.generation != service.generation or not drift):
        is_replaced = episode.generation != service.generation
        _end(episode, Ending.NEW_REVISION if is_replaced else episode.answer or Ending.UNDONE, now)
        episode = None
        healing = healing and Healing.objects.get(pk=healing.pk)
    if not drift or not healing:
        return None
    is_held = healing.held_until is not None and healing.held_until > now
    differences = _dated(drift, episode, now)
    if episode is None:
        episode = DriftEpisode.objects.create(
            service=service, generation=service.generation, differences=differences, started_at=now
        )
        record(WORKER, "drift.found", service, team=service.namespace.team, differences=differences)
        # A fight would otherwise send a message for each round.
        if (
            not is_held
            and next_heal(_paths(drift), healing.paths, healing.streak, healing.last_healed_at, now).streak == 1
        ):
            _tell(service, f"{service} has drifted", listing(_paths(drift)))
    elif differences != episode.differences:
        episode.differences = differences
        episode.save()
        record(WORKER, "drift.changed", service, team=service.namespace.team, differences=differences)
    # Drift is looked for only where the applied revision is the target.
    if not service.applied_revision or service.applied_revision.rendering.effective_spec["drift"]["policy"] != "heal":
        return None
    if is_held:
        return healing.held_until
    # Read afresh: a restore may have been noticed since the check began.
    if healing.stopped_reason or service.delivery.gave_up or Delivery.objects.filter(service=service, held=True):
        return None
    return _heal(service, episode, healing, drift, now)


def _heal(
    service: Service, episode: DriftEpisode, healing: Healing, drift: list[Drift], now: datetime
) -> datetime | None:
    step = next_heal(_paths(drift), healing.paths, healing.streak, healing.last_healed_at, now)
    if step.at is None:
        rivals = ", ".join(sorted({each.manager for each in drift if each.manager})) or "another writer"
        healing.stopped_reason = (
            f"Healing has stopped: {rivals} changed the same fields back {step.streak} times. "
            "Stop that writer and revert, or add an ignore rule."
        )
        healing.save()
        record(WORKER, "drift.healing_stopped", service, team=service.namespace.team, managers=rivals)
        _tell(service, f"Healing of {service} has stopped", healing.stopped_reason)
    elif step.at <= now:
        healing.streak, healing.paths, healing.last_healed_at = step.streak, _paths(drift), now
        healing.save()
        episode.answer = Ending.HEALED
        episode.save()
        request_revert(service)
        record(WORKER, "drift.heal_requested", service, team=service.namespace.team)
    else:
        return step.at
    return None


def _end(episode: DriftEpisode, ending: str, now: datetime) -> None:
    episode.ended_at, episode.ending = now, ending
    episode.save()
    service = episode.service
    if ending != Ending.HEALED:
        Healing.objects.filter(service=service).update(streak=0, stopped_reason="")
    record(WORKER, "drift.ended", service, team=service.namespace.team, ending=ending)


def _dated(drift: list[Drift], episode: DriftEpisode | None, now: datetime) -> list[dict[str, object]]:
    """The cluster keeps no time for a removal, so that gets the time at which it was first seen."""
    seen = {(each["kind"], each["name"], each["path"]): each["at"] for each in episode.differences} if episode else {}
    stamp = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    return [{**asdict(each), "at": each.at or seen.get((each.kind, each.name, each.path), stamp)} for each in drift]


def _paths(drift: list[Drift]) -> list[str]:
    return [f"{each.kind}/{each.name} {each.path}".strip() for each in drift]


def _tell(service: Service, title: str, text: str) -> None:
    notify("drift", [service.namespace.team], title=title, text=text, path=f"{service.get_absolute_url()}drift/")
