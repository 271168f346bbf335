"""Where a service takes requests."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.changes.presenting import OrNull
from apps.configs.endpoints import service_endpoint
from apps.configs.queries import get_service


class SampleRequestSerializer(serializers.Serializer[Any]):
    purpose = serializers.CharField()
    command = serializers.CharField(help_text="For a POSIX shell, while `port_forward` runs.")
    to_adapt = OrNull(help_text="What depends on the model. Null: it works as it is.")


class EndpointSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(allow_null=True, help_text="Inside the cluster. Null: no Service is known.")
    external_urls = serializers.ListField(child=serializers.CharField(), help_text="Of its Ingress or HTTPRoute.")
    port_forward = serializers.CharField(help_text="A kubectl command.")
    requests = SampleRequestSerializer(many=True, help_text="Empty for a custom server.")
    notes = serializers.ListField(child=serializers.CharField())


class ServiceEndpoint(Route):
    @extend_schema(responses=EndpointSerializer)
    def get(self, request: Request, id: int) -> Response:
        """The service's addresses, and requests that suit its runtime."""
        return Response(EndpointSerializer(service_endpoint(get_service(self.user, id))).data)


urlpatterns = [path("services/<int:id>/endpoint/", ServiceEndpoint.as_view(), name="service-endpoint")]
