"""The objects that one service holds, and the checks that keep a worker from touching any others."""

from dataclasses import dataclass, field

from apps.configs.models import Service
from apps.delivery.models import Delivery, InventoryEntry
from controlplane.clients.kubernetes import ClusterError
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.drift import Goal, fingerprint
from controlplane.domain.errors import Conflict
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of, title_of
from controlplane.domain.ownership import Owner, generation_of, unmarking_patch

_DELETE_ATTEMPTS = 5


@dataclass
class Custody:
    delivery: Delivery
    owner: Owner
    inventory: dict[Key, InventoryEntry] = field(default_factory=dict)

    written: list[str] = field(default_factory=list)
    removed: list[InventoryEntry] = field(default_factory=list)
    found_newer: bool = False
    subject: str = ""  # the object in hand, for an error to name

    @property
    def service(self) -> Service:
        return self.delivery.service

    def entry_of(self, key: Key) -> InventoryEntry:
        if key not in self.inventory:
            raise Conflict(f"{'/'.join(key)} belongs to another service. Rename one of the two.")
        return self.inventory[key]

    def require_own(self, live: JsonObject) -> None:
        if rival := self.owner.rival_for(live, self.inventory[key_of(live)].uid):
            raise Conflict(f"{title_of(live)} belongs to {rival}, so Modelward leaves it alone. Remove it, then retry.")
        if generation_of(live) > self.service.generation:
            self.found_newer = True
            raise Conflict(
                f"{title_of(live)} is at generation {generation_of(live)}, newer than this database's "
                f"{self.service.generation}, as after restoring a backup. A site admin decides on the Restore page."
            )

    def note_write(self, goal: Goal, result: JsonObject) -> None:
        entry = self.inventory[key_of(result)]
        entry.uid, entry.fingerprint = result["metadata"]["uid"], fingerprint(result, goal.ignored)
        self.written.append(title_of(result))

    def remove(self, objects: LiveObjects, key: Key, *, keep_object: bool = False) -> None:
        for attempts_left in reversed(range(_DELETE_ATTEMPTS)):
            live = objects.client.get(key[0], objects.namespace, key[1])
            if live is None or self.owner.rival_for(live, self.inventory[key].uid):
                return
            self.require_own(live)
            try:
                if keep_object:
                    objects.client.merge(live, unmarking_patch(live))
                else:
                    objects.client.delete(live)
            except ClusterError as error:
                if error.http_status != 409 or not attempts_left:
                    raise
            else:
                return
