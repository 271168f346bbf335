"""Files for Grafana and Prometheus, made from the same panels as the charts."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from apps.api.downloads import Download
from apps.metrics.exports import Exports
from controlplane.domain.panels.catalogue import CATALOGUES

_YAML = "application/yaml"


class ExportQuery(serializers.Serializer[Any]):
    cluster = serializers.CharField(default="", allow_blank=True, help_text="Use this cluster's series labels.")


class Export(Download):
    def exports(self) -> Exports:
        return Exports(self.user, self.valid(ExportQuery, self.request.query_params)["cluster"])


class GrafanaDashboard(Export):
    @extend_schema(
        operation_id="metrics_export_grafana",
        parameters=[ExportQuery, OpenApiParameter("runtime", str, "path", enum=list(CATALOGUES))],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, runtime: str) -> HttpResponse:
        """A Grafana dashboard for one runtime."""
        text = self.exports().dashboard(runtime)
        return self.file(f"modelward-{runtime}.json", "application/json", text)


class AlertRules(Export):
    @extend_schema(
        operation_id="metrics_export_alerts", parameters=[ExportQuery], responses={(200, _YAML): OpenApiTypes.ANY}
    )
    def get(self, request: Request) -> HttpResponse:
        """A Prometheus rule file for all runtimes."""
        return self.file("modelward-alerts.yaml", _YAML, self.exports().alert_rules())


class ScrapeConfig(Export):
    @extend_schema(
        operation_id="metrics_export_scrape", parameters=[ExportQuery], responses={(200, _YAML): OpenApiTypes.ANY}
    )
    def get(self, request: Request) -> HttpResponse:
        """A Prometheus scrape job that finds the pods by their annotations."""
        return self.file("modelward-scrape.yaml", _YAML, self.exports().scrape_config())


urlpatterns = [
    path("metrics/exports/grafana/<str:runtime>/", GrafanaDashboard.as_view(), name="export-grafana"),
    path("metrics/exports/alerts/", AlertRules.as_view(), name="export-alerts"),
    path("metrics/exports/scrape/", ScrapeConfig.as_view(), name="export-scrape"),
]
