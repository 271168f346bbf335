"""Registering the sandbox's clusters, as an admin would real ones."""

from django.db import transaction

from apps.accounts.models import Team, User
from apps.clusters.actions import create_environment, grant_namespace, register_cluster, update_cluster
from apps.clusters.models import Cluster, Environment
from apps.metrics.sources import set_source, source_of
from controlplane.domain.rbac import manifest
from controlplane.sandbox import Sandbox, SandboxCluster

_APPROVALS = {"staging": 0, "production": 1}
_TEAM_OF = {"models": "ml", "other": "other"}


def set_up(sandbox: Sandbox) -> None:
    admin = User.objects.get(username="admin")
    for name, local in sandbox.clusters.items():
        cluster = Cluster.objects.filter(name=name).first()
        # A cluster comes back on another port when its old one has been taken.
        if cluster is None or (cluster.server, cluster.ca.strip()) != (local.server, local.ca.strip()):
            token = _least_privilege_token(local)
            if cluster is None:
                cluster = _register(admin, local, token)
            else:
                update_cluster(actor=admin, cluster=cluster, server=local.server, ca=local.ca, token=token)
        source = source_of(cluster)
        if source is None or source.url != local.prometheus_url:
            set_source(actor=admin, cluster=cluster, url=local.prometheus_url, scrape_interval=2)


def _least_privilege_token(local: SandboxCluster) -> str:
    for body in manifest(None, list_nodes=True):
        local.admin.apply(body)
    return local.service_account_token("modelward", "modelward")


@transaction.atomic
def _register(admin: User, local: SandboxCluster, token: str) -> Cluster:
    cluster = register_cluster(actor=admin, name=local.name, server=local.server, ca=local.ca, token=token)
    earlier = Environment.objects.filter(name="staging").first() if local.name == "production" else None
    environment = create_environment(
        actor=admin, name=local.name, approvals_required=_APPROVALS[local.name], follows=earlier
    )
    for namespace, team in _TEAM_OF.items():
        grant_namespace(
            actor=admin, cluster=cluster, name=namespace, team=Team.objects.get(name=team), environment=environment
        )
    return cluster
