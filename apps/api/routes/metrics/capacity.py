"""GPUs, GPU-hours, cost and idle services."""

from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import require_admin
from apps.api.base import Route
from apps.api.downloads import Download
from apps.metrics import capacity


def _price(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(12, 4, coerce_to_string=False, min_value=Decimal(0), **options)


class CapacityQuery(serializers.Serializer[Any]):
    days = serializers.IntegerField(
        default=capacity.DEFAULT_DAYS, min_value=1, max_value=capacity.MOST_DAYS, help_text="UTC days, today included."
    )
    team = serializers.CharField(required=False)
    cluster = serializers.CharField(required=False)
    idle = serializers.BooleanField(required=False, allow_null=True)
    ordering = serializers.ChoiceField(capacity.ORDERINGS, default=capacity.DEFAULT_ORDERING)


class ServiceCapacitySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    namespace = serializers.CharField(source="namespace.name")
    cluster = serializers.CharField(source="namespace.cluster.name")
    team = serializers.CharField(source="namespace.team.name")
    runtime = serializers.CharField()
    gpus = serializers.FloatField(help_text="What its pods ask for now.")
    gpu_hours = serializers.FloatField()
    cost = serializers.FloatField(allow_null=True, help_text="Null when no price is set.")
    requests = serializers.FloatField(allow_null=True, help_text="In the idle period. Null is no data.")
    tokens = serializers.FloatField(allow_null=True, help_text="Generated in the idle period. Null is no data.")
    idle = serializers.BooleanField()
    deleted_at = serializers.DateTimeField(allow_null=True)


class TeamCapacitySerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    services = serializers.IntegerField()
    gpus = serializers.FloatField()
    gpu_hours = serializers.FloatField()
    cost = serializers.FloatField(allow_null=True)
    unpriced_gpu_hours = serializers.FloatField(help_text="The part of `gpu_hours` that `cost` leaves out.")
    idle_services = serializers.IntegerField()
    idle_gpus = serializers.FloatField()


class CapacitySettingsSerializer(serializers.Serializer[Any]):
    currency = serializers.RegexField(r"^[A-Za-z]{3}$", error_messages={"invalid": "Give a code such as USD."})
    gpu_hour_price = _price(allow_null=True)
    cluster_prices = serializers.DictField(child=_price(), default=dict, help_text="Where the price differs.")
    idle_days = serializers.IntegerField(min_value=1, max_value=capacity.MOST_IDLE_DAYS)


def _rows(route: Route) -> QuerySet[Any]:
    return capacity.service_rows(route.user, **route.valid(CapacityQuery, route.request.query_params))


class ServiceCapacity(Route):
    filter_backends = ()

    @extend_schema(
        operation_id="capacity_list", parameters=[CapacityQuery], responses=ServiceCapacitySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """Each service's GPUs, cost and traffic. To stop the idle ones, post their ids to `services/bulk/stop/`."""
        return self.page_of(_rows(self), ServiceCapacitySerializer)


class TeamCapacity(Route):
    filter_backends = ()

    @extend_schema(
        operation_id="capacity_teams", parameters=[CapacityQuery], responses=TeamCapacitySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """Capacity figures, added up for each team."""
        page = self.paginate_queryset(capacity.totals(_rows(self))[1])  # type: ignore[arg-type]
        return self.get_paginated_response(TeamCapacitySerializer(page, many=True).data)


class CapacityCsv(Download):
    @extend_schema(operation_id="capacity_csv", parameters=[CapacityQuery], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> HttpResponse:
        """The capacity list as CSV."""
        return self.file("capacity.csv", "text/csv", capacity.capacity_csv(_rows(self)))


class CapacitySettings(Route):
    @extend_schema(operation_id="capacity_settings_retrieve", responses=CapacitySettingsSerializer)
    def get(self, request: Request) -> Response:
        """The prices of a GPU-hour, and the days without a request after which a service is idle."""
        return Response(CapacitySettingsSerializer(capacity.capacity_settings(self.user)).data)

    @extend_schema(
        operation_id="capacity_settings_set", request=CapacitySettingsSerializer, responses=CapacitySettingsSerializer
    )
    def put(self, request: Request) -> Response:
        """Set prices and idle days (site admins). Costs are worked out at the current prices, for past days too."""
        require_admin(self.user)
        capacity.set_capacity_policy(actor=self.user, **self.valid(CapacitySettingsSerializer))
        return self.get(request)


urlpatterns = [
    path("capacity/", ServiceCapacity.as_view(), name="capacity"),
    path("capacity/teams/", TeamCapacity.as_view(), name="capacity-teams"),
    path("capacity/csv/", CapacityCsv.as_view(), name="capacity-csv"),
    path("capacity/settings/", CapacitySettings.as_view(), name="capacity-settings"),
]
