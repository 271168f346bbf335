"""Named sets: the services that one folder of documents stands for, and the deletion of those that have left it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db.models import F, Q, QuerySet

from apps.accounts.models import User
from apps.audit.actions import record
from apps.changes.models import UNRELEASED, Action, Change, Item, State
from apps.changes.planning.destinations import Destination
from apps.changes.planning.items import item_to_delete
from apps.changes.progress import listing, supersede
from apps.changes.requests import ChangeRequest
from apps.configs.models import Service
from controlplane.domain.errors import InvalidInput, Problem


def deletions_for(
    request: ChangeRequest, named: Sequence[Destination], earlier: Change | None
) -> dict[tuple[int, str], Item]:
    """The items that prune the request's set. `named` is where its own documents go."""
    if not request.set_name:
        if request.prune:
            raise InvalidInput.at("prune", "Name the set to prune, in `set`.")
        return {}
    teams = {destination.namespace.team for destination in named}
    if len(teams) > 1:
        names = " and ".join(sorted(map(str, teams)))
        raise InvalidInput.at("set", f"A set is one team's, and these documents go to {names}. Send each team's apart.")
    if not teams and not earlier:
        raise InvalidInput.at("set", "A set holds services, and these documents name none.")
    if not request.prune:
        return {}
    members = Service.objects.filter(
        set_name=request.set_name, deleted_at=None, namespace__cluster__name__in=request.clusters
    ).select_related(
        "namespace__cluster", "namespace__team", "namespace__environment", "target_revision__rendering", "status"
    )
    candidates = list(_left_undone(members, earlier) if earlier else members.filter(namespace__team__in=teams))
    kept = {destination.key for destination in named}
    leaving = [service for service in candidates if (service.namespace_id, service.name) not in kept]
    if not earlier:
        _refuse_wiping(request, candidates, leaving)
    return {(service.namespace_id, service.name): _deletion(service) for service in leaving}


def mark_members(request: ChangeRequest, planned: Iterable[tuple[Item, Destination]]) -> None:
    """A service joins the set when its item is released. One that a preset edit only passes by does not."""
    for item, destination in planned:
        if request.set_name and not destination.is_stored:
            item.set_name = request.set_name
            if item.service and item.service.set_name not in ("", request.set_name):
                message = f"It moves from the set {item.service.set_name} to the set {request.set_name}."
                item.warnings.append(asdict(Problem(message)))


def enrol_unchanged(actor: User, items: Iterable[Item]) -> None:
    """An item that changes nothing is never released, so its service joins now. Call it under the workflow lock.

    Any named service, changed or not, loses the pruning that waits for it, which could otherwise be approved first.
    """
    named = [item for item in items if item.set_name and item.rendering and item.service_id]
    if not named:
        return
    set_name, services = named[0].set_name, [item.service_id for item in named]
    unchanged = [item.service_id for item in named if item.action == Action.NONE]
    joining = Service.objects.filter(pk__in=unchanged).exclude(set_name=set_name)
    for service in joining.select_related("namespace__cluster", "namespace__team"):
        record(actor, "service.joined_set", service, team=service.namespace.team, set=set_name)
    joining.update(set_name=set_name)
    prunings = Item.objects.filter(service__in=services, action=Action.DELETE, state__in=UNRELEASED)
    supersede(prunings.exclude(set_name=""), f"The service is in the documents of the set {set_name} now.")


def _left_undone(members: QuerySet[Service], earlier: Change) -> QuerySet[Service]:
    """Old documents say nothing of what has joined since, so amending and planning again add no deletion."""
    undone = Q(generation=None) | Q(state=State.FAILED, generation=F("service__generation"))
    return members.filter(pk__in=earlier.items.filter(undone, action=Action.DELETE).values("service"))


def _refuse_wiping(request: ChangeRequest, members: Sequence[Service], leaving: Sequence[Service]) -> None:
    """The wrong folder, or a part of the right one, looks just like a wish to delete the rest."""
    sizes = Counter(service.namespace.cluster.name for service in members if not service.is_being_deleted)
    for cluster, size in sizes.items():
        lost = [str(each) for each in leaving if each.namespace.cluster.name == cluster and not each.is_being_deleted]
        limit = size // 2 if request.max_deletions is None else request.max_deletions
        if len(lost) > limit:
            names = listing(sorted(lost)).replace("\n", ", ")
            message = (
                f"This would delete {len(lost)} of the {size} services of the set {request.set_name} in {cluster}, "
                f"and the limit is {limit}: {names}. If these are the right documents, allow {len(lost)} deletions."
            )
            raise InvalidInput.of([Problem(message, "max_deletions")], code="too_many_deletions")


def _deletion(service: Service) -> Item:
    # One that Modelward is already letting go of keeps its objects.
    item = item_to_delete(service, keep_objects=service.removal == Service.Removal.KEEP_OBJECTS)
    item.set_name = service.set_name
    if item.action == Action.DELETE:
        item.summary.insert(0, f"It is no longer in the documents of the set {service.set_name}")
    return item
