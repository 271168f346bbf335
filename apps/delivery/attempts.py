"""One try at bringing one service's objects to its target. It speaks to the cluster, and writes no row."""

from dataclasses import dataclass, field

from apps.configs.models import Rendering, Service
from apps.configs.renderings import goal_for, objects_by_key
from apps.delivery import handovers
from apps.delivery.custody import Custody
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.converge import check_creatable, converge
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.custom_resource.children import passed_on
from controlplane.domain.drift import fingerprint
from controlplane.domain.errors import Conflict
from controlplane.domain.importing.takeover import lacks_write_rights
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, Key, key_of, title_of
from controlplane.domain.ownership import is_never_deleted
from controlplane.domain.spec.document import SERVICE_KIND

_WAITS_FOR_RIGHTS = (
    "Modelward may only read here, so the import waits and the model runs as before. "
    "A site admin gives write rights on the cluster's Rights tab."
)


@dataclass
class Attempt(Custody):
    # The objects whose import was approved, each with the state in which it was planned.
    takes_over: dict[str, str] = field(default_factory=dict)

    landed: bool = False
    leftovers: bool = False
    error: str = ""
    error_is_permanent: bool = False
    postponed_because: str = ""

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
                handovers.import_objects(self, objects, target, self.takes_over)
                handovers.clear_kserves_names(self, objects, list(wanted), unwanted)
                for body in wanted.values():
                    if title_of(body) not in self.takes_over:
                        self._apply(objects, target, body)
            handovers.give_to_operator(self, objects, [key for key in self.inventory if key in children])
            self.landed = target is not None
            self._prune(objects, [key for key in unwanted if key[0] not in AUTOSCALER_KINDS])
            self.landed = True
        except ClusterUnreachable:
            raise
        except ClusterError as error:
            # Once the revision has landed only pruning is left, which must go on trying: a stray Ingress still serves.
            subject = f"{self.subject} could not be removed" if self.landed else self.subject
            # An import may be proposed during a trial with read-only rights, and waits for more.
            if self.takes_over and not self.landed and lacks_write_rights(error.detail):
                self.fail(f"{subject}: {_WAITS_FOR_RIGHTS}", permanently=False)
            else:
                is_final = error.is_permanent and not self.landed and not objects.client.is_starting()
                self.fail(f"{subject}: {error.detail}", permanently=is_final)
        except Conflict as conflict:
            self.fail(conflict.detail, permanently=True)

    def _apply(self, objects: LiveObjects, target: Rendering, body: JsonObject) -> None:
        service, key = self.service, key_of(body)
        self.subject = title_of(body)
        entry = self.entry_of(key)
        applied = service.applied_revision
        previous = objects_by_key(applied.rendering if applied else None).get(key)
        # One that should not be there yet is not looked for: creating it fails if it is.
        live = objects.expected(key) if previous or entry.uid else None
        if (SERVICE_KIND, service.name) in self.inventory and key[0] != SERVICE_KIND:
            live = handovers.take_from_operator(self, objects, key)
        goal = goal_for(body, target, self.owner, service.generation, previous)

        def is_clean(found: JsonObject) -> bool:
            return fingerprint(found, goal.ignored) == entry.fingerprint

        # After a generation that never landed, a worker may still be about to write it. Only a stamp stops that one.
        no_gap = service.generation - service.applied_generation <= 1
        if live and no_gap and body == previous and is_clean(live):
            return
        try:
            result = converge(objects.client, goal, live, may_write=self.require_own, is_clean=is_clean)
        except ClusterError as error:
            if not error.is_immutable_field:
                raise
            approved = service.target_revision.recreates if service.target_revision and self.is_new_generation else []
            if self.subject not in approved:
                raise Conflict(
                    f"{self.subject} would have to be recreated, which nobody has approved: {error.detail}. "
                    "Delete it in the cluster and revert, or plan the change again while the cluster answers."
                ) from None
            check_creatable(objects.client, goal)
            self.remove(objects, key)
            result = converge(objects.client, goal, None, may_write=self.require_own, is_clean=is_clean)
        self.note_write(goal, result)

    def _prune(self, objects: LiveObjects, keys: list[Key]) -> None:
        target = self.service.target
        for key in keys:
            self.subject = "/".join(key)
            if target and is_never_deleted(key):
                continue  # It stays the service's, since a rollback may want it again.
            if key[0] == "ConfigMap" and target and objects.is_mounted(key[1], target.workloads):
                self.leftovers = True
            else:
                keep = self.service.removal == Service.Removal.KEEP_OBJECTS or is_never_deleted(key)
                self.remove(objects, key, keep_object=keep)
                self.removed.append(self.inventory[key])
