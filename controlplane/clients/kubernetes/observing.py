"""Reading what health is judged from. It changes nothing in the cluster."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.health import Sight, Surroundings
from controlplane.domain.health.pods import LOG_LINES
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.rendering import Workload


class Observer:
    """Looks at services of one namespace."""

    def __init__(self, objects: LiveObjects) -> None:
        self._objects = objects

    def sight(self, workloads: Sequence[Workload], live: Mapping[Key, JsonObject | None]) -> Sight:
        surroundings = Surroundings(self._events_of, lambda: self._nodes, self._log_of)
        return Sight(workloads, live, self._objects.listed, self._objects.caused_by, surroundings, datetime.now(UTC))

    def _events_of(self, pod: JsonObject) -> list[JsonObject]:
        return [event for event in self._failed_mounts if event["involvedObject"].get("uid") == pod["metadata"]["uid"]]

    def _log_of(self, pod: JsonObject, container: str, previous: bool) -> str:
        client, name = self._objects.client, pod["metadata"]["name"]
        # A node that does not answer says nothing about the cluster.
        with suppress(ClusterError):
            return client.logs(self._objects.namespace, name, container, lines=LOG_LINES, previous=previous)
        return ""

    @cached_property
    def _failed_mounts(self) -> list[JsonObject]:
        return self._if_allowed("Event", self._objects.namespace, "reason=FailedMount")

    @cached_property
    def _nodes(self) -> list[JsonObject]:
        return self._if_allowed("Node", None)

    def _if_allowed(self, kind: str, namespace: str | None, fields: str = "") -> list[JsonObject]:
        try:
            return self._objects.client.find(kind, namespace, fields=fields)
        except ClusterError as error:
            if error.http_status != 403:
                raise
            return []
