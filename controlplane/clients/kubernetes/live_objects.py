"""Reading the objects of many services with few calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.domain.health import pods_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.ownership import passes_metadata_on
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import SERVICE_LABEL, Workload

_FEW = 5


class LiveObjects:
    """The objects of some services in one namespace, read with one list for each kind that is asked for."""

    def __init__(
        self, client: KubeClient, namespace: str, services: Iterable[str], versions: Mapping[str, str] | None = None
    ) -> None:
        """`versions` gives, by kind, a state that is new enough: the last that a watch has reported."""
        self.client, self.namespace, self._versions = client, namespace, versions or {}
        self._services = set(services)
        self._selector = f"{SERVICE_LABEL} in ({','.join(sorted(self._services))})"
        self._selected: dict[tuple[str, str], list[JsonObject]] = {}
        self._listed: dict[str, dict[str, JsonObject]] = defaultdict(dict)

    def listed(self, kind: str) -> dict[str, JsonObject]:
        if kind not in self._listed:
            try:
                found = self._find(kind, "" if passes_metadata_on(kind) else self._selector)
            except ClusterError as error:
                if not error.kind_is_unknown:
                    raise
                found = []
            self._listed[kind] = {each["metadata"]["name"]: each for each in found}
        return self._listed[kind]

    def _find(self, kind: str, labels: str) -> list[JsonObject]:
        if version := self._versions.get(kind):
            # A server that has not got so far, as after etcd was restored, refuses.
            with suppress(ClusterError):
                return self.client.find(kind, self.namespace, labels=labels, not_older_than=version)
        return self.client.find(kind, self.namespace, labels=labels)

    def expected(self, key: Key) -> JsonObject | None:
        """An object that should be there. A list costs the server the whole namespace, so a few are read singly."""
        kind, name = key
        if len(self._services) <= _FEW and kind not in self._listed:
            return self.client.get(kind, self.namespace, name)
        return self.listed(kind).get(name)

    def caused_by(self, kind: str, workload: Workload) -> list[JsonObject]:
        """The workload's pods or ReplicaSets. Those of an imported one lack the label, and take a list of their own."""
        if workload.selector.get(SERVICE_LABEL) in self._services:
            return pods_of(workload.selector, self.listed(kind).values())
        labels = ",".join(f"{key}={value}" for key, value in sorted(workload.selector.items()))
        if (kind, labels) not in self._selected:
            self._selected[kind, labels] = self.client.find(kind, self.namespace, labels=labels)
        return self._selected[kind, labels]

    def is_mounted(self, config_map: str, workloads: Sequence[Workload] = ()) -> bool:
        """An old ReplicaSet that still wants pods counts too: it would make new ones that need the file."""

        def all_of(kind: str) -> list[JsonObject]:
            unlabelled = (each for workload in workloads for each in self.caused_by(kind, workload))
            return [*self.listed(kind).values(), *unlabelled]

        specs = [pod["spec"] for pod in all_of("Pod") if pod["status"].get("phase") != "Failed"]
        specs += [each["spec"]["template"]["spec"] for each in all_of("ReplicaSet") if each["spec"]["replicas"]]
        volumes = (volume for spec in specs for volume in spec.get("volumes", []))
        return any(value_at(volume, ("configMap", "name")) == config_map for volume in volumes)

    def get(self, key: Key) -> JsonObject | None:
        """Also finds an object that has lost its label."""
        kind, name = key
        return self.listed(kind).get(name) or self.client.get(kind, self.namespace, name)
