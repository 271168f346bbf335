"""Each cluster's Prometheus. For site admins only."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.metrics import sources
from apps.metrics.models import Source
from controlplane.domain.errors import NotFound
from controlplane.domain.panels.source_rules import LONGEST_SCRAPE_INTERVAL


def _secret() -> serializers.CharField:
    return serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=8000)


def _pairs(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.CharField(), required=False, help_text=help_text)


class PrometheusSerializer(serializers.Serializer[Source]):
    url = serializers.CharField(max_length=400)
    login = serializers.ChoiceField(Source.Login.values, read_only=True)
    token, username, password = _secret(), _secret(), _secret()
    ca = serializers.CharField(required=False, allow_blank=True, max_length=100_000)
    headers = _pairs("Tenant headers, such as X-Scope-OrgID.")
    scrape_interval = serializers.IntegerField(
        required=False, min_value=1, max_value=LONGEST_SCRAPE_INTERVAL, help_text="In seconds."
    )
    series_labels = _pairs("What tells this cluster's series apart in a shared Prometheus.")


class PrometheusCheckSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    answers = serializers.BooleanField()
    detail = serializers.CharField()


class Prometheus(Route):
    @extend_schema(operation_id="clusters_prometheus_retrieve", responses=PrometheusSerializer)
    def get(self, request: Request, cluster: str) -> Response:
        """A cluster's Prometheus settings, without the credentials."""
        source = sources.source_of(sources.administered_cluster(self.user, cluster))
        if source is None:
            raise NotFound("This cluster has no Prometheus.")
        return Response(PrometheusSerializer(source).data)

    @extend_schema(operation_id="clusters_prometheus_set", request=PrometheusSerializer, responses=PrometheusSerializer)
    def put(self, request: Request, cluster: str) -> Response:
        """Set a cluster's Prometheus. Omitted fields stay, but a new URL or an empty token clears the login."""
        found = sources.administered_cluster(self.user, cluster)
        source = sources.set_source(actor=self.user, cluster=found, **self.valid(PrometheusSerializer))
        return Response(PrometheusSerializer(source).data)

    @extend_schema(operation_id="clusters_prometheus_remove", responses={204: None})
    def delete(self, request: Request, cluster: str) -> Response:
        """Disconnects the cluster from its Prometheus, and forgets the credentials."""
        sources.remove_source(actor=self.user, cluster=sources.administered_cluster(self.user, cluster))
        return Response(status=204)


class PrometheusCheck(Route):
    @extend_schema(operation_id="clusters_prometheus_check", request=None, responses=PrometheusCheckSerializer)
    def post(self, request: Request, cluster: str) -> Response:
        """Sends one query with the stored settings."""
        check = sources.check_source(sources.administered_cluster(self.user, cluster))
        return Response(PrometheusCheckSerializer(check).data)


urlpatterns = [
    path("clusters/<str:cluster>/prometheus/", Prometheus.as_view(), name="prometheus"),
    path("clusters/<str:cluster>/prometheus/check/", PrometheusCheck.as_view(), name="prometheus-check"),
]
