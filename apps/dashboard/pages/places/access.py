"""Modelward's access to a cluster: the manifest that gives it, and the check that shows it."""

from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.access import require_admin
from apps.clusters import queries
from apps.dashboard.base import PageRequest
from apps.operations.access_check import check_access
from controlplane.domain.documents.writing import dump_yaml


def check(request: PageRequest, cluster: str) -> HttpResponse:
    """The page comes at once, and then asks for the findings, so it never waits on the cluster."""
    found = queries.get_cluster(request.user, cluster)
    require_admin(request.user)
    if request.method != "POST":
        return render(request, "places/check.html", {"cluster": found})
    findings = check_access(actor=request.user, cluster=found, namespace=request.GET.get("namespace", ""))
    return render(request, "places/findings.html", {"cluster": found, **vars(findings)})


def rbac(request: PageRequest, cluster: str | None = None) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster) if cluster else None
    options = {name: request.GET.get(name) == "true" for name in ("cluster_wide", "list_nodes", "read_only")}
    manifest = "---\n".join(map(dump_yaml, queries.rbac_manifest(request.user, found, **options)))
    if "download" in request.GET:
        attachment = {"Content-Disposition": 'attachment; filename="modelward-rbac.yaml"'}
        return HttpResponse(manifest, content_type="application/yaml", headers=attachment)
    context = {"cluster": found, "manifest": manifest, "granted": list(found.namespaces.all()) if found else []}
    return render(request, "places/rbac.html", context | options)
