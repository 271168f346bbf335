"""Bringing one object to its goal, and finding how far it is from there. Plans dry-run the very same steps."""

from collections.abc import Callable
from copy import deepcopy

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.domain.drift import Drift, Goal, body_to_apply, body_to_replace, drift_in, drift_state
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.ownership import has_co_owners, sole_manager_patch
from controlplane.domain.redaction import redact_echoes

# Controllers write an object's status often during a rollout, and each write makes a read out of date.
_ATTEMPTS = 8
# No object has this version, so an apply that names it can create an object but never alter one.
_CREATE_ONLY = "1"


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
    """Changes nothing. Raises with status 409 if `live` is out of date in more than its status."""
    kind, name = key_of(live)
    attempts_left = _ATTEMPTS
    while True:
        try:
            return drift_in(goal, _expected(client, goal, live), live)
        except ClusterError as error:
            attempts_left -= 1
            if error.http_status != 409 or not attempts_left:
                raise
            newer = client.get(kind, live["metadata"]["namespace"], name)
            if newer is None or drift_state(goal, newer) != drift_state(goal, live):
                raise
            live = newer


def _expected(client: KubeClient, goal: Goal, live: JsonObject) -> JsonObject:
    try:
        return client.replace(body_to_replace(goal, live), dry_run=True)
    except ClusterError as error:
        if not error.is_permanent:
            raise
        # With no right to a dry run, or an immutable field changed, the claims to fields still tell defaults apart.
        return goal.body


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
