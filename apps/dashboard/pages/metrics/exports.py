"""The page that offers the files for Grafana and Prometheus."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from apps.clusters.queries import visible_clusters
from apps.dashboard.base import PageRequest
from apps.metrics.exports import Exports
from controlplane.domain.panels.catalogue import CATALOGUES


@require_safe
def exports(request: PageRequest) -> HttpResponse:
    cluster = request.GET.get("cluster", "")
    context = {
        "chosen": cluster,
        "clusters": visible_clusters(request.user),
        "scrape_config": Exports(request.user, cluster).scrape_config(),
        "catalogues": CATALOGUES,
    }
    return render(request, "metrics/exports.html", context)


urlpatterns = [path("metrics/exports/", exports, name="metrics-exports")]
