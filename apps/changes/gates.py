"""Which gates a change has, who may approve at each, and what each still lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from apps.accounts.access import has_role
from apps.accounts.models import Role, Team, User
from apps.changes.models import UNRELEASED, Action, Approval, Gate, Item, State
from apps.changes.restoring import needs_no_approval
from apps.clusters.models import Environment
from controlplane.domain.approval import Tally, Vote, is_expired, needs_second_team, tally


@dataclass(frozen=True)
class Standing:
    """A gate under its environment's rules as they are now."""

    approvals: list[Approval]
    tally: Tally
    is_open: bool


def gates_for(items: Sequence[Item]) -> list[Gate]:
    """Unsaved gates for a plan's items. One that needs no approval is a gate all the same."""
    groups: dict[tuple[int, int], list[Item]] = {}
    for item in items:
        if item.action != Action.NONE:
            groups.setdefault((item.namespace.team_id, item.namespace.environment_id), []).append(item)
    gates = []
    for group in groups.values():
        gate = Gate(team=group[0].namespace.team, environment=group[0].namespace.environment, approvals_required=0)
        gate.quorum_waived = all(_needs_no_approval(item) for item in group)
        tighten(gate, sum(item.gpus_before for item in group), sum(item.gpus_after for item in group))
        for item in group:
            item.gate = gate
            item.state = State.PENDING if gate.approvals_required or gate.second_team else State.APPROVED
        gates.append(gate)
    return gates


def tighten(gate: Gate, gpus_before: int, gpus_after: int) -> None:
    """Stricter rules reach waiting changes. Looser ones do not, or editing an environment would release them."""
    environment = gate.environment
    gate.quorum_waived = gate.quorum_waived and environment.rollback_without_approval
    if gate.quorum_waived:
        return
    gate.approvals_required = max(gate.approvals_required, environment.approvals_required)
    if environment.second_team and needs_second_team(environment.second_team_above_gpus, gpus_before, gpus_after):
        gate.second_team = environment.second_team


def standing_of(gate: Gate) -> Standing:
    approvals, votes = [], []
    if gate.pk:
        now = timezone.now()
        # Once every item is through, the approvals are history, which neither time nor a lost role undoes.
        is_history = gate.opened_at is not None and not gate.items.filter(state__in=UNRELEASED).exists()
        authors = [] if is_history else gate.change.authors.all()
        for approval in gate.approvals.exclude(user__in=authors).select_related("user"):
            for_team = _approves_for(approval.user, gate.team)
            for_second = gate.second_team is not None and _approves_for(approval.user, gate.second_team)
            expired = is_expired(approval.at, gate.environment.approval_expiry_hours, now)
            if is_history or (approval.digest == gate.change.digest and not expired and (for_team or for_second)):
                approvals.append(approval)
                votes.append(Vote(for_team, for_second))
    counted = tally(votes, gate.approvals_required, gate.second_team is not None)
    return Standing(approvals, counted, counted.is_met or gate.emergency_by_id is not None)


def is_approver_at(user: User, gate: Gate) -> bool:
    return any(_approves_for(user, team) for team in gate.teams)


def may_declare_emergency(user: User, gate: Gate) -> bool:
    return has_emergency_role(user, gate.team, gate.environment)


def has_emergency_role(user: User, team: Team, environment: Environment) -> bool:
    role = environment.emergency_role
    return bool(role) and not user.is_robot and has_role(user, team, Role(role))


def _needs_no_approval(item: Item) -> bool:
    return bool(item.service and item.restores and needs_no_approval(item.service, item.restores))


def _approves_for(user: User, team: Team) -> bool:
    return user.is_active and not user.is_robot and has_role(user, team, Role.APPROVER)
