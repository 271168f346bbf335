"""The steps of an attempt in which an object changes hands: an import, and a move from KServe or the operator."""

from collections.abc import Mapping

from apps.configs.models import Rendering
from apps.configs.renderings import goal_for
from apps.delivery.custody import Custody
from controlplane.clients.kubernetes import handover
from controlplane.clients.kubernetes.converge import become_sole_manager, converge
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.drift import Goal
from controlplane.domain.errors import Conflict
from controlplane.domain.importing.takeover import alteration, obstacle_to, planned_state
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of, title_of
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets.moves import leaves_kserve, leaving_maker


def import_objects(custody: Custody, objects: LiveObjects, target: Rendering, planned: Mapping[str, str]) -> None:
    """Tries all before it writes any, so that an import which is refused leaves none half taken."""
    bodies = [body for body in target.objects_to_apply if title_of(body) in planned]
    # As if applied before, so that what is left to an autoscaler keeps its live value.
    goals = [goal_for(body, target, custody.owner, custody.service.generation, previous=body) for body in bodies]

    def take(goal: Goal, *, dry_run: bool) -> tuple[JsonObject, JsonObject]:
        custody.subject = title_of(goal.body)
        seen: list[JsonObject] = []

        def may_write(live: JsonObject | None) -> None:
            seen.append(_require_as_planned(custody, goal, live, planned[custody.subject]))

        may_write(objects.get(key_of(goal.body)))
        # Starting from nothing tries an apply too, which is stricter than the replacement that follows.
        live = None if dry_run else seen[0]
        result = converge(objects.client, goal, live, may_write=may_write, is_clean=lambda _: False, dry_run=dry_run)
        return seen[-1], result

    # The plan may have had no dry run, and a webhook may have come since.
    for goal in goals:
        if refusal := alteration(*take(goal, dry_run=True)):
            raise Conflict(refusal)
    for goal in goals:
        _, result = take(goal, dry_run=False)
        become_sole_manager(objects.client, result)
        custody.note_write(goal, result)


def clear_kserves_names(custody: Custody, objects: LiveObjects, wanted: list[Key], unwanted: list[Key]) -> None:
    """Deletes what KServe made under a name that is now needed, and first its maker, or it would come back."""
    for kind, name in wanted if leaves_kserve(unwanted) else ():
        live = objects.client.get(kind, objects.namespace, name)
        if live and (maker := leaving_maker(live, unwanted)):
            custody.subject = title_of(live)
            custody.remove(objects, maker)
            if live := objects.client.get(kind, objects.namespace, name):
                objects.client.delete(live)
            objects.listed(kind).pop(name, None)


def take_from_operator(custody: Custody, objects: LiveObjects, key: Key) -> JsonObject | None:
    """A child has no stamp of Modelward's, so its resource's stops an overtaken worker."""
    resource = objects.client.get(SERVICE_KIND, objects.namespace, custody.service.name)
    if resource and not custody.owner.rival_for(resource, custody.inventory[key_of(resource)].uid):
        custody.require_own(resource)
    return handover.take(objects.client, key, objects.namespace, custody.owner)


def give_to_operator(custody: Custody, objects: LiveObjects, keys: list[Key]) -> None:
    """Its resource has taken these objects' place."""
    if keys and (resource := objects.client.get(SERVICE_KIND, objects.namespace, custody.service.name)):
        for key in keys:
            custody.subject = "/".join(key)
            handover.give(objects.client, key, resource, custody.owner, custody.inventory[key].uid)
            custody.removed.append(custody.inventory[key])


def _require_as_planned(custody: Custody, goal: Goal, live: JsonObject | None, state: str) -> JsonObject:
    custody.entry_of(key_of(goal.body))
    if live and not custody.owner.rival_for(live):
        custody.require_own(live)  # An earlier attempt got this far.
    elif live and (obstacle := obstacle_to(live, custody.owner)):
        raise Conflict(obstacle)
    elif live is None or planned_state(goal, live) != state:
        raise Conflict(
            f"{title_of(goal.body)} was edited, replaced or deleted after this import was planned, so Modelward leaves "
            "it alone. Import it again."
        )
    return live
