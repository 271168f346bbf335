"""What came of applied items."""

from django.db.models import F, Q
from django.utils import timezone

from apps.changes.models import Item, Outcome, Verdict, Verification
from apps.changes.progress import refresh
from apps.configs.locking import workflow_lock
from apps.configs.models import Health
from apps.releases.verification.verdicts import conclude


def note_outcomes() -> None:
    """For those with no verification. An unhealthy one is watched on, since a missing node or Secret may yet arrive."""
    checked = Q(service__status__checked_generation=F("generation"), service__generation=F("generation"))
    replaced = Q(service__generation__gt=F("generation"))
    verdicts = [
        (checked & Q(service__status__health__in=[Health.HEALTHY, Health.STOPPED]), Outcome.HEALTHY, False),
        (checked & Q(service__status__health=Health.DEGRADED, outcome=""), Outcome.UNHEALTHY, True),
        (replaced & Q(outcome=Outcome.UNHEALTHY), Outcome.UNHEALTHY, False),
        (replaced & Q(outcome=""), Outcome.INCONCLUSIVE, False),
    ]
    watched = Item.objects.filter(awaits_outcome=True, verification_policy__isnull=True)
    # One that stays degraded for weeks must not cost every sweep a query for each verdict.
    as_noted = Q(outcome=Outcome.UNHEALTHY, service__status__health=Health.DEGRADED)
    if not watched.exclude(as_noted & Q(service__generation=F("generation"))).exists():
        return
    for condition, outcome, watch_on in verdicts:
        if watched.filter(condition).exists():
            with workflow_lock():
                found = dict(watched.filter(condition).values_list("pk", "change"))
                Item.objects.filter(pk__in=found).update(outcome=outcome, awaits_outcome=watch_on)
                refresh(found.values())


def stop_watching(reason: str) -> None:
    """Ends every watch, with no rollback, for when what is stored may be out of date. Call it under the lock."""
    watched = Item.objects.filter(awaits_outcome=True)
    changes = set(watched.values_list("change", flat=True))
    for item in watched.filter(verification_policy__isnull=False, verdict=""):
        Verification.objects.get_or_create(item=item, defaults={"landed_at": timezone.now()})
        conclude(item, Verdict.INCONCLUSIVE, reason, cut_short=True)
    watched.filter(verdict=Verdict.FAILED).update(outcome=Outcome.UNHEALTHY)
    watched.filter(outcome="").update(outcome=Outcome.INCONCLUSIVE)
    watched.update(awaits_outcome=False)
    refresh(changes)
