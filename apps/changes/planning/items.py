"""One service's part of a plan."""

from contextlib import suppress
from dataclasses import asdict

from apps.changes.models import Action, Item, State
from apps.changes.planning.destinations import Destination
from apps.changes.planning.presets import Presets
from apps.configs.models import PresetVersion, Rendering, Service, Sync
from apps.configs.renderings import objects_by_key, render_for, same_result
from controlplane.domain.diffs.writing import objects_diff, text_diff
from controlplane.domain.digests import digest_of
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.ownership import is_never_deleted
from controlplane.domain.spec.imported import imported_fault
from controlplane.domain.summary import describe_model, summarise
from controlplane.domain.targets import restarts


def item_for(
    destination: Destination, service: Service | None, presets: Presets, *, upgrade: bool, is_hotfix: bool
) -> Item:
    document, namespace = destination.document, destination.namespace
    base = service.target if service else None
    preset = preset_for(destination, base, presets, upgrade=upgrade)
    defaults_version = base.defaults_version if base and not upgrade else None
    rendering, warnings = render_for(namespace, document, preset, defaults_version, base)
    if base and (fault := imported_fault(base.effective_spec, rendering.effective_spec)):
        raise InvalidInput.of([document.problem(fault, "spec.imported.selector")])
    item = Item(namespace=namespace, name=document.name, rendering=rendering, is_hotfix=is_hotfix)
    item.warnings = [asdict(destination.attribute(each)) for each in dict.fromkeys((*document.warnings, *warnings))]
    return item_with(item, service)


def preset_for(
    destination: Destination, base: Rendering | None, presets: Presets, *, upgrade: bool
) -> PresetVersion | None:
    preset = presets.newest_for(destination, base, upgrade=upgrade)
    if base and preset and not upgrade and not presets.is_posted(preset):
        return _version_to_keep(destination, base, preset)
    return preset


def item_with(item: Item, service: Service | None) -> Item:
    """Completes an item that has its rendering, by setting that against what the service should run now."""
    base, rendering = service.target if service else None, item.rendering
    assert rendering is not None
    _start(item, service)
    if base is None:
        item.action = Action.CREATE
    elif (
        same_result(base, rendering) and not _moves_a_value(base, rendering) and not (service and _has_failed(service))
    ):
        item.action, item.state = Action.NONE, State.APPLIED
        if service and service.status.sync == Sync.DRIFTED:
            item.warnings.append(
                asdict(Problem("The live objects have drifted from this, and stay so until reverted."))
            )
        return item
    else:
        item.action = Action.UPDATE
    before = base.objects_to_apply if base else []
    item.restarts = restarts(before, rendering.objects_to_apply)
    item.summary = describe_model(base.effective_spec, rendering.effective_spec) if base else []
    item.summary += summarise(before, rendering.objects_to_apply, rendering.workloads)
    if base and base.effective_spec["drift"] != rendering.effective_spec["drift"]:
        item.summary.append("The drift policy or its ignore rules change")
    return _finish(item, base)


def item_to_delete(service: Service, *, keep_objects: bool) -> Item:
    item = _start(Item(namespace=service.namespace, name=service.name, keep_objects=keep_objects), service)
    # Sent again, a deletion is the same one. It can still be turned into leaving the objects, but not the other way.
    is_repeat = service.is_being_deleted and (not keep_objects or service.removal == Service.Removal.KEEP_OBJECTS)
    if is_repeat and not _has_failed(service):
        item.action, item.state = Action.NONE, State.APPLIED
        return item
    if keep_objects and item.gpus_before and service.namespace.policy.gpu_quota is not None:
        message = "Its GPUs would stay in use and no longer count against the quota. Stop the service first."
        raise InvalidInput.at("keep_objects", message)
    item.action = Action.DELETE
    item.summary = ["Modelward lets go of the objects, and they keep running" if keep_objects else "All pods stop"]
    if not keep_objects and (kept := sorted(filter(is_never_deleted, objects_by_key(service.target)))):
        item.summary.append(f"Leaves {', '.join(map('/'.join, kept))} in place")
    if item.gpus_before and not keep_objects:
        item.summary.append(f"GPUs: {item.gpus_before} → 0")
    return _finish(item, service.target)


def _start(item: Item, service: Service | None) -> Item:
    item.service = service if service and not service.deleted_at else None
    item.base_generation = service.generation if service else 0
    item.base_revision = service.target_revision if service and service.target else None
    item.state, item.dry_run = State.PENDING, "skipped"
    return item


def _finish(item: Item, before: Rendering | None) -> Item:
    if not item.keep_objects:
        item.diff = objects_diff(before.objects_to_apply if before else [], item.objects_to_apply)
    old, new = (side.document if side else "" for side in (before, item.rendering))
    item.document_diff = text_diff(old, new, f"a/{item.name}.yaml", f"b/{item.name}.yaml")
    item.digest = digest_of_item(item)
    return item


def digest_of_item(item: Item) -> str:
    result = item.rendering and [item.rendering.effective_spec, item.objects_to_apply, item.preset_overrides]
    means = [item.keep_objects, item.recreates, item.takes_over, item.restores and item.restores.number, item.is_hotfix]
    return digest_of([str(item), item.action, item.base_generation, means, result])


def _moves_a_value(base: Rendering, rendering: Rendering) -> bool:
    """Writing a preset's own value into the document changes no object, but keeps the preset's next edit out."""
    return base.document != rendering.document and base.preset_overrides != rendering.preset_overrides


def _has_failed(service: Service) -> bool:
    """Posting the content of a failed delivery again is a request to try again."""
    return service.generation != service.applied_generation and service.status.sync == Sync.FAILED


def _version_to_keep(destination: Destination, base: Rendering, newest: PresetVersion) -> PresetVersion:
    """An edit keeps the preset's version, unless the newest made no difference to this service and so passed it by."""
    pinned = base.preset_version
    if pinned is None or pinned.preset_id != newest.preset_id or pinned == newest:
        return newest
    with suppress(InvalidInput):
        stored = read_documents(base.document)[0]
        if same_result(base, render_for(destination.namespace, stored, newest, base.defaults_version, base)[0]):
            return newest
    return pinned
