"""The items that scale, stop, start, restart or upgrade services, each from what it should run now."""

from contextlib import suppress
from dataclasses import asdict, replace

from apps.accounts.models import User
from apps.changes.models import Action, Item
from apps.changes.planning.destinations import Destination
from apps.changes.planning.items import item_for, item_with
from apps.changes.planning.presets import Presets
from apps.changes.planning.rework import Rework
from apps.changes.requests import ChangeRequest, Operation
from apps.configs.models import Rendering, Service, Sync
from apps.configs.queries import get_editable_services
from apps.configs.renderings import render_at, renderer_like
from controlplane.domain.adoption import resized_document
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Conflict, InvalidInput, Problem
from controlplane.domain.rendering import Place
from controlplane.domain.sizes import Sizes, is_stopped, scaled, sizes_of, stopped


def planned_operations(actor: User, request: ChangeRequest, rework: Rework) -> list[tuple[Item, Destination]]:
    ids = request.services
    if rework.earlier:
        # What has been deleted since leaves nothing to do.
        ids = list(Service.objects.filter(pk__in=ids, removal="", deleted_at=None).values_list("pk", flat=True))
    services = get_editable_services(actor, ids) if ids or not rework.earlier else []
    if leaving := [str(service) for service in services if service.is_being_deleted]:
        raise Conflict(f"{', '.join(leaving)} {'is' if len(leaving) == 1 else 'are'} being deleted.")
    presets, planned = Presets(actor, None), []
    problems: list[Problem] = []
    for service in services:
        destination = Destination(read_documents(service.rendering.document)[0], service.namespace, is_stored=True)
        if not rework.includes(destination):
            continue
        try:
            planned.append((_item(request, service, destination, presets), destination))
        except InvalidInput as error:
            # Whoever scales has typed the numbers, and is told about those.
            if request.operation == Operation.SCALE:
                raise
            problems += map(destination.attribute, error.problems or [Problem(error.detail)])
    if problems:
        raise InvalidInput.of(problems)
    return planned


def _item(request: ChangeRequest, service: Service, destination: Destination, presets: Presets) -> Item:
    sizes = sizes_of(service.rendering.effective_spec)
    match Operation(request.operation):
        case Operation.SCALE:
            item = _resize(service, scaled(sizes, request.sizes))
        case Operation.STOP:
            item = _leave(service, "It is stopped already.") if is_stopped(sizes) else _resize(service, stopped(sizes))
        case Operation.START:
            item = _start(service) if is_stopped(sizes) else _leave(service, "It is not stopped.")
        case Operation.RESTART:
            item = _leave(service, "It is stopped, so no pod restarts.") if is_stopped(sizes) else _restart(service)
        case Operation.UPGRADE:
            item = item_for(destination, service, presets, upgrade=True, is_hotfix=False)
    if item.action != Action.NONE and service.status.sync == Sync.DRIFTED:
        _warn(item, "The live objects have drifted, and this overwrites that.")
    if item.document_diff and service.set_name:
        _warn(item, f"Make this edit in the documents of the set {service.set_name} too, or applying them undoes it.")
    return item


def _resize(service: Service, wanted: Sizes) -> Item:
    return _following(service, _resized(service.rendering, wanted))


def _start(service: Service) -> Item:
    """Back to the last size that it ran at, and to the very same text if only stopping has edited that since."""
    base = service.rendering
    revisions = service.revisions.select_related("rendering").iterator(10)
    ran = next((each.rendering for each in revisions if not is_stopped(sizes_of(each.rendering.effective_spec))), None)
    before = sizes_of(ran.effective_spec) if ran else {}
    wanted = {role: before.get(role) or {"replicas": 1} for role in sizes_of(base.effective_spec)}
    with suppress(InvalidInput):
        if ran and before == wanted and _resized(ran, stopped(before)) == base.document:
            item = _following(service, ran.document)
            # Its preset may give another size by now.
            if item.rendering and sizes_of(item.rendering.effective_spec) == wanted:
                return item
    item = _resize(service, wanted)
    if not all(before.values()):
        _warn(item, "It had no count of its own, and starts with 1. If an autoscaler sizes it, remove replicas again.")
    return item


def _restart(service: Service) -> Item:
    """The mark is a generation and not a time, so that asking twice finds the change that is open."""
    item = _following(service, service.rendering.document, last_restart=service.generation + 1)
    if not item.restarts:
        raise InvalidInput("A patch replaces its pods' annotations, by which they are restarted. Narrow that patch.")
    item.summary.insert(0, "Restarts its pods with the same settings")
    return item


def _leave(service: Service, reason: str) -> Item:
    """Unless its last delivery failed, which is then tried again."""
    item = _following(service, service.rendering.document)
    if item.action == Action.NONE:
        _warn(item, reason)
    return item


def _resized(base: Rendering, wanted: Sizes) -> str:
    present = sizes_of(base.effective_spec)
    return resized_document(base.document, present, wanted, Place(**base.place), renderer_like(base))


def _following(service: Service, text: str, last_restart: int = 0) -> Item:
    """With the present revision's other inputs, so that nothing comes along that was not asked for."""
    base = service.rendering
    place = Place(**base.place)
    place = replace(place, last_restart=last_restart or place.last_restart)
    rendering, _ = render_at(place, read_documents(text)[0], base.preset_version, base.defaults_version)
    return item_with(Item(namespace=service.namespace, name=service.name, rendering=rendering), service)


def _warn(item: Item, message: str) -> None:
    item.warnings.append(asdict(Problem(message)))
