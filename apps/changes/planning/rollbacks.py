"""The item that takes a service back to an earlier revision."""

from dataclasses import asdict

from apps.changes.models import Action, Item
from apps.changes.planning.destinations import Destination
from apps.changes.planning.items import digest_of_item, item_with
from apps.configs.models import Revision, Service
from apps.configs.renderings import place_after
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Conflict, InvalidInput, Problem
from controlplane.domain.rendering import Place


def item_to_restore(service: Service, revision: Revision) -> Item:
    """With no dry run to say what must be recreated, it may recreate what the revisions that it undoes did."""
    item = _item(service, revision)
    later = service.revisions.filter(number__gt=revision.number).values_list("recreates", flat=True)
    item.recreates = sorted({title for titles in later for title in titles})
    item.digest = digest_of_item(item)
    return item


def planned_rollback(service: Service, number: int | None) -> tuple[Item, Destination]:
    """For a plan, whose dry run follows."""
    if service.target is None:
        raise Conflict("The service is being deleted.")
    revision = revision_named(service, number)
    item, old = _item(service, revision), revision.rendering
    if item.action != Action.NONE and Place(**old.place) != place_after(old, service.namespace):
        message = f"The settings of {service.namespace} have changed since. The old objects do not follow them."
        item.warnings.append(asdict(Problem(message)))
    return item, Destination(read_documents(old.document)[0], service.namespace, is_stored=True)


def revision_named(service: Service, number: int | None) -> Revision:
    revision = service.revisions.select_related("rendering").filter(number=number).first() if number else None
    if revision is None:
        newest = service.target_revision.number if service.target_revision else 0
        raise InvalidInput.at("revision", f"{service} has no revision {number}. Its newest is {newest}.")
    return revision


def _item(service: Service, revision: Revision) -> Item:
    """It shares the revision's stored rendering, so the objects and all four inputs are the very same."""
    item = Item(namespace=service.namespace, name=service.name, rendering=revision.rendering, restores=revision)
    item = item_with(item, service)
    if item.action != Action.NONE:
        item.summary.insert(0, f"Restores revision {revision.number}")
    return item
