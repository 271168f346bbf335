"""One try at bringing one service's objects to its target. It speaks to the cluster, and writes no row."""

from dataclasses import dataclass, field

from apps.configs.models import Rendering, Service
from apps.configs.renderings import goal_for, objects_by_key
from apps.delivery.models import Delivery, InventoryEntry
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.converge import LiveObjects, check_creatable, converge
from controlplane.domain.drift import fingerprint
from controlplane.domain.errors import Conflict
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, Key, key_of, title_of
from controlplane.domain.ownership import GENERATION_ANNOTATION, Owner, generation_of, unmarking_patch
from controlplane.domain.paths import value_at

_DELETE_ATTEMPTS = 5


@dataclass
class Attempt:
    delivery: Delivery
    owner: Owner
    inventory: dict[Key, InventoryEntry] = field(default_factory=dict)

    landed: bool = False
    written: list[str] = field(default_factory=list)
    removed: list[InventoryEntry] = field(default_factory=list)
    leftovers: bool = False
    error: str = ""
    error_is_permanent: bool = False
    postponed_because: str = ""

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
            unwanted = [key for key in self.inventory if key not in wanted]
            # An autoscaler that is on its way out would otherwise undo the replica count that replaces it.
            self._prune(objects, [key for key in unwanted if key[0] in AUTOSCALER_KINDS])
            if target and (self.is_new_generation or self.delivery.revert_requested):
                for body in wanted.values():
                    self._apply(objects, target, body)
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

    def _apply(self, objects: LiveObjects, target: Rendering, body: JsonObject) -> None:
        service, key = self.service, key_of(body)
        self._subject = title_of(body)
        entry = self.inventory.get(key)
        if entry is None:
            raise Conflict(f"{self._subject} belongs to another service. Rename one of the two.")
        applied = service.applied_revision
        previous = objects_by_key(applied.rendering if applied else None).get(key)
        live = objects.listed(key[0]).get(key[1])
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
        entry.uid, entry.fingerprint = result["metadata"]["uid"], fingerprint(result, goal.ignored)
        self.written.append(self._subject)

    def _prune(self, objects: LiveObjects, keys: list[Key]) -> None:
        for key in keys:
            self._subject = "/".join(key)
            if key[0] == "ConfigMap" and self.service.target and _is_mounted(objects, key[1]):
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
            raise Conflict(
                f"{title_of(live)} is at generation {generation_of(live)}, newer than this database's "
                f"{self.service.generation}, as after restoring a backup. To write over it all the same, "
                f"remove its annotation {GENERATION_ANNOTATION} and retry."
            )


def _is_mounted(objects: LiveObjects, config_map: str) -> bool:
    """An old ReplicaSet that still wants pods counts too: it would make new ones that need the file."""
    specs = [pod["spec"] for pod in objects.listed("Pod").values() if pod["status"].get("phase") != "Failed"]
    specs += [
        each["spec"]["template"]["spec"] for each in objects.listed("ReplicaSet").values() if each["spec"]["replicas"]
    ]
    volumes = (volume for spec in specs for volume in spec.get("volumes", []))
    return any(value_at(volume, ("configMap", "name")) == config_map for volume in volumes)
