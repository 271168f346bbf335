"""The releases' share of a worker's time."""

import logging

from django.db.models import Q

from apps.changes.models import Change, Item, State
from apps.configs.locking import workflow_lock
from apps.releases import plan_jobs
from apps.releases.outcomes import note_outcomes
from apps.releases.release import advance, is_still_waiting
from apps.releases.verification import looks, phases
from apps.releases.waves import unnoticed_failures

logger = logging.getLogger(__name__)


def sweep() -> None:
    """Called each second by every worker. Outcomes come first, since they make room in waves."""
    if _is_anything_under_way():
        note_outcomes()
        phases.move_on()
        looks.start_due()
        _advance_changes()
    plan_jobs.sweep()


def _is_anything_under_way() -> bool:
    # With `in`, SQLite uses the index, which it does not for a bare boolean.
    items = Item.objects.filter(Q(awaits_outcome__in=[True]) | Q(state=State.APPROVED))
    return items.exists() or Change.objects.filter(state=State.PENDING, wave_size__isnull=False).exists()


def _advance_changes() -> None:
    approved = Q(pk__in=Item.objects.filter(state=State.APPROVED).values("change"))
    changes = Change.objects.filter(approved | Q(pk__in=unnoticed_failures().values("change")))
    # Newest first: of rival changes that waited for the same freeze, the latest is the one that people want.
    for change in changes.defer("request").order_by("-pk"):
        try:
            if not is_still_waiting(change):
                with workflow_lock():
                    advance(Change.objects.get(pk=change.pk))
        except Exception:
            logger.exception("A change could not be advanced. change=%s", change.pk)
