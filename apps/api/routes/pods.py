"""A service's pods, events and logs. These ask the cluster, and answer 503 when it does not."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.errors import ErrorSerializer
from apps.changes.presenting import OrNull
from apps.configs.queries import get_service
from apps.drift import live_views


class PodSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    role = serializers.CharField()
    state = serializers.CharField()
    message = OrNull(help_text="Why it waits, in the scheduler's or the kubelet's words.")
    ready = serializers.BooleanField()
    restarts = serializers.IntegerField()
    node = serializers.CharField(allow_null=True)
    containers = serializers.ListField(child=serializers.CharField())
    created_at = serializers.DateTimeField()


class PodsSerializer(serializers.Serializer[Any]):
    results = PodSerializer(many=True)


class ClusterEventSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    name = serializers.CharField()
    type = serializers.CharField()
    reason = serializers.CharField()
    message = serializers.CharField()
    count = serializers.IntegerField()
    at = serializers.DateTimeField()


class ClusterEventsSerializer(serializers.Serializer[Any]):
    results = ClusterEventSerializer(many=True)


class LogQuerySerializer(serializers.Serializer[Any]):
    container = serializers.CharField(default="", allow_blank=True, help_text="Default: the model server's.")
    lines = serializers.IntegerField(default=live_views.LOG_LINES, min_value=1, max_value=live_views.MAX_LOG_LINES)
    previous = serializers.BooleanField(default=False, help_text="The run before the last restart.")


class LogSerializer(serializers.Serializer[Any]):
    container = serializers.CharField()
    text = serializers.CharField()


class Pods(Route):
    @extend_schema(responses={200: PodsSerializer, 503: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """A service's pods, read from the cluster."""
        return Response(PodsSerializer({"results": live_views.list_pods(get_service(self.user, id))}).data)


class Events(Route):
    @extend_schema(responses={200: ClusterEventsSerializer, 503: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """A service's events, read from the cluster."""
        return Response(ClusterEventsSerializer({"results": live_views.list_events(get_service(self.user, id))}).data)


class Logs(Route):
    @extend_schema(parameters=[LogQuerySerializer], responses={200: LogSerializer, 503: ErrorSerializer})
    def get(self, request: Request, id: int, pod: str) -> Response:
        """A pod's log, read from the cluster."""
        service = get_service(self.user, id)
        container, text = live_views.read_logs(service, pod, **self.valid(LogQuerySerializer, request.query_params))
        return Response({"container": container, "text": text})


urlpatterns = [
    path("services/<int:id>/pods/", Pods.as_view(), name="pods"),
    path("services/<int:id>/pods/<str:pod>/logs/", Logs.as_view(), name="pod-logs"),
    path("services/<int:id>/events/", Events.as_view(), name="events"),
]
