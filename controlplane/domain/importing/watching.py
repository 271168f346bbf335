"""Watching what lacks Modelward's label, without watching all that a cluster has."""

from collections import defaultdict
from collections.abc import Iterable

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.rendering import Workload

# The labels that most likely tell one workload's pods from all others, best first.
_TELLING = ("app", "app.kubernetes.io/instance", "app.kubernetes.io/name")
# Keeps a selector well within the length of a URL.
_VALUES_IN_A_WATCH = 50


class ImportedWorkloads:
    """Those of one cluster, each given with its namespace and its service's name."""

    def __init__(self, workloads: Iterable[tuple[str, str, Workload]] = ()) -> None:
        self._in_namespace: dict[str, list[tuple[str, Workload]]] = defaultdict(list)
        for namespace, service, workload in workloads:
            self._in_namespace[namespace].append((service, workload))

    def pod_selectors(self) -> set[tuple[str, str]]:
        """Namespaces and label selectors that cover all their pods. A selector has no "or", apart from `in`."""
        values: dict[tuple[str, str], set[str]] = defaultdict(set)
        for namespace, members in self._in_namespace.items():
            for selector in (workload.selector for _, workload in members if workload.selector):
                key = next((each for each in _TELLING if each in selector), min(selector))
                values[namespace, key].add(selector[key])
        return {
            (namespace, f"{key} in ({','.join(sorted(found)[start : start + _VALUES_IN_A_WATCH])})")
            for (namespace, key), found in values.items()
            for start in range(0, len(found), _VALUES_IN_A_WATCH)
        }

    def services_of(self, body: JsonObject) -> set[str]:
        """Those whose workload or pod this is."""
        labels = body["metadata"].get("labels") or {}
        return {
            service
            for service, workload in self._in_namespace.get(body["metadata"]["namespace"], [])
            if key_of(body) == (workload.kind, workload.name)
            or (body["kind"] == "Pod" and workload.selector and workload.selector.items() <= labels.items())
        }
