"""From a cluster's row to its client."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings

from apps.accounts.sealing import unseal
from apps.clusters.models import Cluster, Installation
from controlplane.clients.kubernetes import ClusterUnreachable, Connection, KubeClient
from controlplane.domain.errors import Unavailable


def connection_of(cluster: Cluster) -> Connection:
    try:
        secrets = unseal(cluster.credentials)
    except Unavailable as error:
        raise ClusterUnreachable(error.detail) from None
    from_file = cluster.login == Cluster.Login.FILE
    if from_file and not settings.KUBECONFIG_DIR:
        raise ClusterUnreachable("its kubeconfig file cannot be found, since MODELWARD_KUBECONFIG_DIR is not set")
    return Connection(
        server=cluster.server,
        ca=cluster.ca,
        tls_server_name=cluster.tls_server_name,
        token=secrets.get("token", ""),
        client_certificate=secrets.get("client_certificate", ""),
        client_key=secrets.get("client_key", ""),
        in_cluster=cluster.login == Cluster.Login.IN_CLUSTER,
        kubeconfig_path=str(Path(settings.KUBECONFIG_DIR, cluster.kubeconfig_file)) if from_file else "",
        context=cluster.context,
        legacy_certificates=cluster.legacy_certificates,
        allowed_networks=settings.ALLOWED_NETWORKS,
    )


def client_for(cluster: Cluster) -> KubeClient:
    """One client for each way of connecting, so new credentials take effect at once and connections are reused."""
    return _client(connection_of(cluster))


def installation_id() -> str:
    return str(Installation.objects.get_or_create(pk=1)[0])


_client = lru_cache(maxsize=512)(KubeClient)
