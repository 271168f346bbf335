"""A service's panels, and the traffic of many services."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.downloads import Download
from apps.configs.queries import get_service
from apps.metrics import traffic
from apps.metrics.charts import ServiceCharts, service_charts
from controlplane.domain.panels.charts import State
from controlplane.domain.panels.diagnosis import Reason
from controlplane.domain.panels.panel import Unit
from controlplane.domain.panels.splits import Split
from controlplane.domain.panels.spreadsheet import charts_csv
from controlplane.domain.panels.timing import DEFAULT_RANGE

_POINT = {"type": "array", "items": {"type": "number", "nullable": True}, "minItems": 2, "maxItems": 2}
_REASONS = [reason.value for reason in Reason]


@extend_schema_field({"type": "array", "items": _POINT, "description": "[seconds since 1970, value or null]"})
class PointsField(serializers.ReadOnlyField):
    """Passed on as they are: a field for each number would cost more than the queries."""


class SeriesSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    points = PointsField()
    compared = serializers.BooleanField(help_text="It belongs to the service named in `compare`.")


class PanelSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField()
    unit = serializers.ChoiceField([unit.value for unit in Unit])
    state = serializers.ChoiceField([state.value for state in State])
    series = SeriesSerializer(many=True)
    reason = serializers.ChoiceField(_REASONS, allow_null=True, help_text="Why the state is not `ok`.")
    detail = serializers.CharField()
    partial = serializers.BooleanField(help_text="Prometheus warned that some data is missing.")  # type: ignore[assignment]


class MarkSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(["rollout", "drift"])
    label = serializers.CharField()  # type: ignore[assignment]
    at = serializers.IntegerField()
    until = serializers.IntegerField(allow_null=True)


class ScrapeProblemSerializer(serializers.Serializer[Any]):
    reason = serializers.ChoiceField(_REASONS)
    detail = serializers.CharField()


class ServiceMetricsSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    panels = PanelSerializer(many=True)
    marks = MarkSerializer(many=True)
    problem = ScrapeProblemSerializer(allow_null=True, help_text="What is wrong with the scraping now, if anything.")


class ChartQuery(serializers.Serializer[Any]):
    range = serializers.CharField(default=DEFAULT_RANGE, help_text="From 1m to 30d.")
    split = serializers.ChoiceField([split.value for split in Split], required=False)
    compare = serializers.IntegerField(required=False, help_text="The id of a second service.")


def _charts(route: Route, id: int) -> ServiceCharts:
    service = get_service(route.user, id)
    query = route.valid(ChartQuery, route.request.query_params)
    return service_charts(
        service,
        range=query["range"],
        split=Split(query["split"]) if "split" in query else None,
        other=get_service(route.user, query["compare"]) if "compare" in query else None,
    )


class ServiceMetrics(Route):
    @extend_schema(operation_id="services_metrics", parameters=[ChartQuery], responses=ServiceMetricsSerializer)
    def get(self, request: Request, id: int) -> Response:
        """The service's panels, in base units. A Prometheus that fails gives panels in the state `error`."""
        return Response(ServiceMetricsSerializer(_charts(self, id)).data)


class ServiceMetricsCsv(Download):
    @extend_schema(operation_id="services_metrics_csv", parameters=[ChartQuery], responses={(200, "text/csv"): str})
    def get(self, request: Request, id: int) -> HttpResponse:
        """A service's panels as CSV, with a row for each point."""
        return self.file(f"service-{id}-metrics.csv", "text/csv", charts_csv(_charts(self, id).panels))


class TrafficCellSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(traffic.STATES)
    value = serializers.FloatField(allow_null=True)
    name = serializers.CharField(help_text="For latency, `p95` or `mean`.")
    points = PointsField()
    detail = serializers.CharField()
    partial = serializers.BooleanField()  # type: ignore[assignment]


class TrafficRowSerializer(serializers.Serializer[Any]):
    service = serializers.IntegerField()
    requests = TrafficCellSerializer()
    errors = TrafficCellSerializer()  # type: ignore[assignment]
    latency = TrafficCellSerializer()


class TrafficSerializer(serializers.Serializer[Any]):
    results = TrafficRowSerializer(many=True)


class TrafficQuery(serializers.Serializer[Any]):
    services = serializers.CharField(help_text=f"Up to {traffic.MOST_SERVICES} ids, with commas between them.")


class Traffic(Route):
    @extend_schema(operation_id="metrics_traffic", parameters=[TrafficQuery], responses=TrafficSerializer)
    def get(self, request: Request) -> Response:
        """Request rate, errors and latency over the last five minutes. Unknown ids are left out."""
        ids = traffic.service_ids(self.valid(TrafficQuery, request.query_params)["services"])
        rows = [{"service": key, **row} for key, row in sorted(traffic.fleet_traffic(self.user, ids).items())]
        return Response(TrafficSerializer({"results": rows}).data)


urlpatterns = [
    path("services/<int:id>/metrics/", ServiceMetrics.as_view(), name="service-metrics"),
    path("services/<int:id>/metrics/csv/", ServiceMetricsCsv.as_view(), name="service-metrics-csv"),
    path("metrics/traffic/", Traffic.as_view(), name="traffic"),
]
