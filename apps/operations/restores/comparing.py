"""Setting a held service's target against its cluster. It changes nothing there, and writes no row."""

from dataclasses import dataclass, field

from apps.configs.models import Service
from apps.configs.renderings import goal_for, objects_by_key
from apps.operations.models import Hold
from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.clients.kubernetes.converge import find_drift
from controlplane.domain.drift import Drift, absence
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS, Key, key_of
from controlplane.domain.ownership import INSTALLATION_LABEL, Owner, generation_of
from controlplane.domain.rendering import SERVICE_LABEL

_UNMARKED = "present, without Modelward's marks"

OwnObjects = dict[Key, JsonObject]


@dataclass
class Comparison:
    # None: the cluster is as the database wants it.
    finding: Hold.Finding | None = None
    differences: list[Drift] = field(default_factory=list)
    # The highest generation on the service's objects.
    stamp: int = 0


def marked_objects(client: KubeClient, namespace: str, installation: str) -> dict[str, OwnObjects]:
    """By service: all that carries this installation's marks, of any kind, whether the database knows it or not."""
    found: dict[str, OwnObjects] = {}
    for kind in (kind for kind in KINDS.values() if kind.managed):
        try:
            objects = client.find(kind.name, namespace, labels=f"{INSTALLATION_LABEL}={installation}")
        except ClusterError as error:
            # What Modelward may not list, it has not written.
            if not error.kind_is_unknown and error.http_status != 403:
                raise
            continue
        for live in objects:
            name = live["metadata"]["labels"].get(SERVICE_LABEL, "")
            if Owner(installation, name).rival_for(live) is None:
                found.setdefault(name, {})[key_of(live)] = live
    return found


def compare(client: KubeClient, service: Service, owner: Owner, own: OwnObjects) -> Comparison:
    result = Comparison(stamp=max(map(generation_of, own.values()), default=0))
    target, wanted = service.target, objects_by_key(service.target)
    is_settled = service.generation == service.applied_generation
    inventory = {(entry.kind, entry.name): entry.uid for entry in service.inventory.all()}
    # A settled service may still have leftovers that it has yet to prune.
    leftovers = inventory.keys() if is_settled else set()
    extra = sorted(own.keys() - wanted.keys() - leftovers)
    result.differences = [Drift(*key, path="", desired=None, live="present") for key in extra]
    others = {key: client.get(key[0], service.namespace.name, key[1]) for key in {*wanted, *inventory} - own.keys()}
    unmarked = {key: live for key, live in others.items() if live}
    if target is None:
        # A deletion would also remove an object that has lost its marks, which it knows by its uid.
        doomed = [key for key, live in unmarked.items() if not owner.rival_for(live, inventory[key])]
        if own:
            result.finding = Hold.Finding.PRESENT
        elif doomed and service.removal == Service.Removal.DELETE_OBJECTS:
            result.finding = Hold.Finding.UNMANAGED
            result.differences = [Drift(*key, path="", desired=None, live=_UNMARKED) for key in sorted(doomed)]
        return result
    for key, body in wanted.items():
        if key in own:
            goal = goal_for(body, target, owner, generation_of(own[key]), previous=body)
            result.differences += find_drift(client, goal, own[key])
        else:
            result.differences.append(absence(body, _UNMARKED if key in unmarked else None))
    if not own:
        result.finding = Hold.Finding.UNMANAGED if unmarked else Hold.Finding.ABSENT
    elif result.differences:
        result.finding = Hold.Finding.DIFFERENT
    return result
