"""The workloads in a user's namespaces that Modelward does not manage, straight from the cluster. It only reads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apps.accounts.models import User
from apps.clusters.connections import client_for, installation_id
from apps.clusters.models import Cluster, Namespace
from apps.clusters.queries import visible_namespaces
from apps.delivery.models import InventoryEntry
from controlplane.clients.deadline import ask_all
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable, KubeClient
from controlplane.domain.errors import NotFound, Unavailable
from controlplane.domain.importing.discovery import (
    SURROUNDING_KINDS,
    Discovered,
    Inventory,
    survey,
    unmanaged,
)
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS
from controlplane.domain.spec.imported import WORKLOAD_KINDS

_SECONDS = 15


@dataclass(frozen=True)
class Gap:
    """A kind of object that could not be read in a namespace."""

    namespace: str
    kind: str
    detail: str


@dataclass(frozen=True)
class Discovery:
    results: list[Discovered]
    problems: list[Gap]


def discover(user: User, cluster: Cluster, *, namespace: str = "", everything: bool = False) -> Discovery:
    """`everything` includes the Deployments that do not look like model servers."""
    namespaces = visible_namespaces(user).filter(cluster=cluster)
    if namespace and not (namespaces := namespaces.filter(name=namespace)):
        raise NotFound
    found = _read(cluster, list(namespaces))
    return Discovery([each for each in found.results if everything or each.is_model_server], found.problems)


def find_discovered(namespace: Namespace, kind: str, name: str) -> Discovered:
    """The caller has shown that the user may see the namespace."""
    found = _read(namespace.cluster, [namespace])
    # An import that had missed an autoscaler would fight it, and one that had missed a pod could take its files.
    if gap := next((each for each in found.problems if each.kind in (kind, *SURROUNDING_KINDS)), None):
        raise Unavailable(f"Modelward cannot read {KINDS[gap.kind].plural} in {namespace}: {gap.detail}")
    for each in found.results:
        if (kind, name) in each.workloads:
            return each
    raise NotFound(f"{namespace} has no such workload, or Modelward manages it already.")


def _read(cluster: Cluster, namespaces: Sequence[Namespace]) -> Discovery:
    if not cluster.reachable:
        raise ClusterUnreachable(f"The cluster {cluster} does not answer.")
    reading = _Reading(client_for(cluster))
    inventories = {each.name: _inventory(each) for each in namespaces}
    reading.add(inventories, _served(reading.client, WORKLOAD_KINDS))
    # Most namespaces have nothing to find, and are spared the larger lists.
    names = [name for name, inventory in inventories.items() if unmanaged(reading.objects[name], inventory)]
    reading.add(names, _served(reading.client, SURROUNDING_KINDS) if names else ())
    results = [each for name in names for each in survey(reading.objects[name], inventories[name])]
    return Discovery(results, reading.gaps)


class _Reading:
    def __init__(self, client: KubeClient) -> None:
        self.client = client
        self.objects: dict[str, list[JsonObject]] = defaultdict(list)
        self.gaps: list[Gap] = []

    def add(self, namespaces: Iterable[str], kinds: Sequence[str]) -> None:
        questions = [(namespace, kind) for namespace in namespaces for kind in kinds]
        answers = ask_all(lambda question: self._list(*question), questions, seconds=_SECONDS)
        for namespace, kind in questions:
            answer = answers.get((namespace, kind), f"the cluster did not answer within {_SECONDS} seconds")
            if isinstance(answer, str):
                self.gaps.append(Gap(namespace, kind, answer))
            else:
                self.objects[namespace] += answer

    def _list(self, namespace: str, kind: str) -> list[JsonObject] | str:
        """The objects, or why there are none to be had."""
        try:
            return self.client.find(kind, namespace)
        except ClusterUnreachable:
            raise
        except ClusterError as error:
            return error.detail


def _inventory(namespace: Namespace) -> Inventory:
    rows = InventoryEntry.objects.filter(namespace=namespace).values_list("kind", "name", "service__name", "uid")
    return Inventory(installation_id(), {(kind, name): (service, uid) for kind, name, service, uid in rows})


def _served(client: KubeClient, names: Sequence[str]) -> list[str]:
    """Asked first, since listing a kind that is not installed can be refused for lack of rights too."""
    kinds = [KINDS[name] for name in names]
    return [kind.name for kind in kinds if not kind.installed_by or client.serves(kind.api_version, kind.plural)]
