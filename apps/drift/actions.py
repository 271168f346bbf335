"""People's answers to drift that need no change. Adopting it does, so that is in `releases`."""

from datetime import timedelta

from django.utils import timezone

from apps.accounts.access import require_role
from apps.accounts.models import Role, User
from apps.audit.actions import record
from apps.configs.locking import workflow_lock
from apps.configs.models import Service, ServiceStatus
from apps.delivery.actions import cancel_revert, request_revert
from apps.drift.models import DriftEpisode, Healing
from controlplane.domain.errors import InvalidInput

MAX_HOLD_MINUTES = 7 * 24 * 60


def revert(*, actor: User, service: Service) -> None:
    """Puts back what was approved, so it needs no new approval. It also retries a delivery that failed."""
    require_role(actor, service.namespace.team, Role.EDITOR)
    with workflow_lock():
        Healing.objects.filter(service=service).update(held_until=None, held_by=None, streak=0, stopped_reason="")
        service.drift_episodes.filter(ended_at=None).update(answer=DriftEpisode.Ending.REVERTED)
        request_revert(service)
        record(actor, "drift.revert_requested", service, team=service.namespace.team)


def hold(*, actor: User, service: Service, minutes: int) -> None:
    """Keeps healing, and notifications of drift, off the service. An approved change still lands."""
    require_role(actor, service.namespace.team, Role.EDITOR)
    if not 1 <= minutes <= MAX_HOLD_MINUTES:
        raise InvalidInput.at("minutes", f"Hold for 1 to {MAX_HOLD_MINUTES} minutes.")
    with workflow_lock():
        until = timezone.now() + timedelta(minutes=minutes)
        Healing.objects.update_or_create(service=service, defaults={"held_until": until, "held_by": actor})
        cancel_revert(service)
        service.drift_episodes.filter(ended_at=None).update(answer="")
        ServiceStatus.objects.filter(service=service).update(check_due_at=timezone.now())
        record(actor, "drift.held", service, team=service.namespace.team, until=until.isoformat())


def end_hold(*, actor: User, service: Service) -> None:
    require_role(actor, service.namespace.team, Role.EDITOR)
    with workflow_lock():
        if Healing.objects.filter(service=service).exclude(held_until=None).update(held_until=None, held_by=None):
            ServiceStatus.objects.filter(service=service).update(check_due_at=timezone.now())
            record(actor, "drift.hold_ended", service, team=service.namespace.team)
