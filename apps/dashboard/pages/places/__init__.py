"""Clusters, namespace grants, environments and freezes."""

from django.urls import path

from apps.dashboard.pages.places import access, clusters, environments, freezes, namespaces

_CLUSTER = "clusters/<slug:cluster>/"
_NAMESPACE = f"{_CLUSTER}namespaces/<slug:namespace>/"
_ENVIRONMENT = "environments/<slug:environment>/"

# No name can be `-`, so the pages below it hide no cluster and no environment.
urlpatterns = [
    path("clusters/", clusters.cluster_list, name="clusters"),
    path("clusters/-/register/", clusters.register, name="cluster-register"),
    path("clusters/-/rbac/", access.rbac, name="rbac"),
    path(_CLUSTER, clusters.cluster_page, name="cluster"),
    path(f"{_CLUSTER}login/", clusters.change_login, name="cluster-login"),
    path(f"{_CLUSTER}scraping/", clusters.change_scraping, name="cluster-scraping"),
    path(f"{_CLUSTER}pause/", clusters.switch_writes, {"paused": True}, name="cluster-pause"),
    path(f"{_CLUSTER}resume/", clusters.switch_writes, {"paused": False}, name="cluster-resume"),
    path(f"{_CLUSTER}remove/", clusters.remove, name="cluster-remove"),
    path(f"{_CLUSTER}check/", access.check, name="cluster-check"),
    path(f"{_CLUSTER}rbac/", access.rbac, name="cluster-rbac"),
    path(f"{_CLUSTER}grant/", namespaces.grant, name="namespace-grant"),
    path(_NAMESPACE, namespaces.namespace_page, name="namespace"),
    path(f"{_NAMESPACE}edit/", namespaces.change, name="namespace-edit"),
    path(f"{_NAMESPACE}policy/", namespaces.change_policy, name="namespace-policy"),
    path(f"{_NAMESPACE}revoke/", namespaces.revoke, name="namespace-revoke"),
    path("environments/", environments.environment_list, name="environments"),
    path("environments/-/new/", environments.create, name="environment-create"),
    path(_ENVIRONMENT, environments.environment_page, name="environment"),
    path(f"{_ENVIRONMENT}edit/", environments.change, name="environment-edit"),
    path(f"{_ENVIRONMENT}remove/", environments.remove, name="environment-remove"),
    path(f"{_ENVIRONMENT}freezes/once/", freezes.add, {"weekly": False}, name="freeze-once"),
    path(f"{_ENVIRONMENT}freezes/weekly/", freezes.add, {"weekly": True}, name="freeze-weekly"),
    path(f"{_ENVIRONMENT}freezes/<int:freeze_id>/edit/", freezes.change, name="freeze-edit"),
    path(f"{_ENVIRONMENT}freezes/<int:freeze_id>/remove/", freezes.remove, name="freeze-remove"),
]
