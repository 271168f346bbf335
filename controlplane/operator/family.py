"""Bringing the children of one resource to what it renders."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.converge import converge, find_drift
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.custom_resource.children import (
    CHILD_KINDS,
    as_child,
    is_controlled_by,
    is_on_its_way,
    rival_for,
)
from controlplane.domain.custom_resource.status import WAITING, Event, NotSynced
from controlplane.domain.drift import Goal, fingerprint, ignored_paths
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, KINDS, Key, key_of, title_of
from controlplane.domain.ownership import generation_of
from controlplane.domain.rendering import Rendered


@dataclass
class Memory:
    """What saves calls on the next look at one resource. A new leader starts without it, and writes no more."""

    # Each child as it was last wanted, and the fingerprint of the live object that was found to match.
    verified: dict[Key, tuple[JsonObject, str]] = field(default_factory=dict)
    unpruned_kinds: set[str] = field(default_factory=lambda: set(CHILD_KINDS))


class Family:
    """For one look. `before_write` raises if this process may no longer write."""

    def __init__(
        self, objects: LiveObjects, resource: JsonObject, memory: Memory, before_write: Callable[[], None]
    ) -> None:
        self._objects, self._client = objects, objects.client
        self._resource, self._memory, self._before_write = resource, memory, before_write
        self._subject = ""
        self.events: list[Event] = []

    def converge(self, rendered: Rendered) -> dict[Key, JsonObject]:
        """The live children. Raises NotSynced, or a ClusterError that says nothing about the resource."""
        try:
            return self._converge(rendered)
        except ClusterError as error:
            # A write that got no answer may have landed all the same.
            self._memory.unpruned_kinds |= set(CHILD_KINDS)
            is_race = error.http_status in (404, 409) and not error.kind_is_unknown
            if is_race or isinstance(error, ClusterUnreachable):
                raise
            raise self._failure(error) from None

    def _converge(self, rendered: Rendered) -> dict[Key, JsonObject]:
        wanted = {key_of(body): body for body in rendered.objects}
        # Every name is looked at first, so that a clash leaves no half of a service behind.
        found = {key: self._own(key) for key in wanted}
        self._memory.unpruned_kinds |= {kind for kind, _ in self._memory.verified.keys() - wanted.keys()}
        # An autoscaler that is on its way out would otherwise undo the replica count that replaces it.
        self._prune(AUTOSCALER_KINDS, wanted)
        live = {key: self._bring(body, found[key], rendered) for key, body in wanted.items()}
        self._prune(CHILD_KINDS, wanted)
        self._memory.verified = {key: self._memory.verified[key] for key in wanted}
        return live

    def _own(self, key: Key) -> JsonObject | None:
        self._subject = "/".join(key)
        if live := self._objects.get(key):
            self._require_own(live)
        return live

    def _require_own(self, live: JsonObject) -> None:
        if not (rival := rival_for(self._resource, live)):
            return
        if is_on_its_way(self._resource, live):
            raise NotSynced(WAITING, f"{title_of(live)} has yet to be released by its previous owner.")
        message = f"{title_of(live)} belongs to {rival}, so the operator leaves it alone."
        raise NotSynced("Conflict", f"{message} Remove it, or give the resource another name.")

    def _bring(self, rendered_body: JsonObject, live: JsonObject | None, rendered: Rendered) -> JsonObject:
        key, self._subject = key_of(rendered_body), title_of(rendered_body)
        body = as_child(rendered_body, self._resource)
        previous, matched = self._memory.verified.get(key, (None, ""))
        is_up_to_date = live is not None and generation_of(live) == self._resource["metadata"]["generation"]
        ignored = ignored_paths(body, rendered.effective_spec, rendered.workloads)
        goal = Goal(body, ignored, previous or (body if is_up_to_date else None))

        def is_clean(found: JsonObject) -> bool:
            return fingerprint(found, ignored) == matched

        def may_write(found: JsonObject) -> None:
            self._before_write()
            self._require_own(found)

        if not (live and is_controlled_by(self._resource, live) and self._matches(goal, live, is_clean(live))):
            self._before_write()
            is_repair = previous == body or (previous is None and is_up_to_date)
            verb = "Repaired" if is_repair else "Updated" if live else "Created"
            live = converge(self._client, goal, live, may_write=may_write, is_clean=is_clean)
            self.events.append(Event(verb, f"{verb} {self._subject}."))
        self._memory.verified[key] = body, fingerprint(live, ignored)
        return live

    def _matches(self, goal: Goal, live: JsonObject, is_unchanged: bool) -> bool:
        if is_unchanged:
            return goal.body == goal.previous
        return not find_drift(self._client, goal, live)

    def _prune(self, kinds: Collection[str], wanted: Collection[Key]) -> None:
        for kind in sorted(self._memory.unpruned_kinds.intersection(kinds)):
            self._subject, is_done = kind, True
            for name, live in self._listed(kind).items():
                if (kind, name) in wanted or rival_for(self._resource, live) or "deletionTimestamp" in live["metadata"]:
                    continue
                if kind == "ConfigMap" and self._objects.is_mounted(name):
                    is_done = False
                    continue
                self._subject = title_of(live)
                self._before_write()
                self._client.delete(live)
                self.events.append(Event("Pruned", f"Deleted {self._subject}, which is no longer needed."))
            if is_done:
                self._memory.unpruned_kinds.remove(kind)

    def _listed(self, kind: str) -> dict[str, JsonObject]:
        """An admin may withhold the rights to a kind, and then the operator has made none of it."""
        try:
            return self._objects.listed(kind)
        except ClusterError as error:
            if error.http_status != 403:
                raise
            return {}

    def _failure(self, error: ClusterError) -> NotSynced:
        kind = KINDS[self._subject.partition("/")[0]]
        if error.kind_is_unknown:
            needed = kind.installed_by or "a newer Kubernetes"
            message = f"The cluster has no {kind.name} CRD. Install {needed}, or drop the setting that needs it."
            return NotSynced("Refused", message)
        if error.is_immutable_field:
            message = f"{self._subject} cannot be changed so: {error.detail}. Delete it, and it is created anew."
            return NotSynced("Refused", message)
        if error.is_permanent or error.http_status == 403:
            return NotSynced("Refused", f"The cluster refuses {self._subject}: {error.detail}")
        return NotSynced(WAITING, f"Trying {self._subject} again: {error.detail}")
