"""Finding the changes that have waited and can now go on."""

import logging

from django.db.models import Q
from django.utils import timezone

from apps.changes.models import Change, Item, State
from apps.configs.locking import workflow_lock
from apps.releases.gating import gates_with, stays_open
from apps.releases.release import advance
from apps.releases.turns import reasons_to_wait
from apps.releases.waves import unnoticed_failures

logger = logging.getLogger(__name__)


def is_anything_under_way() -> bool:
    # With `in`, SQLite uses the index, which it does not for a bare boolean.
    items = Item.objects.filter(Q(awaits_outcome__in=[True]) | Q(state=State.APPROVED))
    return items.exists() or Change.objects.filter(state=State.PENDING, wave_size__isnull=False).exists()


def advance_changes() -> None:
    approved = Q(pk__in=Item.objects.filter(state=State.APPROVED).values("change"))
    changes = Change.objects.filter(approved | Q(pk__in=unnoticed_failures().values("change")))
    # Newest first: of rival changes that waited for the same freeze, the latest is the one that people want.
    for change in changes.defer("request").order_by("-pk"):
        try:
            if not _is_still_waiting(change):
                with workflow_lock():
                    advance(Change.objects.get(pk=change.pk))
        except Exception:
            logger.exception("A change could not be advanced. change=%s", change.pk)


def _is_still_waiting(change: Change) -> bool:
    """Whether advancing would change nothing. It needs no lock, so a long freeze costs the sweep little."""
    if change.wave_size and unnoticed_failures().filter(change=change).exists():
        return False
    gates = gates_with(change, (State.APPROVED,))
    if not all(map(stays_open, gates)):
        return False
    return all(reason and reason == item.waiting_for for item, reason in reasons_to_wait(change, gates, timezone.now()))
