"""Undoing an item that failed its verification, by a change like any other. Call these under the workflow lock."""

from apps.audit.actions import WORKER, record
from apps.changes.models import Action, Change, Gate, Item, Outcome, State
from apps.changes.planning.rollbacks import item_to_restore
from apps.changes.requests import ChangeRequest
from apps.changes.restoring import last_good
from apps.configs.models import Revision, Service, Sync
from apps.notifications.actions import notify
from apps.releases.release import advance
from controlplane.domain.digests import digest_of


def begin(failed: Item, reason: str) -> str:
    """Returns why it may not be done, or nothing once the rollback is on its way."""
    assert failed.service_id is not None
    service = Service.objects.select_related("status", "namespace").get(pk=failed.service_id)
    if service.generation != failed.generation:
        return "a newer change has reached the service."
    if service.status.sync == Sync.DRIFTED:
        return "someone has edited it in the cluster since it landed, and that would be lost."
    revision = last_good(service)
    if revision is None:
        return "no earlier revision is known to have run well."
    item = item_to_restore(service, revision)
    if item.action == Action.NONE:
        return f"it is the same as revision {revision.number}, the last that ran well."
    change = _store(item, failed, service, revision)
    detail = {"change": change.pk, "failed_change": failed.change_id, "revision": revision.number, "reason": reason}
    record(WORKER, "service.rolling_back", service, team=service.namespace.team, **detail)
    advance(change)
    return ""


def note_landing(failed: Item) -> None:
    rollback, team = failed.undone_by, failed.namespace.team
    assert rollback.restores is not None
    Item.objects.filter(pk=failed.pk).update(outcome=Outcome.ROLLED_BACK, awaits_outcome=False)
    number = rollback.restores.number
    record(WORKER, "service.rolled_back", failed, team=team, change=rollback.change_id, revision=number)
    title = f"{failed} was rolled back to revision {number}"
    notify("rolled_back", [team], title=title, text=failed.verification.reason, path=failed.change.get_absolute_url())


def _store(item: Item, failed: Item, service: Service, revision: Revision) -> Change:
    namespace = service.namespace
    change = Change.objects.create(
        title=f"Automatic rollback of {service.name} to revision {revision.number}",
        author_id=failed.change.author_id,
        request=ChangeRequest(rollback=service.pk, revision=revision.number).to_json(),
        digest=digest_of([[item.digest], None]),
        state=State.APPROVED,
    )
    change.authors.add(change.author_id)
    item.gate = Gate.objects.create(
        change=change, team=namespace.team, environment=namespace.environment, approvals_required=0, quorum_waived=True
    )
    item.change, item.undoes, item.state = change, failed, State.APPROVED
    item.save()
    return change
