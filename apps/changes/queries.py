"""Changes, as far as a user may see them: those at their teams' gates, and at gates that ask for their teams."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from apps.accounts.access import teams_of
from apps.accounts.models import Role, User
from apps.changes.models import Action, Approval, Change, Gate, Item, PlanJob, PresetEdit, State
from controlplane.domain.approval import is_expired
from controlplane.domain.errors import NotFound


def visible_gates(user: User) -> QuerySet[Gate]:
    return Gate.objects.filter(Q(team__in=teams_of(user)) | Q(second_team__in=teams_of(user, Role.APPROVER)))


def visible_items(user: User) -> QuerySet[Item]:
    return Item.objects.filter(Q(namespace__team__in=teams_of(user)) | Q(gate__in=visible_gates(user)))


def visible_preset_edits(user: User) -> QuerySet[PresetEdit]:
    return PresetEdit.objects.filter(Q(version__preset__team=None) | Q(version__preset__team__in=teams_of(user)))


def visible_changes(user: User) -> QuerySet[Change]:
    own_presets = PresetEdit.objects.filter(version__preset__team__in=teams_of(user))
    changes = Change.objects.select_related("author").defer("request")
    if user.is_superuser:
        return changes
    return changes.filter(Q(pk__in=visible_gates(user).values("change")) | Q(pk__in=own_presets.values("change")))


def get_change(user: User, change_id: int) -> Change:
    change = visible_changes(user).filter(pk=change_id).first()
    if change is None:
        raise NotFound
    return change


def with_reach(user: User, changes: Sequence[Change]) -> list[tuple[Change, list[tuple[str, int]]]]:
    """Each with the clusters in which it alters services that the user sees, and how many."""
    items = visible_items(user).filter(change__in=changes).exclude(action=Action.NONE)
    counts = items.values_list("change", "namespace__cluster__name").annotate(count=Count("name", distinct=True))
    reach = defaultdict(list)
    for change_id, cluster, count in counts.order_by("namespace__cluster__name"):
        reach[change_id].append((cluster, count))
    return [(change, reach[change.pk]) for change in changes]


def waiting_for(user: User) -> QuerySet[Change]:
    """The inbox: changes that this user's approval would bring nearer to release, and emergencies to review."""
    approving = list(teams_of(user, Role.APPROVER).values_list("pk", flat=True))
    if not approving:
        return Change.objects.none()
    gates = Gate.objects.filter(Q(team__in=approving) | Q(second_team__in=approving)).exclude(change__authors=user)
    own = Approval.objects.filter(gate=OuterRef("pk"), user=user, digest=OuterRef("change__digest"))
    pending = gates.filter(pk__in=Item.objects.filter(state=State.PENDING).values("gate"))
    rows = pending.values_list("change", Subquery(own.values("at")), "environment__approval_expiry_hours")
    ids = [change for change, at, hours in rows if at is None or is_expired(at, hours, timezone.now())]
    emergencies = gates.filter(emergency_by__isnull=False, emergency_reviewed_by=None).exclude(emergency_by=user)
    ids += emergencies.values_list("change", flat=True)
    return visible_changes(user).filter(pk__in=ids) if ids else Change.objects.none()


def unreviewed_emergencies(user: User) -> QuerySet[Gate]:
    return visible_gates(user).exclude(emergency_by=None).filter(emergency_reviewed_by=None)


def get_plan_job(user: User, job_id: UUID) -> PlanJob:
    job = PlanJob.objects.filter(user=user, pk=job_id).first()
    if job is None:
        raise NotFound
    return job
