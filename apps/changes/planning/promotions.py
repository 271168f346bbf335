"""The items that bring one service's revision to other places."""

from dataclasses import asdict

from apps.accounts.models import User
from apps.changes.models import Action, Item, Verdict
from apps.changes.passes import verdict_of
from apps.changes.planning.destinations import Destination, Destinations, services_with_history
from apps.changes.planning.items import item_with, preset_for
from apps.changes.planning.presets import Presets
from apps.changes.planning.rework import Rework
from apps.changes.planning.rollbacks import revision_named
from apps.changes.replaced import fate_of
from apps.changes.requests import ChangeRequest
from apps.clusters.models import Namespace
from apps.configs.models import Revision, Service
from apps.configs.renderings import render_for
from controlplane.domain.content import local_differences
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Conflict, InvalidInput, Problem
from controlplane.domain.promotion import Promoted, promoted_document
from controlplane.domain.sizes import is_stopped, sizes_of


def planned_promotions(
    actor: User, service: Service, request: ChangeRequest, rework: Rework
) -> list[tuple[Item, Destination]]:
    revision = revision_named(service, request.revision)
    if revision.replaced_by_id and not request.force:
        message = f"Revision {revision.number} of {service} {fate_of(revision)}. To promote it all the same, force it."
        raise Conflict(message, code="replaced", problems=[Problem(message, "force")])
    document = read_documents(revision.rendering.document)[0]
    namespaces = Destinations(actor, request).onward_from(service.namespace)
    for namespace in namespaces:
        _require_onward(service.namespace, namespace)
    wanted = [each for each in (Destination(document, namespace) for namespace in namespaces) if rework.includes(each)]
    present, presets = services_with_history(wanted), Presets(actor, None)
    return [_promotion(service, revision, each, present.get(each.key), presets) for each in wanted]


def _require_onward(source: Namespace, target: Namespace) -> None:
    if target == source:
        raise InvalidInput.at("clusters", f"The service is in {source} itself. Name the places that it should go to.")
    if target.team_id != source.team_id:
        raise InvalidInput.at("namespace", f"{target} is team {target.team}'s. A promotion stays within its team.")
    if target.environment in source.environment.earlier:
        message = f"{target} is in {target.environment}, which comes before {source.environment}. Promote forwards."
        raise InvalidInput.at("clusters", message)


def _promotion(
    source: Service, revision: Revision, destination: Destination, service: Service | None, presets: Presets
) -> tuple[Item, Destination]:
    tested, namespace = revision.rendering, destination.namespace
    base = service.target if service else None
    preset = preset_for(destination, base, presets, upgrade=False)
    if preset and tested.preset_version and preset.preset_id == tested.preset_version.preset_id:
        preset = tested.preset_version
    promoted = promoted_document(
        tested.document,
        base.document if base else None,
        source=source.namespace.place,
        target=namespace.place,
        preset=preset.spec if preset else {},
        roles=tuple(workload.role for workload in tested.workloads),
    )
    destination = Destination(read_documents(promoted.text)[0], namespace)
    rendering, warnings = render_for(namespace, destination.document, preset, tested.defaults_version, base)
    item = Item(namespace=namespace, name=source.name, rendering=rendering, promoted_from=revision)
    item.warnings = [asdict(each) for each in warnings]
    if item_with(item, service).action != Action.NONE:
        _explain(item, source, revision, promoted)
    return item, destination


def _explain(item: Item, source: Service, revision: Revision, promoted: Promoted) -> None:
    origin = f"Promotes revision {revision.number} from {source.namespace}"
    kept = [f"Keeps its own {', '.join(promoted.kept)}"] if promoted.kept else []
    item.summary = [origin, *item.summary, *kept]
    warnings = [f"It failed its verification in {source.namespace}."] if verdict_of(revision) == Verdict.FAILED else []
    if promoted.dropped:
        fields = ", ".join(promoted.dropped)
        warnings.append(f"Its own override of {fields} ends. To keep that, put it in the promoted document.")
    if item.rendering and is_stopped(sizes_of(item.rendering.effective_spec)):
        warnings.append("It is stopped, so no pod runs this until you start it.")
    base = item.base_revision.rendering if item.base_revision else None
    if base and item.rendering and (local := local_differences(base.effective_spec, item.rendering.effective_spec)):
        fields = ", ".join(local)
        warnings.append(f"This also changes its {fields}. To keep a place's own, put that in an override.")
    if base and len(base.workloads) > len(revision.rendering.workloads):
        warnings.append("Prefill and decode become one deployment, which takes over neither's scale or scheduling.")
    item.warnings += [asdict(Problem(message)) for message in warnings]
