"""Which revision a service goes back to when it must, and whether that needs no new approval."""

from django.db.models import Max, Q

from apps.changes.models import Action, Item, Outcome
from apps.configs.models import Revision, Service


def last_healthy(service: Service) -> Revision | None:
    """The newest before the target. One that was rolled back, or that ran before a deletion, does not count."""
    released = Item.objects.filter(service=service, generation__lt=service.generation)
    deleted = released.filter(action=Action.DELETE).aggregate(last=Max("generation"))["last"] or 0
    healthy = released.filter(generation__gt=deleted, outcome=Outcome.HEALTHY, revision__replaced_by=None)
    item = healthy.select_related("revision__rendering").order_by("-generation").first()
    return item.revision if item else None


def needs_no_approval(service: Service, revision: Revision) -> bool:
    """Only what this team's approvers have already let into this environment, in an emergency's review at least."""
    namespace = service.namespace
    if not namespace.environment.rollback_without_approval or revision != last_healthy(service):
        return False
    here = Q(service=service, gate__team=namespace.team_id, gate__environment=namespace.environment_id)
    consent = Q(gate__emergency_by=None, gate__approvals__isnull=False) | Q(gate__emergency_reviewed_by__isnull=False)
    return Item.objects.filter(here, consent, revision__rendering=revision.rendering_id).exists()
