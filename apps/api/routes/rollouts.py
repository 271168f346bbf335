"""Waves and verdicts of a change."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import change_answer
from apps.api.routes.changes.decisions import RemarkSerializer
from apps.changes.models import Item
from apps.changes.presenting import ChangeSerializer, VerificationSerializer
from apps.changes.queries import get_change
from apps.changes.verifications import VerificationReview, verified_items
from apps.releases import steering


class MeasurementSerializer(serializers.Serializer[Any]):
    metric = serializers.CharField(help_text="requests, error_rate, latency or first_token. More may be added.")
    result = serializers.CharField(help_text="passed, failed or inconclusive, so far.")
    reason = serializers.CharField()
    statistic = serializers.CharField(allow_null=True, help_text="For a time: p95 or mean.")
    value = serializers.FloatField(allow_null=True, help_text="Over the whole soak: a count, a share or seconds.")
    limit = serializers.FloatField(allow_null=True, help_text="The most, or for requests the least.")
    previous = serializers.FloatField(allow_null=True, help_text="The previous revision's value.")
    query = serializers.CharField(allow_null=True, help_text="Gives `value` at `measured_at`.")
    previous_query = serializers.CharField(allow_null=True, help_text="Gives `previous` at `previous_measured_at`.")
    points_query = serializers.CharField(allow_null=True)
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.JSONField(allow_null=True)),
        help_text="Pairs of a time in seconds and a value or null. Requests are per second here.",
    )


class EvidenceSerializer(VerificationSerializer):
    service = serializers.IntegerField(source="item.service_id", allow_null=True)
    cluster = serializers.CharField(source="item.namespace.cluster")
    namespace = serializers.CharField(source="item.namespace.name")
    name = serializers.CharField(source="item.name")
    revision = serializers.IntegerField(source="item.revision.number", allow_null=True)
    measured_at = serializers.DateTimeField(source="evidence.measured_at", allow_null=True)
    previous_measured_at = serializers.DateTimeField(source="evidence.previous_measured_at", allow_null=True)
    measurements = MeasurementSerializer(source="evidence.measurements", many=True)

    def to_representation(self, instance: Any) -> Any:
        return super().to_representation(VerificationReview(instance))


class Verifications(Route):
    queryset = Item.objects.none()

    @extend_schema(responses=EvidenceSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """Each verified item, with the queries and values behind its verdict. Failures come first."""
        return self.page_of(verified_items(self.user, get_change(self.user, id)), EvidenceSerializer)


class Pause(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Start no more of the caller's teams' services. Those that are rolling go on."""
        return change_answer(self.user, steering.pause(actor=self.user, change_id=id, **self.valid(RemarkSerializer)))


class Resume(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Go on after a pause, or past the failures so far."""
        return change_answer(self.user, steering.resume(actor=self.user, change_id=id, **self.valid(RemarkSerializer)))


class Abort(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Drop the caller's teams' services that have not started. Nothing is undone."""
        return change_answer(self.user, steering.abort(actor=self.user, change_id=id, **self.valid(RemarkSerializer)))


urlpatterns = [
    path("changes/<int:id>/verifications/", Verifications.as_view(), name="change-verifications"),
    path("changes/<int:id>/pause/", Pause.as_view(), name="change-pause"),
    path("changes/<int:id>/resume/", Resume.as_view(), name="change-resume"),
    path("changes/<int:id>/abort/", Abort.as_view(), name="change-abort"),
]
