"""Who may pause, resume and abort the part of a change that is at one gate."""

from django.db.models import QuerySet

from apps.accounts.access import has_role
from apps.accounts.models import Role, User
from apps.changes.decisions import is_author
from apps.changes.gates import is_approver_at
from apps.changes.models import UNRELEASED, Gate
from apps.changes.queries import visible_gates


def halted_gates(user: User) -> QuerySet[Gate]:
    """Paused or stopped, with something still to start."""
    return visible_gates(user).filter(paused_at__isnull=False, items__state__in=UNRELEASED)


def may_pause(user: User, gate: Gate) -> bool:
    return has_role(user, gate.team, Role.EDITOR) or is_approver_at(user, gate)


def may_resume(user: User, gate: Gate) -> bool:
    """What was approved stops at a failure, so going on is for those who approve. One's own pause is one's own."""
    needs_approver = bool(gate.approvals_required or gate.second_team_id) and gate.paused_by_id != user.pk
    return is_approver_at(user, gate) if needs_approver else may_pause(user, gate)


def may_abort(user: User, gate: Gate) -> bool:
    return is_approver_at(user, gate) or (is_author(user, gate.change) and has_role(user, gate.team, Role.EDITOR))
