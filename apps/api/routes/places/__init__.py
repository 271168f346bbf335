"""Clusters, namespace grants, environments and freezes."""

from django.urls import path

from apps.api.routes.places import access, clusters, environments, namespaces

_CLUSTER = "clusters/<slug:cluster>/"
_ENVIRONMENT = "environments/<slug:environment>/"

urlpatterns = [
    path("clusters/", clusters.Clusters.as_view(), name="clusters"),
    path(_CLUSTER, clusters.OneCluster.as_view(), name="cluster"),
    path(f"{_CLUSTER}check/", access.Check.as_view(), name="cluster-check"),
    path(f"{_CLUSTER}rbac/", access.Rbac.as_view(), name="cluster-rbac"),
    path("rbac/", access.Rbac.as_view(), name="rbac"),
    path("namespaces/", namespaces.AllNamespaces.as_view(), name="namespaces"),
    path(f"{_CLUSTER}namespaces/", namespaces.Namespaces.as_view(), name="cluster-namespaces"),
    path(f"{_CLUSTER}namespaces/<slug:namespace>/", namespaces.OneNamespace.as_view(), name="namespace"),
    path("environments/", environments.Environments.as_view(), name="environments"),
    path(_ENVIRONMENT, environments.OneEnvironment.as_view(), name="environment"),
    path(f"{_ENVIRONMENT}freezes/", environments.Freezes.as_view(), name="freezes"),
    path(f"{_ENVIRONMENT}freezes/<int:freeze_id>/", environments.OneFreeze.as_view(), name="freeze"),
]
