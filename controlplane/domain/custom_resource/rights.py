"""The rights that the operator needs, and the manifest that gives it those and no others. It reads no Secret."""

from collections.abc import Sequence

from controlplane.domain.custom_resource.children import CHILD_KINDS
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS
from controlplane.domain.rbac import ACCOUNT_NAMESPACE, MANAGE, NODE_NEED, Need, bound_role
from controlplane.domain.spec.document import SERVICE_KIND

OPERATOR_NAME = "modelward-operator"

_WATCH_NEEDS = (
    Need(SERVICE_KIND, KINDS[SERVICE_KIND].plural, ("get", "list", "watch")),
    Need(SERVICE_KIND, f"{KINDS[SERVICE_KIND].plural}/status", ("update",)),
    *(Need(kind, KINDS[kind].plural, MANAGE) for kind in CHILD_KINDS),
    Need("Pod", "pods", ("list", "watch")),
    Need("Pod", "pods/log", ("get",)),
    Need("ReplicaSet", "replicasets", ("list",)),
    Need("Event", "events", ("list", "create")),
)


def watch_rules() -> list[JsonObject]:
    """For each namespace that it watches, or for the cluster."""
    return [need.rule for need in _WATCH_NEEDS]


def lease_rules(lease: str) -> list[JsonObject]:
    """For the Lease's namespace."""
    return [need.rule for need in _lease_needs(lease)]


def manifest(
    namespaces: Sequence[str] | None, *, account_namespace: str = ACCOUNT_NAMESPACE, name: str = OPERATOR_NAME
) -> list[JsonObject]:
    """An account, named like its Lease and beside it, with rights in `namespaces`, or everywhere for None."""
    account = {"name": name, "namespace": account_namespace}
    objects = [{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}]
    roles = bound_role(f"{name}-lease", account_namespace, _lease_needs(name), account)
    if namespaces is None:
        return [*objects, *roles, *bound_role(name, None, (*_WATCH_NEEDS, NODE_NEED), account)]
    for namespace in namespaces:
        roles += bound_role(name, namespace, _WATCH_NEEDS, account)
    return [*objects, *roles]


def _lease_needs(lease: str) -> tuple[Need, ...]:
    # RBAC cannot limit `create` to a name.
    return Need("Lease", "leases", ("create",)), Need("Lease", "leases", ("get", "update"), (lease,))
