"""Granting namespaces to teams."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from pydantic import ValidationError

from apps.accounts.access import require_admin
from apps.accounts.models import Team, User
from apps.audit.actions import record
from apps.clusters import twins
from apps.clusters.actions.rows import is_in_use, require_valid, save_changes, writing
from apps.clusters.models import Cluster, Environment, Namespace
from apps.clusters.queries import preset_names
from controlplane.clients.kubernetes.sign_in import own_namespace
from controlplane.domain.errors import Conflict, InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.names import check_short_name
from controlplane.domain.plain_text import storable
from controlplane.domain.pod_policy import PodPolicy
from controlplane.domain.rbac import ACCOUNT_NAMESPACE

_SYSTEM_NAMESPACE = re.compile(r"(kube|openshift|gke-managed)-.*|openshift")


class NamespaceSettings(TypedDict, total=False):
    team: Team
    environment: Environment
    default_preset: str
    pod_policy: JsonObject


def grant_namespace(
    *,
    actor: User,
    cluster: Cluster,
    name: str,
    team: Team,
    environment: Environment,
    default_preset: str = "",
    pod_policy: JsonObject | None = None,
) -> Namespace:
    require_admin(actor)
    check_short_name(name)
    _refuse_reserved(cluster, name)
    policy = _checked_policy(pod_policy or {})
    twins.refuse(twins.twins_by_asking(cluster, [name]))
    with writing(cluster, environment):
        if held := cluster.namespaces.filter(name=name).first():
            raise Conflict(f"{held} is already granted to team {held.team}. Edit that grant.", code="already_granted")
        twins.refuse(twins.twins_by_address(cluster, [name]))
        settings = {"default_preset": default_preset, "pod_policy": policy}
        namespace = Namespace(cluster=cluster, name=name, team=team, environment=environment, **settings)
        require_valid(namespace)
        _require_preset(namespace)
        namespace.save()
        record(actor, "namespace.granted", namespace, team=team, environment=environment.name, **settings)
    return namespace


def update_namespace(*, actor: User, namespace: Namespace, **settings: Unpack[NamespaceSettings]) -> Namespace:
    """The settings of `pod_policy` that are not given stay as they are."""
    require_admin(actor)
    with writing(namespace):
        former_team = namespace.team
        if "pod_policy" in settings:
            settings["pod_policy"] = _checked_policy({**namespace.pod_policy, **settings["pod_policy"]})
        changes = save_changes(namespace, settings)
        if changes.keys() & {"team", "environment"} and is_in_use(namespace):
            raise Conflict(
                f"{namespace} has services or changes, which were approved for its present team and environment, "
                "so it cannot move. Grant another namespace, and move the services there.",
                code="in_use",
            )
        if changes.keys() & {"team", "default_preset"}:
            _require_preset(namespace)
        if "team" in changes:
            # Neither team learns the other's name.
            record(actor, "namespace.revoked", namespace, team=former_team)
            del changes["team"]
            record(actor, "namespace.granted", namespace, team=namespace.team, environment=namespace.environment.name)
        if changes:
            record(actor, "namespace.updated", namespace, team=namespace.team, **changes)
    return namespace


def revoke_namespace(*, actor: User, namespace: Namespace) -> None:
    """Nothing in the cluster is touched."""
    require_admin(actor)
    with writing(namespace):
        if is_in_use(namespace):
            raise Conflict(
                f"{namespace} has services or a history of changes, which Modelward keeps, so the grant stays. "
                "To close it, delete its services and empty the service accounts of its pod policy.",
                code="in_use",
            )
        record(actor, "namespace.revoked", namespace, team=namespace.team)
        namespace.delete()


def _refuse_reserved(cluster: Cluster, name: str) -> None:
    own = {ACCOUNT_NAMESPACE, own_namespace() if cluster.login == Cluster.Login.IN_CLUSTER else None}
    if name in own or _SYSTEM_NAMESPACE.fullmatch(name):
        holder = "Modelward's" if name in own else "the cluster's"
        raise InvalidInput.at("name", f"A pod in {name} could read {holder} own credentials. Choose another namespace.")


def _checked_policy(given: Mapping[str, Any]) -> JsonObject:
    try:
        return PodPolicy.model_validate(given).model_dump(exclude_defaults=True)
    except ValidationError as error:
        wording = {
            "extra_forbidden": f"This is no setting. Use one of: {', '.join(PodPolicy.model_fields)}.",
            "string_pattern_mismatch": "Give names or glob patterns in ASCII, with no spaces.",
        }
        raise InvalidInput.of(
            Problem(
                wording.get(each["type"], f"{each['msg']}."),
                ".".join(["pod_policy", *(storable(str(step)) for step in each["loc"][:1])]),
            )
            for each in error.errors()
        ) from None


def _require_preset(namespace: Namespace) -> None:
    if namespace.default_preset and namespace.default_preset not in preset_names(namespace.team):
        raise InvalidInput.at(
            "default_preset",
            f"Team {namespace.team} has no such preset, and no shared one has that name. Create it first.",
        )
