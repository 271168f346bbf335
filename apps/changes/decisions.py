"""What people decide about a change. Call these under the workflow lock, with a change read under it."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.accounts.access import has_role
from apps.accounts.models import Role, User
from apps.audit.actions import record
from apps.changes.gates import is_approver_at, may_declare_emergency, standing_of
from apps.changes.models import OPEN, UNRELEASED, Approval, Change, Comment, Gate, Item, State
from apps.changes.progress import refresh
from apps.changes.queries import unreviewed_emergencies, visible_gates
from apps.notifications.actions import notify
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput
from controlplane.domain.redaction import redact_text


def approve(actor: User, change: Change, digest: str, comment: str = "") -> None:
    if actor.is_robot:
        raise Forbidden("Robots never approve.", code="robot")
    if is_author(actor, change):
        raise Forbidden("You wrote or edited this change, so someone else must approve it.", code="own_change")
    gates = _approver_gates(actor, change, "approve")
    _require_digest(change, digest)
    waiting = _waiting(change, gates, (State.PENDING,), required=False)
    if not waiting:
        # A retry of an approval that went through is no error.
        repeats = Approval.objects.filter(gate__in=gates, user=actor, digest=digest).exists()
        if repeats and change.state not in (State.SUPERSEDED, State.REJECTED, State.WITHDRAWN):
            return
        raise _nothing_waits(change, gates)
    for gate in waiting:
        if all(given.user != actor for given in standing_of(gate).approvals):
            Approval.objects.update_or_create(gate=gate, user=actor, defaults={"digest": digest, "at": timezone.now()})
            record(actor, "change.approved", change, team=gate.team, environment=str(gate.environment), digest=digest)
    _note(actor, change, comment)


def reject(actor: User, change: Change, comment: str = "") -> None:
    """Only the items at the rejecter's own gates."""
    _close(actor, change, _waiting(change, _approver_gates(actor, change, "reject")), State.REJECTED, comment)


def withdraw(actor: User, change: Change, comment: str = "") -> None:
    gates = withdrawable_gates(actor, change)
    if not gates:
        raise Forbidden("Only an author of a change, or an owner of its team, may withdraw it.")
    _close(actor, change, _waiting(change, gates), State.WITHDRAWN, comment)


def declare_emergency(actor: User, change: Change, digest: str, reason: str) -> None:
    """Passes quorum, freeze and schedule, and nothing else: policy, quota and the base are still checked."""
    gates = [gate for gate in _gates(actor, change) if may_declare_emergency(actor, gate)]
    if not gates:
        raise Forbidden("You do not have the role that this environment names for emergencies.")
    if not (reason := redact_text(reason.strip())):
        raise InvalidInput.at("reason", "Say why this cannot wait.")
    _require_digest(change, digest)
    # A freeze can also hold an item that was released before it began.
    for gate in _waiting(change, gates, OPEN):
        gate.emergency_by, gate.emergency_reason, gate.emergency_reviewed_by = actor, reason, None
        gate.save()
        record(actor, "change.emergency", change, team=gate.team, environment=str(gate.environment), reason=reason)
        title = f"{actor} used the emergency path in {gate.environment}: {change.title}"
        notify("emergency", gate.teams, title=title, text=reason, path=change.get_absolute_url())


def review_emergency(actor: User, change: Change, comment: str = "") -> None:
    _approver_gates(actor, change, "review")
    if not unreviewed_emergencies(actor).filter(change=change).exists():
        raise Conflict("This change has no emergency that awaits review.", code="not_open")
    gates = reviewable_emergencies(actor, change)
    if not gates:
        raise Forbidden("An approver who neither wrote the change nor declared the emergency must review it.")
    for gate in gates:
        gate.emergency_reviewed_by = actor
        gate.save()
        record(actor, "change.emergency_reviewed", change, team=gate.team, environment=str(gate.environment))
    _note(actor, change, comment)


def add_comment(actor: User, change: Change, text: str) -> Comment:
    comment = _note(actor, change, text)
    if comment is None:
        raise InvalidInput.at("text", "Write something first.")
    for team in {gate.team.name for gate in change.gates.select_related("team")} or {""}:
        record(actor, "change.commented", change, team=team)
    return comment


def is_author(user: User, change: Change) -> bool:
    return change.authors.filter(pk=user.pk).exists()


def withdrawable_gates(user: User, change: Change) -> list[Gate]:
    role = Role.EDITOR if is_author(user, change) else Role.OWNER
    return [gate for gate in _gates(user, change) if has_role(user, gate.team, role)]


def reviewable_emergencies(user: User, change: Change) -> list[Gate]:
    flagged = unreviewed_emergencies(user).filter(change=change).exclude(emergency_by=user)
    return [] if is_author(user, change) else [gate for gate in flagged if is_approver_at(user, gate)]


def _gates(user: User, change: Change) -> list[Gate]:
    return list(
        visible_gates(user).filter(change=change).select_related("change", "team", "second_team", "environment")
    )


def _approver_gates(actor: User, change: Change, verb: str) -> list[Gate]:
    gates = [gate for gate in _gates(actor, change) if is_approver_at(actor, gate)]
    if not gates:
        raise Forbidden(f"Only an approver of its team may {verb} this change.")
    return gates


def _require_digest(change: Change, digest: str) -> None:
    if digest != change.digest:
        raise Conflict("The change is no longer the one that you read. Read it again.", code="digest_mismatch")


def _waiting(
    change: Change, gates: Sequence[Gate], states: Sequence[State] = UNRELEASED, *, required: bool = True
) -> list[Gate]:
    with_items = change.gates.filter(Exists(Item.objects.filter(gate=OuterRef("pk"), state__in=states)))
    ids = set(with_items.values_list("pk", flat=True))
    waiting = [gate for gate in gates if gate.pk in ids]
    if required and not waiting:
        raise _nothing_waits(change, gates)
    return waiting


def _nothing_waits(change: Change, gates: Sequence[Gate]) -> Conflict:
    if change.items.filter(gate__in=gates, state=State.SUPERSEDED).exists():
        return Conflict("The service has changed since this was planned. Plan it again.", code="superseded")
    return Conflict(f"Nothing in this change waits for you: it is {change.state}.", code="not_open")


def _close(actor: User, change: Change, gates: Sequence[Gate], state: State, comment: str) -> None:
    change.items.filter(gate__in=gates, state__in=UNRELEASED).update(state=state, waiting_for="")
    for gate in gates:
        record(actor, f"change.{state}", change, team=gate.team, environment=str(gate.environment))
    _note(actor, change, comment)
    refresh([change.pk])


def _note(actor: User, change: Change, text: str) -> Comment | None:
    return Comment.objects.create(change=change, user=actor, text=redact_text(text.strip())) if text.strip() else None
