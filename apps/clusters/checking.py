"""Asking a cluster whether Modelward can work there. A check changes nothing, in the cluster or in the database."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.clusters import twins
from apps.clusters.connections import client_for, connection_of
from apps.clusters.models import Cluster
from apps.clusters.queries import get_namespace
from controlplane.clients.deadline import ask_all
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable, KubeClient
from controlplane.domain.cluster_login import account_namespace_of
from controlplane.domain.kinds import KINDS, Kind
from controlplane.domain.rbac import NAMESPACE_NEEDS, NODE_NEED, READ, Need

FIRST_ANSWER_SECONDS = 6.0
RIGHTS_SECONDS = 20.0

_Right = tuple[Need, str]


@dataclass(frozen=True)
class CustomResource:
    kind: str
    api_version: str
    installed_by: str
    served: bool


@dataclass(frozen=True)
class MissingRight:
    resource: str
    verbs: list[str]


@dataclass(frozen=True)
class NamespaceRights:
    """`checked` is false when the time ran out first."""

    name: str
    checked: bool
    missing_rights: list[MissingRight]

    @property
    def may_read(self) -> bool:
        return self.checked and not any(verb in READ for right in self.missing_rights for verb in right.verbs)


@dataclass(frozen=True)
class ClusterCheck:
    reachable: bool
    problem: str = ""
    version: str = ""
    custom_resources: list[CustomResource] = field(default_factory=list)
    namespaces: list[NamespaceRights] = field(default_factory=list)
    lists_nodes: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def ready(self) -> bool:
        return self.reachable and all(each.checked and not each.missing_rights for each in self.namespaces)

    @property
    def may_read(self) -> bool:
        return self.reachable and all(each.may_read for each in self.namespaces)


def check_cluster(*, actor: User, cluster: Cluster, namespace: str = "") -> ClusterCheck:
    """Checks the rights in every granted namespace, or in the one that is named."""
    require_admin(actor)
    granted = [get_namespace(actor, cluster.name, namespace)] if namespace else cluster.namespaces.all()
    if not cluster.has_credentials:
        return ClusterCheck(False, "it has no credentials; enter them again")
    try:
        return _check(cluster, [each.name for each in granted])
    except ClusterError as error:
        return ClusterCheck(False, error.detail)


def _check(cluster: Cluster, names: list[str]) -> ClusterCheck:
    client = client_for(cluster)
    version = ask_all(_signed_in_version, [client], seconds=FIRST_ANSWER_SECONDS).get(client)
    if version is None:
        raise ClusterUnreachable("the API server did not answer in time")
    deadline = time.monotonic() + RIGHTS_SECONDS
    custom = [kind for kind in KINDS.values() if kind.installed_by]
    served = ask_all(lambda kind: client.serves(kind.api_version, kind.plural), custom, seconds=FIRST_ANSWER_SECONDS)
    if len(served) < len(custom):
        raise ClusterUnreachable("the API server stopped answering")
    # A right to a kind that the cluster lacks is of no use yet.
    rights = [(need, verb) for need in NAMESPACE_NEEDS if served.get(KINDS[need.kind], True) for verb in need.verbs]
    node_right, secret_right = (NODE_NEED, "list"), (Need("Pod", "secrets", ()), "get")
    everywhere = _ask_rights(client, [node_right, secret_right, *rights], None, deadline)
    rest = [right for right in rights if not everywhere.get(right)]
    return ClusterCheck(
        reachable=True,
        version=version,
        custom_resources=[
            CustomResource(kind.name, kind.api_version, str(kind.installed_by), served[kind]) for kind in custom
        ],
        namespaces=[_rights_in(client, name, rest, deadline) for name in names],
        lists_nodes=everywhere.get(node_right, False),
        warnings=_warnings(cluster, names, served, reads_secrets=everywhere.get(secret_right, False)),
    )


def _signed_in_version(client: KubeClient) -> str:
    client.probe()
    if version := client.version():
        return version[:100]
    raise ClusterUnreachable("the answer is not a Kubernetes API server's")


def _ask_rights(
    client: KubeClient, rights: Sequence[_Right], namespace: str | None, deadline: float
) -> dict[_Right, bool]:
    def ask(right: _Right) -> bool:
        need, verb = right
        return client.may(verb, need.group, need.resource, namespace)

    return ask_all(ask, rights, seconds=deadline - time.monotonic())


def _rights_in(client: KubeClient, name: str, rights: Sequence[_Right], deadline: float) -> NamespaceRights:
    answers = _ask_rights(client, rights, name, deadline)
    missing: dict[str, list[str]] = {}
    for need, verb in rights:
        if answers.get((need, verb)) is False:
            missing.setdefault(need.full_name, []).append(verb)
    return NamespaceRights(name, len(answers) == len(rights), [MissingRight(*each) for each in missing.items()])


def _warnings(cluster: Cluster, names: list[str], served: dict[Kind, bool], *, reads_secrets: bool) -> list[str]:
    warnings = [twins.describe(twin) for twin in twins.twins_by_asking(cluster, names)]
    if reads_secrets:
        warnings.append(
            "These credentials can read every Secret in the cluster, which Modelward never needs. "
            "Use the account of the RBAC manifest instead."
        )
    if (home := account_namespace_of(connection_of(cluster).token)) in names:
        warnings.append(
            f"Modelward's own service account is in the granted namespace {home}, whose team could read its token. "
            "Move the account to a namespace of its own."
        )
    if cluster.scrape == Cluster.Scrape.POD_MONITOR and not served[KINDS["PodMonitor"]]:
        warnings.append(
            "The cluster is set to scrape with PodMonitors, and has no such kind. "
            "Install the Prometheus Operator, or scrape by annotations."
        )
    return warnings
