"""The releases' share of a worker's time."""

from apps.changes.models import Change, Item, State
from apps.configs.locking import workflow_lock
from apps.releases import plan_jobs
from apps.releases.outcomes import note_outcomes
from apps.releases.release import advance


def sweep() -> None:
    approved = Item.objects.filter(state=State.APPROVED).values("change")
    # Newest first: of rival changes that waited for the same freeze, the latest is the one that people want.
    for change_id in list(Change.objects.filter(pk__in=approved).order_by("-pk").values_list("pk", flat=True)):
        with workflow_lock():
            advance(Change.objects.get(pk=change_id))
    note_outcomes()
    plan_jobs.sweep()
