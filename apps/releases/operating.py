"""What is done in one step, to one service or to many: all of them, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from apps.accounts.models import User
from apps.changes.requests import ChangeRequest, Operation
from apps.configs.locking import workflow_lock
from apps.configs.queries import get_editable_services
from apps.drift import actions as drift
from apps.releases.actions import Proposal, propose
from controlplane.domain.errors import Conflict
from controlplane.domain.json_types import JsonObject

# Those that need no more than the services' ids. One service is upgraded in its editor, with a preview.
ON_ONE = (Operation.STOP, Operation.START, Operation.RESTART)
ON_MANY = (*ON_ONE, Operation.UPGRADE)


def operate(
    *,
    actor: User,
    operation: Operation,
    services: Sequence[int],
    sizes: Mapping[str, JsonObject] | None = None,
    idempotency_key: str = "",
) -> Proposal:
    """One change, with an item for each service."""
    request = replace(operation_on(services, operation, sizes), idempotency_key=idempotency_key)
    return propose(actor=actor, request=request)


def operation_on(
    services: Sequence[int], operation: Operation, sizes: Mapping[str, JsonObject] | None = None
) -> ChangeRequest:
    """`sizes` is for scaling."""
    return ChangeRequest(operation=operation.value, services=sorted(set(services)), sizes=dict(sizes or {}))


def revert_drift(*, actor: User, services: Sequence[int]) -> None:
    with workflow_lock():
        for service in get_editable_services(actor, services):
            try:
                drift.revert(actor=actor, service=service)
            except Conflict as error:
                raise Conflict(f"For {service}: {error.detail}", code=error.code) from None


def hold_drift(*, actor: User, services: Sequence[int], minutes: int) -> None:
    with workflow_lock():
        for service in get_editable_services(actor, services):
            drift.hold(actor=actor, service=service, minutes=minutes)
