"""The audit trail and its exports."""

from collections.abc import Callable, Iterator

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.queries import visible_events
from apps.api.base import Route
from apps.api.downloads import Download
from apps.audit import exports
from apps.audit.models import AuditEvent
from apps.changes.trail import TrailFilter


class AuditEventSerializer(serializers.Serializer[AuditEvent]):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField()
    action = serializers.CharField()
    target = serializers.CharField(allow_blank=True)
    team = serializers.CharField(allow_blank=True, help_text="Empty: only site admins see the event.")
    detail = serializers.DictField()


class AuditRoute(Route):
    queryset = AuditEvent.objects.none()
    filterset_class = TrailFilter


class Events(AuditRoute):
    @extend_schema(responses=AuditEventSerializer(many=True), summary="List your teams' events, newest first")
    def get(self, request: Request) -> Response:
        return self.page_of(visible_events(self.user), AuditEventSerializer)


class Export(AuditRoute, Download):
    def download(
        self, lines: Callable[[QuerySet[AuditEvent]], Iterator[str]], media_type: str, filename: str
    ) -> StreamingHttpResponse:
        return StreamingHttpResponse(
            lines(self.filter_queryset(visible_events(self.user))),
            content_type=f"{media_type}; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{filename}"'},
        )


class CsvExport(Export):
    @extend_schema(responses={(200, "text/csv"): str}, filters=True, summary="Export events as CSV")
    def get(self, request: Request) -> StreamingHttpResponse:
        return self.download(exports.as_csv, "text/csv", "modelward-audit.csv")


class JsonLinesExport(Export):
    @extend_schema(responses={(200, "application/x-ndjson"): str}, filters=True, summary="Export events as JSON Lines")
    def get(self, request: Request) -> StreamingHttpResponse:
        return self.download(exports.as_json_lines, "application/x-ndjson", "modelward-audit.jsonl")


urlpatterns = [
    path("audit/", Events.as_view(), name="audit"),
    path("audit/export/csv/", CsvExport.as_view(), name="audit-csv"),
    path("audit/export/jsonl/", JsonLinesExport.as_view(), name="audit-jsonl"),
]
