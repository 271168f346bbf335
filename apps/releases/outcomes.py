"""What came of applied items."""

from django.db.models import F, Q

from apps.changes.models import Item, Outcome
from apps.changes.progress import refresh
from apps.configs.locking import workflow_lock
from apps.configs.models import Health


def note_outcomes() -> None:
    """An unhealthy item is watched on, since a missing node or Secret may yet arrive."""
    checked = Q(service__status__checked_generation=F("generation"), service__generation=F("generation"))
    replaced = Q(service__generation__gt=F("generation"))
    verdicts = [
        (checked & Q(service__status__health__in=[Health.HEALTHY, Health.STOPPED]), Outcome.HEALTHY, False),
        (checked & Q(service__status__health=Health.DEGRADED, outcome=""), Outcome.UNHEALTHY, True),
        (replaced & Q(outcome=Outcome.UNHEALTHY), Outcome.UNHEALTHY, False),
        (replaced & Q(outcome=""), Outcome.INCONCLUSIVE, False),
    ]
    watched = Item.objects.filter(awaits_outcome=True)
    if not watched.exists():
        return
    for condition, outcome, watch_on in verdicts:
        if watched.filter(condition).exists():
            with workflow_lock():
                found = dict(watched.filter(condition).values_list("pk", "change"))
                Item.objects.filter(pk__in=found).update(outcome=outcome, awaits_outcome=watch_on)
                refresh(found.values())
