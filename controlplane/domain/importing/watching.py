"""Watching what lacks Modelward's label, without watching all that a cluster has."""

from collections import defaultdict
from collections.abc import Iterable

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.rendering import SERVICE_LABEL, Workload

# The labels that most likely tell one workload's pods from all others, best first.
_TELLING = ("app", "app.kubernetes.io/instance", "app.kubernetes.io/name")
# Keeps a selector well within the length of a URL.
_VALUES_IN_A_WATCH = 50


class ImportedWorkloads:
    """Those of one cluster, and their objects. Each is given after its namespace and its service's name."""

    def __init__(
        self, workloads: Iterable[tuple[str, str, Workload]] = (), objects: Iterable[tuple[str, str, Key]] = ()
    ) -> None:
        self._owners = {(namespace, key): service for namespace, service, key in objects}
        self._in_namespace: dict[str, list[tuple[str, Workload]]] = defaultdict(list)
        for namespace, service, workload in workloads:
            if workload.selector and SERVICE_LABEL not in workload.selector:
                self._in_namespace[namespace].append((service, workload))

    def pod_selectors(self) -> set[tuple[str, str]]:
        """Namespaces and label selectors that cover all their pods. A selector has no "or", apart from `in`."""
        values: dict[tuple[str, str], set[str]] = defaultdict(set)
        for namespace, members in self._in_namespace.items():
            for selector in (workload.selector for _, workload in members):
                key = next((each for each in _TELLING if each in selector), min(selector))
                values[namespace, key].add(selector[key])
        return {
            (namespace, f"{key} in ({','.join(sorted(found)[start : start + _VALUES_IN_A_WATCH])})")
            for (namespace, key), found in values.items()
            for start in range(0, len(found), _VALUES_IN_A_WATCH)
        }

    def services_of(self, body: JsonObject) -> set[str]:
        """Those whose object or pod this is."""
        namespace, labels = body["metadata"]["namespace"], body["metadata"].get("labels") or {}
        if body["kind"] != "Pod":
            return {self._owners[namespace, key_of(body)]} if (namespace, key_of(body)) in self._owners else set()
        members = self._in_namespace.get(namespace, [])
        return {service for service, workload in members if workload.selector.items() <= labels.items()}
