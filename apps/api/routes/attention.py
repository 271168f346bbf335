"""What needs the caller: the home page's answer."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.services import ServiceRowSerializer
from apps.changes.models import State
from apps.changes.presenting import OrNull, RolloutSerializer, one_of
from apps.overview.attention.excerpts import SHOWN
from apps.overview.attention.queries import attention_for


class ServiceTotalsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    healthy = serializers.IntegerField()
    progressing = serializers.IntegerField()
    degraded = serializers.IntegerField()
    stopped = serializers.IntegerField()
    unknown = serializers.IntegerField(help_text="By health, as are the four before it.")
    drifted = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="By sync, as is drifted.")


class UnreachableClusterSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="cluster.name")
    last_seen_at = serializers.DateTimeField(source="cluster.last_seen_at", allow_null=True)
    service_count = serializers.IntegerField(
        source="services", help_text="How many of the caller's services are there."
    )


class DriftedServiceSerializer(serializers.Serializer[Any]):
    service = ServiceRowSerializer()
    since = serializers.DateTimeField(allow_null=True)
    difference_count = serializers.IntegerField(source="differences")
    managers = serializers.ListField(child=serializers.CharField())
    held_until = serializers.DateTimeField(allow_null=True)
    healing_stopped = OrNull(help_text="Why healing gave up, if it did.")


class OpenChangeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="change.pk")
    title = serializers.CharField(source="change.title")
    state = serializers.CharField(source="change.state", help_text=one_of(State))
    author = serializers.CharField(source="change.author")
    created_at = serializers.DateTimeField(source="change.created_at")
    environments = serializers.ListField(child=serializers.CharField())
    needs_approval_in = serializers.ListField(child=serializers.CharField(), help_text="Some of its environments.")
    waiting_for = OrNull(help_text="One reason why approved items have not landed yet.")
    unreviewed_emergency = serializers.BooleanField(source="is_unreviewed_emergency")
    rollout = RolloutSerializer()


def _excerpt(name: str, row: type[serializers.Serializer[Any]], help_text: str) -> serializers.Serializer[Any]:
    fields = {
        "count": serializers.IntegerField(),
        "results": row(source="rows", many=True, help_text=f"The first {SHOWN}."),
    }
    return inline_serializer(f"Attention{name}", fields, help_text=help_text)


class AttentionSerializer(serializers.Serializer[Any]):
    all_clear = serializers.BooleanField(
        source="is_all_clear", help_text="Nothing is listed but own changes, and rollouts that have not halted."
    )
    services = ServiceTotalsSerializer(source="totals")
    unreachable_clusters = _excerpt("Clusters", UnreachableClusterSerializer, "Their services are in no other list.")
    reviews = _excerpt("Reviews", OpenChangeSerializer, "To approve, or to review as emergencies. Oldest first.")
    unhealthy = _excerpt("Unhealthy", ServiceRowSerializer, "Degraded, failed, or impossible to check.")
    drifted = _excerpt("Drifted", DriftedServiceSerializer, "Those on hold come last.")
    rollouts = _excerpt("Rollouts", OpenChangeSerializer, "Approved and unfinished. Halted ones come first.")
    own_changes = _excerpt("OwnChanges", OpenChangeSerializer, "The caller's open changes.")


class WhatNeedsMe(Route):
    @extend_schema(responses=AttentionSerializer)
    def get(self, request: Request) -> Response:
        """The first few of each thing that needs the caller, with how many there are."""
        return Response(AttentionSerializer(attention_for(self.user)).data)


urlpatterns = [path("attention/", WhatNeedsMe.as_view(), name="attention")]
