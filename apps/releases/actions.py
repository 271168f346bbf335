"""The ways to alter a service. Each stores a decision and releases what that allows, in one transaction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from apps.accounts.access import require_role
from apps.accounts.models import Role, User
from apps.changes import decisions, proposing
from apps.changes.models import Change, Comment, PlanStep
from apps.changes.planning import Plan, make_plan
from apps.changes.planning.sets import enrol_unchanged
from apps.changes.planning.steps import OnProgress, unwatched
from apps.changes.queries import get_change
from apps.changes.requests import ChangeRequest
from apps.configs.locking import workflow_lock
from apps.configs.models import Service
from apps.configs.renderings import renderer_like
from apps.drift.queries import drift_to_adopt
from apps.releases.release import advance
from controlplane.domain.adoption import adopted_document
from controlplane.domain.drift import Drift
from controlplane.domain.errors import Conflict, Forbidden
from controlplane.domain.rendering import Place


@dataclass(frozen=True)
class Proposal:
    """`change` is None when there was nothing to do, and an older change when that already does the same."""

    change: Change | None
    plan: Plan | None = None
    is_new: bool = False

    @property
    def subject(self) -> Change | Plan:
        subject = self.change or self.plan
        assert subject is not None
        return subject


def propose(
    *,
    actor: User,
    request: ChangeRequest,
    redoing: Change | None = None,
    then: Callable[[Change], None] | None = None,
    on_progress: OnProgress = unwatched,
) -> Proposal:
    """Whoever wrote the change that is being redone has written this one too.

    `then` decides something about the change before any of it is released. If it refuses, nothing is stored.
    """
    if repeated := proposing.find_repeated(actor, request):
        return Proposal(repeated)
    plan = make_plan(actor, request, redoing, on_progress)
    on_progress(PlanStep.STORING, 0, 0)
    with workflow_lock():
        change = proposing.find_repeated(actor, request) or proposing.find_open_twin(actor, plan)
        enrol_unchanged(actor, plan.items)
        is_new = change is None and not plan.is_empty
        if is_new:
            change = proposing.store(actor, plan)
        if change:
            proposing.credit(actor, change, plan, list(redoing.authors.all()) if redoing else [])
            proposing.remember_key(actor, request, change)
            if then:
                then(change)
            advance(change)
            change.refresh_from_db()
    return Proposal(change, plan, is_new)


def amend(
    *,
    actor: User,
    change_id: int,
    edits: dict[str, object],
    then: Callable[[Change], None] | None = None,
    on_progress: OnProgress = unwatched,
) -> Change:
    """`edits` are the fields of the change's request that differ. `then` is as in `propose`."""
    change = get_change(actor, change_id)
    proposing.require_amendable(actor, change)
    request = replace(request_again(change), **edits)  # type: ignore[arg-type]
    if request.manifest:
        request = replace(request, delete=None, rollback=None, promote=None, revision=None)
        request = replace(request, operation="", services=[], sizes={})
    plan = make_plan(actor, request, change, on_progress)
    if plan.is_empty:
        raise Conflict("With this edit the change would do nothing. Withdraw it instead.", code="nothing_to_do")
    on_progress(PlanStep.STORING, 0, 0)
    with workflow_lock():
        change = get_change(actor, change_id)
        proposing.amend(actor, change, plan)
        if then:
            then(change)
        advance(change)
    return get_change(actor, change_id)


def plan_again(*, actor: User, change_id: int) -> Proposal:
    """A new change for what is left undone of an old one."""
    change = get_change(actor, change_id)
    if not proposing.may_rework(actor, change):
        raise Forbidden("Planning a change again needs the editor role in every team that it touches.")
    return propose(actor=actor, request=request_again(change), redoing=change)


def approve(*, actor: User, change_id: int, digest: str, comment: str = "") -> Change:
    with workflow_lock():
        change = get_change(actor, change_id)
        decisions.approve(actor, change, digest, comment)
        advance(change)
    return get_change(actor, change_id)


def declare_emergency(*, actor: User, change_id: int, digest: str, reason: str) -> Change:
    with workflow_lock():
        change = get_change(actor, change_id)
        decisions.declare_emergency(actor, change, digest, reason)
        advance(change)
    return get_change(actor, change_id)


def review_emergency(*, actor: User, change_id: int, comment: str = "") -> Change:
    with workflow_lock():
        decisions.review_emergency(actor, get_change(actor, change_id), comment)
    return get_change(actor, change_id)


def reject(*, actor: User, change_id: int, comment: str = "") -> Change:
    with workflow_lock():
        decisions.reject(actor, get_change(actor, change_id), comment)
    return get_change(actor, change_id)


def withdraw(*, actor: User, change_id: int, comment: str = "") -> Change:
    with workflow_lock():
        decisions.withdraw(actor, get_change(actor, change_id), comment)
    return get_change(actor, change_id)


def add_comment(*, actor: User, change_id: int, text: str) -> Comment:
    with workflow_lock():
        return decisions.add_comment(actor, get_change(actor, change_id), text)


def delete_service(*, actor: User, service: Service, keep_objects: bool = False) -> Proposal:
    return propose(actor=actor, request=ChangeRequest(delete=service.pk, keep_objects=keep_objects))


def adopt_drift(*, actor: User, service: Service, drift: list[Drift] | None = None) -> Proposal:
    """`drift` stands in for what the last check found."""
    require_role(actor, service.namespace.team, Role.EDITOR)
    if (target := service.target) is None:
        raise Conflict("The service is being deleted.")
    drift = drift or drift_to_adopt(service)
    document = adopted_document(target.document, drift, Place(**target.place), renderer_like(target))
    request = edit_of(service, document, title=f"Adopt the live state of {service.name}")
    # What it brings back, if anything, is running already.
    return propose(actor=actor, request=replace(request, is_hotfix=True, force=True))


def roll_back(*, actor: User, service: Service, revision: int, reason: str = "", emergency: bool = False) -> Proposal:
    def explain(change: Change) -> None:
        if emergency:
            decisions.declare_emergency(actor, change, change.digest, reason)
        elif reason.strip():
            decisions.add_comment(actor, change, reason)

    return propose(actor=actor, request=rollback_of(service, revision), then=explain)


def rollback_of(service: Service, revision: int) -> ChangeRequest:
    return ChangeRequest(rollback=service.pk, revision=revision)


def promotion_of(service: Service, revision: int | None = None, **options: Any) -> ChangeRequest:
    """It names the revision, so that planning it again promotes the same one."""
    if revision is None:
        if service.applied_revision is None:
            raise Conflict(f"Nothing runs in {service} yet. Wait for its change to land, or name a revision.")
        revision = service.applied_revision.number
    return ChangeRequest(promote=service.pk, revision=revision, **options)


def edit_of(service: Service, document: str, *, title: str = "") -> ChangeRequest:
    return ChangeRequest(
        manifest=document,
        clusters=[service.namespace.cluster.name],
        namespace=service.namespace.name,
        base_revision=service.target_revision.number if service.target_revision and service.target else 0,
        title=title,
    )


def request_again(change: Change) -> ChangeRequest:
    """Force is not carried over: whoever gave it could not know of the rollbacks that have happened since."""
    request = ChangeRequest.from_json(change.request)
    return replace(request, base_revision=None, idempotency_key="", on_behalf_of="", force=False)
