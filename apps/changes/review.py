"""A change or a plan as one user sees it. The page and the API both show this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apps.accounts.access import roles_from
from apps.accounts.models import Role, Team, User
from apps.changes import decisions, steering
from apps.changes.gates import Standing, is_approver_at, may_declare_emergency, standing_of
from apps.changes.models import UNRELEASED, Action, Approval, Change, Comment, Gate, PresetEdit, State
from apps.changes.outlines import AnyItem, outlines_of, with_details
from apps.changes.planning import Plan
from apps.changes.progress import state_of
from apps.changes.proposing import may_rework
from apps.changes.queries import visible_gates, visible_items, visible_preset_edits
from apps.changes.rollout import Rollout, paused_gates, rollout_of


@dataclass(frozen=True)
class GateReview:
    gate: Gate
    standing: Standing
    state: State
    # Who could give the approvals that are still missing.
    waiting_for: list[str]


@dataclass
class Review:
    user: User
    change: Change
    gates: list[GateReview]
    items: Sequence[AnyItem]
    preset_edits: list[PresetEdit]
    comments: list[Comment] = field(default_factory=list)

    @property
    def approvals_required(self) -> int:
        return max((each.gate.approvals_required for each in self.gates), default=0)

    @property
    def approvals(self) -> list[Approval]:
        """Of the present digest, one for each person."""
        given = (approval for each in self.gates for approval in each.standing.approvals)
        return list({each.user_id: each for each in given if each.digest == self.change.digest}.values())

    @cached_property
    def authors(self) -> list[User]:
        return list(self.change.authors.order_by("username")) if self.change.pk else [self.change.author]

    @property
    def is_author(self) -> bool:
        return self.user in self.authors

    @property
    def waiting_gates(self) -> list[GateReview]:
        return [each for each in self.gates if each.state in UNRELEASED]

    @cached_property
    def rollout(self) -> Rollout:
        return rollout_of(self.change, [each.gate for each in self.gates], self.items)

    @cached_property
    def work(self) -> list[AnyItem]:
        """The items that do something, with those of one service side by side."""
        return sorted(
            (item for item in self.items if item.action != Action.NONE), key=lambda item: (item.name, item.stage)
        )

    @property
    def paces_all(self) -> bool:
        """Otherwise the wave size holds back only the services that restart."""
        return all(item.is_paced for item in self.work)

    @property
    def is_settled(self) -> bool:
        return self.rollout.state == "done"

    @cached_property
    def paused_gates(self) -> list[Gate]:
        return paused_gates([each.gate for each in self.gates], self.items)

    @cached_property
    def may_pause(self) -> bool:
        return any(not each.gate.paused_at and steering.may_pause(self.user, each.gate) for each in self.waiting_gates)

    @cached_property
    def may_resume(self) -> bool:
        return any(steering.may_resume(self.user, gate) for gate in self.paused_gates)

    @cached_property
    def may_abort(self) -> bool:
        return any(steering.may_abort(self.user, each.gate) for each in self.waiting_gates)

    @property
    def pending_gates(self) -> list[GateReview]:
        return [each for each in self.gates if each.state == State.PENDING]

    @cached_property
    def _gates_to_decide(self) -> list[GateReview]:
        return [] if self.is_author else [each for each in self.waiting_gates if is_approver_at(self.user, each.gate)]

    @property
    def may_approve(self) -> bool:
        return any(
            each.state == State.PENDING and all(given.user != self.user for given in each.standing.approvals)
            for each in self._gates_to_decide
        )

    @property
    def why_not_approve(self) -> str:
        """Empty where the user may, or where no approval is missing."""
        if not self.pending_gates or self.may_approve:
            return ""
        if self.is_author:
            return "You wrote this change, so someone else must approve it."
        if any(each.state == State.PENDING for each in self._gates_to_decide):
            return "You have approved it. What is missing must come from someone else."
        teams = sorted({team.name for each in self.pending_gates for team in each.gate.teams})
        return f"Approving it takes the approver role in team {' or '.join(teams)}, which you do not have."

    @property
    def may_reject(self) -> bool:
        return bool(self._gates_to_decide)

    @cached_property
    def may_withdraw(self) -> bool:
        gates = decisions.withdrawable_gates(self.user, self.change) if self.waiting_gates else []
        return any(each.gate in gates for each in self.waiting_gates)

    @cached_property
    def may_amend(self) -> bool:
        return bool(self.waiting_gates and self.change.request["manifest"]) and may_rework(self.user, self.change)

    @cached_property
    def may_plan_again(self) -> bool:
        stopped = any(item.state not in (*UNRELEASED, State.APPLYING, State.APPLIED) for item in self.items)
        return stopped and may_rework(self.user, self.change)

    @cached_property
    def may_declare_emergency(self) -> bool:
        held = {item.gate_id for item in self.items if item.state in UNRELEASED or item.waiting_for}
        gates = (each.gate for each in self.gates if each.gate.pk in held)
        return any(not gate.emergency_by and may_declare_emergency(self.user, gate) for gate in gates)

    @cached_property
    def may_review_emergency(self) -> bool:
        is_flagged = any(each.gate.emergency_by_id and not each.gate.emergency_reviewed_by_id for each in self.gates)
        return is_flagged and bool(decisions.reviewable_emergencies(self.user, self.change))


def review_of(user: User, subject: Change | Plan, *, in_outline: bool = False) -> Review:
    if isinstance(subject, Plan):
        # Its author may edit all of it, and so may see all of it.
        return _assemble(user, subject.change, subject.gates, subject.items, subject.preset_edits)
    gates = (
        visible_gates(user)
        .filter(change=subject)
        .select_related("change", "team", "second_team", "environment", "emergency_by", "emergency_reviewed_by")
        .select_related("paused_by")
    )
    visible = visible_items(user).filter(change=subject)
    items: Sequence[AnyItem] = outlines_of(visible) if in_outline else list(with_details(visible))
    edits = visible_preset_edits(user).filter(change=subject).select_related("version__preset__team")
    review = _assemble(user, subject, list(gates), items, list(edits))
    # Read after the items, so that a change which they show as settled never comes with an earlier outcome.
    before = subject.state, subject.outcome
    subject.refresh_from_db(fields=["state", "outcome"])
    if (subject.state, subject.outcome) != before:
        # Nor may a failed change come with items that do not say why.
        return review_of(user, subject, in_outline=in_outline)
    review.comments = list(subject.comments.select_related("user"))
    return review


def _assemble(
    user: User, change: Change, gates: list[Gate], items: Sequence[AnyItem], edits: list[PresetEdit]
) -> Review:
    review = Review(user, change, [], items, edits)
    states = defaultdict(set)
    for item in items:
        states[item.gate_id].add(item.state)
    for gate in gates:
        standing = standing_of(gate)
        # Nothing in a plan has an id, and all of it is pending.
        state = state_of(states[gate.pk]) if gate.pk else State.PENDING
        teams = [gate.team] if standing.tally.missing else []
        teams += [gate.second_team] if gate.second_team and standing.tally.second_team_missing else []
        done = [*review.authors, *(approval.user for approval in standing.approvals)]
        review.gates.append(
            GateReview(gate, standing, state, _approvers(teams, done) if state == State.PENDING else [])
        )
    return review


def _approvers(teams: list[Team], but: list[User]) -> list[str]:
    people = User.objects.filter(memberships__team__in=teams, memberships__role__in=roles_from(Role.APPROVER))
    able = people.filter(is_active=True, is_robot=False).exclude(pk__in=[user.pk for user in but])
    return sorted(set(able.values_list("username", flat=True)))
