"""The one thin layer over the Kubernetes API: plain dicts in and out, and errors that say whether to retry."""

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.transport import Connection

__all__ = ["ClusterError", "ClusterUnreachable", "Connection", "KubeClient"]
