"""A site admin's decisions after a restore."""

from django.db import transaction

from apps.accounts.models import User
from apps.audit.actions import record
from apps.configs.locking import workflow_lock
from apps.delivery.actions import request_revert
from apps.delivery.models import InventoryEntry
from apps.operations.models import Hold
from apps.operations.restores.holds import lift
from apps.operations.restores.queries import held_changes, held_services
from apps.releases import actions as releases
from apps.releases.release import advance
from controlplane.domain.drift import Drift
from controlplane.domain.errors import Conflict, InvalidInput, NotFound

_ANOTHER_WAY = "Apply the document that the cluster runs instead: the hold ends once the two match."


def keep_database(*, actor: User, service_id: int) -> None:
    """Writes the service's target over what the cluster holds. That was approved, so it needs no new approval."""
    with workflow_lock():
        hold = _compared_hold(actor, service_id)
        service = hold.service
        # Objects made since the backup join the inventory, so that they are pruned.
        added = {(each["kind"], each["name"]) for each in hold.differences if not each["path"] and not each["desired"]}
        InventoryEntry.objects.bulk_create(
            [
                InventoryEntry(service=service, namespace=service.namespace, kind=kind, name=name)
                for kind, name in added
            ],
            ignore_conflicts=True,
        )
        lift(service)
        request_revert(service)
        record(actor, "restore.database_kept", service, team=service.namespace.team, differences=hold.differences)


def keep_cluster(*, actor: User, service_id: int) -> releases.Proposal:
    """Proposes the change that makes the database match the cluster. The hold ends when that is released."""
    hold = _compared_hold(actor, service_id)
    proposal = _propose_cluster_state(actor, hold)
    if proposal.change is None:
        raise Conflict(f"No document can be worked out from these differences. {_ANOTHER_WAY}", code="not_adoptable")
    with transaction.atomic():
        Hold.objects.filter(pk=hold.pk).update(change=proposal.change)
        record(actor, "restore.cluster_kept", hold.service, team=hold.service.namespace.team, change=proposal.change.pk)
    return proposal


def resume_change(*, actor: User, change_id: int) -> None:
    """It still needs its approvals, and does not pass a hold on any of its services."""
    with workflow_lock():
        change = held_changes(actor).filter(pk=change_id).first()
        if change is None:
            raise NotFound
        change.held = False
        change.save(update_fields=["held"])
        for team in {gate.team for gate in change.gates.all()}:
            record(actor, "restore.change_resumed", change, team=team)
        advance(change)


def _compared_hold(actor: User, service_id: int) -> Hold:
    hold = held_services(actor).filter(service=service_id).first()
    if hold is None:
        raise NotFound
    if hold.finding == Hold.Finding.UNCHECKED or hold.generation != hold.service.generation:
        raise Conflict(f"{hold.service} has not been compared with its cluster yet.", code="not_compared")
    return hold


def _propose_cluster_state(actor: User, hold: Hold) -> releases.Proposal:
    service = hold.service
    if hold.finding == Hold.Finding.PRESENT:
        request = releases.edit_of(service, service.rendering.document, title=f"Keep {service.name}")
        return releases.propose(actor=actor, request=request)
    if hold.finding != Hold.Finding.DIFFERENT:
        is_running = hold.finding == Hold.Finding.UNMANAGED
        return releases.delete_service(actor=actor, service=service, keep_objects=is_running)
    try:
        return releases.adopt_drift(actor=actor, service=service, drift=[Drift(**each) for each in hold.differences])
    except (Conflict, InvalidInput) as error:
        raise Conflict(f"{error.detail} {_ANOTHER_WAY}", code="not_adoptable", problems=error.problems) from None
