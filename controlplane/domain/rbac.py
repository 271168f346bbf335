"""The rights that Modelward needs in a cluster, and the manifest that gives it those and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS

ACCOUNT_NAMESPACE = "modelward"

_GROUP = "rbac.authorization.k8s.io"
READ = ("get", "list", "watch")
MANAGE = (*READ, "create", "update", "patch", "delete")


@dataclass(frozen=True)
class Need:
    """The verbs that Modelward uses on one resource. `kind` is a key of KINDS."""

    kind: str
    resource: str
    verbs: tuple[str, ...]
    names: tuple[str, ...] = ()  # of the only objects that it covers

    @property
    def rule(self) -> JsonObject:
        only = {"resourceNames": list(self.names)} if self.names else {}
        return {"apiGroups": [self.group], "resources": [self.resource], "verbs": list(self.verbs), **only}

    @property
    def group(self) -> str:
        return KINDS[self.kind].group

    @property
    def full_name(self) -> str:
        """As kubectl spells it: `deployments.apps`."""
        return f"{self.resource}.{self.group}" if self.group else self.resource


NAMESPACE_NEEDS = (
    *(Need(kind.name, kind.plural, MANAGE) for kind in KINDS.values() if kind.managed),
    Need("Pod", "pods", ("get", "list", "watch")),
    Need("Pod", "pods/log", ("get",)),
    Need("ReplicaSet", "replicasets", ("list", "watch")),
    Need("Event", "events", ("list",)),
)
READING_NEEDS = tuple(replace(need, verbs=tuple(v for v in need.verbs if v in READ)) for need in NAMESPACE_NEEDS)
# Optional: it only lets the health of an unschedulable pod say how many GPUs are lacking.
NODE_NEED = Need("Node", "nodes", ("list",))


def manifest(
    namespaces: Sequence[str] | None,
    *,
    account_namespace: str = ACCOUNT_NAMESPACE,
    name: str = "modelward",
    list_nodes: bool = False,
    read_only: bool = False,
) -> list[JsonObject]:
    """An account, its token in the Secret `NAME-token`, and its rights in `namespaces`, or everywhere for None.

    The teams' namespaces themselves are left out, or `kubectl delete -f` would delete them too.
    """
    account = {"name": name, "namespace": account_namespace}
    token = {
        "name": f"{name}-token",
        "namespace": account_namespace,
        "annotations": {"kubernetes.io/service-account.name": name},
    }
    objects: list[JsonObject] = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": account_namespace}},
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account},
        {"apiVersion": "v1", "kind": "Secret", "metadata": token, "type": "kubernetes.io/service-account-token"},
    ]
    scopes: Sequence[str | None] = [None] if namespaces is None else namespaces
    for namespace in scopes:
        objects += bound_role(name, namespace, READING_NEEDS if read_only else NAMESPACE_NEEDS, account)
    if list_nodes:
        objects += bound_role(f"{name}-nodes", None, [NODE_NEED], account)
    return objects


def bound_role(name: str, namespace: str | None, needs: Sequence[Need], account: JsonObject) -> list[JsonObject]:
    kind = "Role" if namespace else "ClusterRole"
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    rules = [need.rule for need in needs]
    return [
        {"apiVersion": f"{_GROUP}/v1", "kind": kind, "metadata": dict(metadata), "rules": rules},
        {
            "apiVersion": f"{_GROUP}/v1",
            "kind": f"{kind}Binding",
            "metadata": dict(metadata),
            "roleRef": {"apiGroup": _GROUP, "kind": kind, "name": name},
            "subjects": [{"kind": "ServiceAccount", **account}],
        },
    ]
