"""A service's changes, drift and verdicts in one list."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.drift import DifferenceSerializer
from apps.changes.presenting import OrNull
from apps.configs.queries import get_service
from apps.releases.timeline import KINDS, Topic, entries_of, timeline_events


class TimelineQuerySerializer(serializers.Serializer[Any]):
    topic = serializers.ChoiceField(Topic.values, required=False, help_text="Default: all of them.")


class TimelineEntrySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="Of the audit event.")
    at = serializers.DateTimeField()
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}. More may be added.")
    headline = serializers.CharField()
    detail = OrNull(help_text="The reason, the error, or what a revision changed.")
    actor = serializers.CharField(allow_null=True, help_text="Null: Modelward itself.")
    change = serializers.IntegerField(source="item.change_id", allow_null=True)
    revision = serializers.IntegerField(allow_null=True)
    differences = DifferenceSerializer(many=True, help_text="Where drift began or changed.")
    held_until = serializers.DateTimeField(allow_null=True)


class Timeline(Route):
    @extend_schema(parameters=[TimelineQuerySerializer], responses=TimelineEntrySerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """What has happened to the service, newest first."""
        service = get_service(self.user, id)
        events = timeline_events(self.user, service, **self.valid(TimelineQuerySerializer, request.query_params))
        entries = entries_of(service, self.paginate_queryset(events) or [])
        return self.get_paginated_response(TimelineEntrySerializer(entries, many=True).data)


urlpatterns = [path("services/<int:id>/timeline/", Timeline.as_view(), name="service-timeline")]
