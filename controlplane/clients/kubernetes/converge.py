"""Bringing one object to its goal, and finding how far it is from there. Plans dry-run the very same steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.domain.drift import Drift, Goal, body_to_apply, body_to_replace, drift_in, drift_state
from controlplane.domain.health import pods_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.ownership import has_co_owners, passes_metadata_on, sole_manager_patch
from controlplane.domain.paths import value_at
from controlplane.domain.redaction import redact_echoes
from controlplane.domain.rendering import SERVICE_LABEL, Workload

# Controllers write an object's status often during a rollout, and each write makes a read out of date.
_ATTEMPTS = 8
# No object has this version, so an apply that names it can create an object but never alter one.
_CREATE_ONLY = "1"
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


def converge(
    client: KubeClient,
    goal: Goal,
    live: JsonObject | None,
    *,
    may_write: Callable[[JsonObject], object],
    is_clean: Callable[[JsonObject], bool],
    dry_run: bool = False,
    warnings: list[str] | None = None,
) -> JsonObject:
    """Writes only over a state that `may_write` has seen and not refused by raising. `live` may be out of date."""
    attempts_left = _ATTEMPTS
    while True:
        try:
            if live is None:
                return client.apply(_at_version(goal.body, _CREATE_ONLY), dry_run=dry_run, warnings=warnings)
            may_write(live)
            if live["metadata"].get("deletionTimestamp"):
                raise ClusterError(503, {"message": "it is still being deleted; a finalizer may be holding it"})
            return _update(client, goal, live, is_clean(live), dry_run, warnings)
        except ClusterError as error:
            attempts_left -= 1
            if error.http_status != 409 or not attempts_left:
                error.detail = redact_echoes(error.detail, live)
                error.args = (error.detail,)
                raise
        kind, name = key_of(goal.body)
        live = client.get(kind, goal.body["metadata"]["namespace"], name)


def become_sole_manager(client: KubeClient, live: JsonObject) -> None:
    """For an object that has just been applied over other managers', so that a later apply can remove any field."""
    kind, name = key_of(live)
    for _ in range(_ATTEMPTS):
        try:
            client.merge(live, sole_manager_patch(live))
            return
        except ClusterError as error:
            if error.http_status != 409:
                raise
        live = client.get(kind, live["metadata"]["namespace"], name) or live
    raise ClusterError(409, {"message": "it keeps changing"})


def check_creatable(client: KubeClient, goal: Goal) -> None:
    """Raises unless the object could be created once its namesake is gone. Ask before deleting that one."""
    kind, name = key_of(goal.body)
    namesake = client.get(kind, goal.body["metadata"]["namespace"], name)
    try:
        client.try_creating(
            _without_allocations_of(namesake, goal.body) if namesake and kind == "Service" else goal.body
        )
    except ClusterError as error:
        # The name is looked at last, so a clash there means that all else is valid.
        if error.http_status != 409:
            raise


def _without_allocations_of(namesake: JsonObject, service: JsonObject) -> JsonObject:
    """The address and node ports that the namesake holds are free once it is gone."""
    held, trial = namesake["spec"], deepcopy(service)
    if trial["spec"].get("clusterIP", "None") != "None" and trial["spec"]["clusterIP"] == held.get("clusterIP"):
        del trial["spec"]["clusterIP"]
    for port in trial["spec"].get("ports", []):
        if port.get("nodePort") in {each.get("nodePort") for each in held.get("ports", [])}:
            port.pop("nodePort", None)
    return trial


def find_drift(client: KubeClient, goal: Goal, live: JsonObject) -> list[Drift]:
    """Changes nothing. Raises with status 409 if `live` is out of date."""
    try:
        expected = client.replace(body_to_replace(goal, live), dry_run=True)
    except ClusterError as error:
        if not error.is_permanent:
            raise
        # With no right to a dry run, or an immutable field changed, the claims to fields still tell defaults apart.
        expected = goal.body
    return drift_in(goal, expected, live)


def find_present_drift(client: KubeClient, goal: Goal, live: JsonObject) -> tuple[JsonObject, list[Drift]]:
    """As `find_drift`, but it goes on with the newer object where only its status has moved."""
    try:
        return live, find_drift(client, goal, live)
    except ClusterError as error:
        kind, name = key_of(live)
        newer = client.get(kind, live["metadata"]["namespace"], name) if error.http_status == 409 else None
        if newer is None or drift_state(goal, newer) != drift_state(goal, live):
            raise
    return newer, find_drift(client, goal, newer)


def _update(
    client: KubeClient, goal: Goal, live: JsonObject, is_clean: bool, dry_run: bool, warnings: list[str] | None
) -> JsonObject:
    if is_clean and not has_co_owners(live):
        try:
            return client.apply(body_to_apply(goal, live), dry_run=dry_run, warnings=warnings)
        except ClusterError as error:
            # Old defaults outlive an apply, and the new spec may forbid them.
            if error.http_status != 422 or error.is_immutable_field:
                raise
    # An apply cannot remove what others added. Replacing does, in one write, so that pods roll at most once.
    expected = client.replace(body_to_replace(goal, live), dry_run=True, warnings=warnings)
    replaced = client.replace(body_to_replace(goal, live, expected), dry_run=dry_run)
    if dry_run:
        return replaced
    # This alters no value. It takes the fields back, which keeps later applies and drift's blame exact.
    return client.apply(body_to_apply(goal, replaced))


def _at_version(body: JsonObject, version: str) -> JsonObject:
    return {**body, "metadata": {**body["metadata"], "resourceVersion": version}}
