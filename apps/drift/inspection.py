"""Reading one service's drift and health from its cluster. It changes nothing there, and writes no row."""

from dataclasses import asdict, dataclass, field

from apps.configs.models import Rendering, Service
from apps.configs.renderings import goal_for
from apps.delivery.models import InventoryEntry
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.converge import find_drift
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.clients.kubernetes.observing import Observer
from controlplane.domain.drift import Drift, Goal, absence, drift_state, fingerprint
from controlplane.domain.health import Assessment
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.ownership import Owner, generation_of
from controlplane.domain.targets import TARGETS


@dataclass
class Finding:
    service: Service
    # None where it was not looked for: while a change is on its way, objects differ on purpose.
    drift: list[Drift] | None = None
    health: Assessment | None = None
    template_hashes: set[str] = field(default_factory=set)
    # Entries with a new fingerprint or last drift.
    verified: list[InventoryEntry] = field(default_factory=list)
    # An object is gone or has lost its label, so no watch would tell of its next change.
    is_unwatched: bool = False
    # Why the objects could not be read, or that they changed while they were.
    problem: str = ""
    is_outdated: bool = False


def is_settled(service: Service) -> bool:
    return service.generation == service.applied_generation and not service.delivery.revert_requested


class Inspector:
    """Looks at services of one namespace."""

    def __init__(self, objects: LiveObjects, installation: str) -> None:
        self._objects, self._installation = objects, installation
        self._observer = Observer(objects)

    def inspect(self, service: Service) -> Finding:
        """Raises only ClusterUnreachable."""
        finding = Finding(service)
        if service.applied_revision is None:
            return finding
        rendering = service.applied_revision.rendering
        try:
            live = {key: self._objects.get(key) for key in map(key_of, rendering.objects_to_apply)}
            finding.is_unwatched = any(name not in self._objects.listed(kind) for kind, name in live)
            if is_settled(service):
                finding.drift = self._drift(finding, rendering, live)
            finding.health = self._health(finding, rendering, live)
        except ClusterUnreachable:
            raise
        except ClusterError as error:
            if error.http_status in (404, 409):
                return Finding(service, is_outdated=True)
            return Finding(service, problem=f"Modelward cannot read this service: {error.detail}")
        return finding

    def _drift(self, finding: Finding, rendering: Rendering, live: dict[Key, JsonObject | None]) -> list[Drift]:
        service = finding.service
        owner = Owner(self._installation, service.name)
        inventory = {(entry.kind, entry.name): entry for entry in service.inventory.all()}
        drift = []
        for body in rendering.objects_to_apply:
            found, entry = live[key_of(body)], inventory[key_of(body)]
            if found is None:
                drift.append(absence(body))
            elif rival := owner.rival_for(found, entry.uid):
                drift.append(absence(body, f"replaced by an object of {rival}"))
            else:
                # An object that later generations left unchanged keeps its older stamp.
                stamp = min(generation_of(found) or service.generation, service.generation)
                goal = goal_for(body, rendering, owner, stamp, previous=body)
                if fingerprint(found, goal.ignored) != entry.fingerprint:
                    drift += self._differences(finding, entry, goal, found)
        return drift

    def _differences(self, finding: Finding, entry: InventoryEntry, goal: Goal, live: JsonObject) -> list[Drift]:
        """One dry run for each state: a controller's write to the status, which follows most edits, needs no other."""
        if entry.last_drift and entry.last_drift["state"] == drift_state(goal, live):
            return [Drift(**each) for each in entry.last_drift["differences"]]
        differences = find_drift(self._objects.client, goal, live)
        if differences:
            entry.last_drift = {"state": drift_state(goal, live), "differences": list(map(asdict, differences))}
        else:
            entry.uid, entry.fingerprint = live["metadata"]["uid"], fingerprint(live, goal.ignored)
            entry.last_drift = None
        finding.verified.append(entry)
        return differences

    def _health(self, finding: Finding, rendering: Rendering, live: dict[Key, JsonObject | None]) -> Assessment:
        sight, target = self._observer.sight(rendering.workloads, live), TARGETS[rendering.effective_spec["target"]]
        finding.template_hashes = target.template_hashes(sight)
        return target.assess(sight)
