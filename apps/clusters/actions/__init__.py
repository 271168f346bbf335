"""All writes to places. Each needs a site admin."""

from apps.clusters.actions.clusters import register_cluster, remove_cluster, update_cluster
from apps.clusters.actions.environments import (
    add_freeze,
    create_environment,
    remove_environment,
    remove_freeze,
    update_environment,
    update_freeze,
)
from apps.clusters.actions.namespaces import grant_namespace, revoke_namespace, update_namespace

__all__ = [
    "add_freeze",
    "create_environment",
    "grant_namespace",
    "register_cluster",
    "remove_cluster",
    "remove_environment",
    "remove_freeze",
    "revoke_namespace",
    "update_cluster",
    "update_environment",
    "update_freeze",
    "update_namespace",
]
