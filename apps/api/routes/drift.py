"""A service's drift, and the answers to it."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, proposal_answer
from apps.changes.presenting import OrNull, one_of
from apps.configs.queries import get_service
from apps.drift import actions
from apps.drift.models import DriftEpisode
from apps.drift.queries import drift_of
from apps.releases.actions import adopt_drift


class DifferenceSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    name = serializers.CharField()
    path = serializers.CharField(help_text="Empty for the whole object.")
    desired = serializers.JSONField(allow_null=True, help_text="Null: the field was added.")
    live = serializers.JSONField(allow_null=True, help_text="Null: it was removed.")
    manager = serializers.CharField(allow_null=True, help_text="Null where the cluster keeps no record.")
    at = serializers.CharField(allow_null=True, help_text="When the manager last wrote, or else when this was seen.")


class DriftSerializer(serializers.Serializer[Any]):
    checked_at = serializers.DateTimeField(allow_null=True)
    differences = DifferenceSerializer(many=True)
    policy = serializers.CharField()
    held_until = serializers.DateTimeField(allow_null=True)
    held_by = serializers.CharField(allow_null=True)
    healing_stopped = OrNull(help_text="Why `policy: heal` has given up, naming the other writer.")


class EpisodeSerializer(serializers.Serializer[DriftEpisode]):
    started_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    ending = OrNull(help_text=one_of(DriftEpisode.Ending))
    differences = DifferenceSerializer(many=True)


class HoldSerializer(serializers.Serializer[Any]):
    minutes = serializers.IntegerField(min_value=1, max_value=actions.MAX_HOLD_MINUTES)


class _DriftRoute(Route):
    def report(self, service_id: int, status: int = 200) -> Response:
        return Response(DriftSerializer(drift_of(get_service(self.user, service_id))).data, status)


class Drift(_DriftRoute):
    @extend_schema(responses=DriftSerializer)
    def get(self, request: Request, id: int) -> Response:
        """What differs between the approved and the live objects."""
        return self.report(id)


class History(Route):
    @extend_schema(responses=EpisodeSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """List a service's episodes of drift."""
        return self.page_of(get_service(self.user, id).drift_episodes.all(), EpisodeSerializer)


class Revert(_DriftRoute):
    @extend_schema(request=None, responses={202: DriftSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Put back the approved objects, removing additions too. This also retries a failed delivery."""
        actions.revert(actor=self.user, service=get_service(self.user, id))
        return self.report(id, 202)


class Adopt(Route):
    @extend_schema(request=None, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose a change that writes the live values into the document."""
        return proposal_answer(self.user, adopt_drift(actor=self.user, service=get_service(self.user, id)))


class Hold(_DriftRoute):
    @extend_schema(request=HoldSerializer, responses={202: DriftSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Keep healing, and notifications of drift, off a service for a time."""
        actions.hold(actor=self.user, service=get_service(self.user, id), **self.valid(HoldSerializer))
        return self.report(id, 202)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """End a hold."""
        actions.end_hold(actor=self.user, service=get_service(self.user, id))
        return Response(status=204)


urlpatterns = [
    path("services/<int:id>/drift/", Drift.as_view(), name="drift"),
    path("services/<int:id>/drift/history/", History.as_view(), name="drift-history"),
    path("services/<int:id>/drift/revert/", Revert.as_view(), name="drift-revert"),
    path("services/<int:id>/drift/adopt/", Adopt.as_view(), name="drift-adopt"),
    path("services/<int:id>/drift/hold/", Hold.as_view(), name="drift-hold"),
]
