"""The releases' share of a worker's time."""

import logging

from apps.changes.models import Change, Gate, Item, State
from apps.configs.locking import workflow_lock
from apps.releases import plan_jobs
from apps.releases.outcomes import note_outcomes
from apps.releases.release import advance, is_still_waiting

logger = logging.getLogger(__name__)


def sweep() -> None:
    gates = Gate.objects.filter(pk__in=Item.objects.filter(state=State.APPROVED).values("gate"))
    related = gates.select_related("change", "team", "second_team", "environment").defer("change__request")
    # Newest first: of rival changes that waited for the same freeze, the latest is the one that people want.
    for gate in related.order_by("-change_id"):
        try:
            if not is_still_waiting(gate):
                with workflow_lock():
                    advance(Change.objects.get(pk=gate.change_id))
        except Exception:
            logger.exception("A change could not be advanced. change=%s", gate.change_id)
    note_outcomes()
    plan_jobs.sweep()
