"""Which revision a service goes back to, what that leaves behind, and whether it needs no new approval."""

from django.db.models import Max, Q

from apps.changes.models import Action, Item, Outcome, Verdict
from apps.configs.models import Revision, Service
from apps.configs.renderings import same_result
from controlplane.domain.content import differs_beyond_scale
from controlplane.domain.rendering import Place

_HEALTHY = Q(outcome=Outcome.HEALTHY)


def last_healthy(service: Service) -> Revision | None:
    """A restart that did not help must not make the faulty release the one to go back to."""
    return _newest_before_target(service, _HEALTHY & ~Q(revision__in=_restarted_since(service)))


def last_good(service: Service) -> Revision | None:
    """For an automatic rollback, which must not undo a hotfix by going back past it.

    An inconclusive soak counts too, or quiet services would have none.
    """
    hotfixes = Item.objects.filter(service=service, is_hotfix=True, revision__replaced_by=None)
    fixed = hotfixes.aggregate(last=Max("generation"))["last"] or 0
    ran_well = _HEALTHY | Q(verdict=Verdict.INCONCLUSIVE, verification__cut_short=False)
    return _newest_before_target(service, ran_well & Q(generation__gte=fixed))


def left_behind(item: Item) -> list[int]:
    """The ids of the revisions that a rollback or a hotfix replaces: its base, and those that a rollback skips."""
    base, new = item.base_revision, item.rendering
    if not (base and new and (item.restores_id or item.is_hotfix)) or same_result(base.rendering, new):
        return []
    if item.restores is None:
        return [base.pk]
    between = Revision.objects.filter(service=base.service_id, number__gt=item.restores.number, number__lt=base.number)
    skipped = between.filter(replaced_by=None).values_list("pk", "rendering__effective_spec")
    return [base.pk, *(pk for pk, spec in skipped if differs_beyond_scale(spec, new.effective_spec))]


def needs_no_approval(service: Service, revision: Revision) -> bool:
    """Only what this team's approvers have already let into this environment, in an emergency's review at least."""
    namespace = service.namespace
    if not namespace.environment.rollback_without_approval or revision != last_healthy(service):
        return False
    here = Q(service=service, gate__team=namespace.team_id, gate__environment=namespace.environment_id)
    consent = Q(gate__emergency_by=None, gate__approvals__isnull=False) | Q(gate__emergency_reviewed_by__isnull=False)
    return Item.objects.filter(here, consent, revision__rendering=revision.rendering_id).exists()


def _restarted_since(service: Service) -> list[int]:
    """The ids of the revisions that lead up to the target by restarts alone."""
    found: list[int] = []
    later = service.target_revision
    while later and (mark := Place(**later.rendering.place).last_restart):
        earlier = service.revisions.filter(number__lt=later.number).select_related("rendering").first()
        if earlier is None or earlier.rendering.effective_spec != later.rendering.effective_spec:
            break
        if Place(**earlier.rendering.place).last_restart >= mark:
            break
        found.append(earlier.pk)
        later = earlier
    return found


def _newest_before_target(service: Service, ran_well: Q) -> Revision | None:
    """One that was rolled back, or that ran before a deletion, does not count."""
    released = Item.objects.filter(service=service, generation__lt=service.generation)
    deleted = released.filter(action=Action.DELETE).aggregate(last=Max("generation"))["last"] or 0
    standing = released.filter(ran_well, generation__gt=deleted, revision__replaced_by=None)
    item = standing.select_related("revision__rendering").order_by("-generation").first()
    return item.revision if item else None
