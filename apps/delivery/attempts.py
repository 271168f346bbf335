"""One try at bringing one service's objects to its target. It speaks to the cluster, and writes no row."""

from dataclasses import dataclass, field
from functools import partial

from apps.configs.models import Rendering, Service
from apps.configs.renderings import goal_for, objects_by_key
from apps.delivery.models import Delivery, InventoryEntry
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable, handover
from controlplane.clients.kubernetes.converge import LiveObjects, become_sole_manager, check_creatable, converge
from controlplane.domain.custom_resource.children import passed_on
from controlplane.domain.drift import Goal, fingerprint
from controlplane.domain.errors import Conflict
from controlplane.domain.importing.takeover import obstacle_to, planned_state
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, Key, key_of, title_of
from controlplane.domain.ownership import Owner, generation_of, unmarking_patch
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets.moves import leaves_kserve, leaving_maker

_DELETE_ATTEMPTS = 5


@dataclass
class Attempt:
    delivery: Delivery
    owner: Owner
    inventory: dict[Key, InventoryEntry] = field(default_factory=dict)
    # The objects whose import was approved, each with the state in which it was planned.
    takes_over: dict[str, str] = field(default_factory=dict)

    landed: bool = False
    written: list[str] = field(default_factory=list)
    removed: list[InventoryEntry] = field(default_factory=list)
    leftovers: bool = False
    error: str = ""
    error_is_permanent: bool = False
    postponed_because: str = ""
    found_newer: bool = False

    _subject: str = ""

    @property
    def service(self) -> Service:
        return self.delivery.service

    @property
    def is_new_generation(self) -> bool:
        return self.service.generation != self.service.applied_generation

    def fail(self, message: str, *, permanently: bool) -> None:
        self.error, self.error_is_permanent = message, permanently

    def run(self, objects: LiveObjects) -> None:
        """Raises only ClusterUnreachable. With no new generation and no revert asked for, it only prunes."""
        try:
            target = self.service.target
            wanted = objects_by_key(target)
            children = passed_on(wanted.values())
            unwanted = [key for key in self.inventory if key not in wanted and key not in children]
            # An autoscaler that is on its way out would otherwise undo the replica count that replaces it.
            self._prune(objects, [key for key in unwanted if key[0] in AUTOSCALER_KINDS])
            if target and (self.is_new_generation or self.delivery.revert_requested):
                self._import(objects, target)
                self._make_way(objects, list(wanted), unwanted)
                for body in wanted.values():
                    if title_of(body) not in self.takes_over:
                        self._apply(objects, target, body)
            self._hand_over(objects, [key for key in self.inventory if key in children])
            self.landed = target is not None
            self._prune(objects, [key for key in unwanted if key[0] not in AUTOSCALER_KINDS])
            self.landed = True
        except ClusterUnreachable:
            raise
        except ClusterError as error:
            # Once the revision has landed only pruning is left, which must go on trying: a stray Ingress still serves.
            subject = f"{self._subject} could not be removed" if self.landed else self._subject
            self.fail(f"{subject}: {error.detail}", permanently=error.is_permanent and not self.landed)
        except Conflict as conflict:
            self.fail(conflict.detail, permanently=True)

    def _import(self, objects: LiveObjects, target: Rendering) -> None:
        """Looks at all before it writes any, so that an import which is refused leaves none half taken."""
        bodies = [body for body in target.objects_to_apply if title_of(body) in self.takes_over]
        # As if applied before, so that what is left to an autoscaler keeps its live value.
        goals = [goal_for(body, target, self.owner, self.service.generation, previous=body) for body in bodies]
        found = [self._require_as_planned(goal, objects.get(key_of(goal.body))) for goal in goals]
        for goal, live in zip(goals, found, strict=True):
            may_write = partial(self._require_as_planned, goal)
            result = converge(objects.client, goal, live, may_write=may_write, is_clean=lambda live: False)
            become_sole_manager(objects.client, result)
            self._note_write(goal, result)

    def _require_as_planned(self, goal: Goal, live: JsonObject | None) -> JsonObject:
        self._subject = title_of(goal.body)
        self._entry_of(key_of(goal.body))
        if live and not self.owner.rival_for(live):
            self._require_own(live)  # An earlier attempt got this far.
        elif live and (obstacle := obstacle_to(live, self.owner)):
            raise Conflict(obstacle)
        elif live is None or planned_state(goal, live) != self.takes_over[self._subject]:
            raise Conflict(
                f"{self._subject} was edited, replaced or deleted after this import was planned, so Modelward leaves "
                "it alone. Import it again."
            )
        return live

    def _entry_of(self, key: Key) -> InventoryEntry:
        if key not in self.inventory:
            raise Conflict(f"{'/'.join(key)} belongs to another service. Rename one of the two.")
        return self.inventory[key]

    def _note_write(self, goal: Goal, result: JsonObject) -> None:
        entry = self.inventory[key_of(result)]
        entry.uid, entry.fingerprint = result["metadata"]["uid"], fingerprint(result, goal.ignored)
        self.written.append(title_of(result))

    def _make_way(self, objects: LiveObjects, wanted: list[Key], unwanted: list[Key]) -> None:
        """Deletes what KServe made under a name that is now needed, and first its maker, or it would come back."""
        for kind, name in wanted if leaves_kserve(unwanted) else ():
            live = objects.client.get(kind, objects.namespace, name)
            if live and (maker := leaving_maker(live, unwanted)):
                self._subject = title_of(live)
                self._remove(objects, maker)
                if live := objects.client.get(kind, objects.namespace, name):
                    objects.client.delete(live)
                objects.listed(kind).pop(name, None)

    def _apply(self, objects: LiveObjects, target: Rendering, body: JsonObject) -> None:
        service, key = self.service, key_of(body)
        self._subject = title_of(body)
        entry = self._entry_of(key)
        applied = service.applied_revision
        previous = objects_by_key(applied.rendering if applied else None).get(key)
        live = objects.listed(key[0]).get(key[1])
        if (SERVICE_KIND, service.name) in self.inventory and key[0] != SERVICE_KIND:
            live = self._take_back(objects, key)
        goal = goal_for(body, target, self.owner, service.generation, previous)

        def is_clean(found: JsonObject) -> bool:
            return fingerprint(found, goal.ignored) == entry.fingerprint

        # After a generation that never landed, a worker may still be about to write it. Only a stamp stops that one.
        no_gap = service.generation - service.applied_generation <= 1
        if live and no_gap and body == previous and is_clean(live):
            return
        try:
            result = converge(objects.client, goal, live, may_write=self._require_own, is_clean=is_clean)
        except ClusterError as error:
            if not error.is_immutable_field:
                raise
            approved = service.target_revision.recreates if service.target_revision and self.is_new_generation else []
            if self._subject not in approved:
                raise Conflict(
                    f"{self._subject} would have to be recreated, which nobody has approved: {error.detail}. "
                    "Delete it in the cluster and revert, or plan the change again while the cluster answers."
                ) from None
            check_creatable(objects.client, goal)
            self._remove(objects, key)
            result = converge(objects.client, goal, None, may_write=self._require_own, is_clean=is_clean)
        self._note_write(goal, result)

    def _take_back(self, objects: LiveObjects, key: Key) -> JsonObject | None:
        """From the operator. A child has no stamp of Modelward's, so its resource's stops an overtaken worker."""
        resource = objects.client.get(SERVICE_KIND, objects.namespace, self.service.name)
        if resource and not self.owner.rival_for(resource, self.inventory[key_of(resource)].uid):
            self._require_own(resource)
        return handover.take(objects.client, key, objects.namespace, self.owner)

    def _hand_over(self, objects: LiveObjects, keys: list[Key]) -> None:
        """To the operator, whose resource has taken these objects' place."""
        if keys and (resource := objects.client.get(SERVICE_KIND, objects.namespace, self.service.name)):
            for key in keys:
                self._subject = "/".join(key)
                handover.give(objects.client, key, resource, self.owner, self.inventory[key].uid)
                self.removed.append(self.inventory[key])

    def _prune(self, objects: LiveObjects, keys: list[Key]) -> None:
        target = self.service.target
        for key in keys:
            self._subject = "/".join(key)
            if key[0] == "ConfigMap" and target and objects.is_mounted(key[1], target.workloads):
                self.leftovers = True
            else:
                self._remove(objects, key)
                self.removed.append(self.inventory[key])

    def _remove(self, objects: LiveObjects, key: Key) -> None:
        for attempts_left in reversed(range(_DELETE_ATTEMPTS)):
            live = objects.client.get(key[0], objects.namespace, key[1])
            if live is None or self.owner.rival_for(live, self.inventory[key].uid):
                return
            self._require_own(live)
            try:
                if self.service.removal == Service.Removal.KEEP_OBJECTS:
                    objects.client.merge(live, unmarking_patch(live))
                else:
                    objects.client.delete(live)
            except ClusterError as error:
                if error.http_status != 409 or not attempts_left:
                    raise
            else:
                return

    def _require_own(self, live: JsonObject) -> None:
        if rival := self.owner.rival_for(live, self.inventory[key_of(live)].uid):
            raise Conflict(f"{title_of(live)} belongs to {rival}, so Modelward leaves it alone. Remove it, then retry.")
        if generation_of(live) > self.service.generation:
            self.found_newer = True
            raise Conflict(
                f"{title_of(live)} is at generation {generation_of(live)}, newer than this database's "
                f"{self.service.generation}, as after restoring a backup. A site admin decides on the Restore page."
            )
