"""Modelward's own state and settings, and a backup, for site admins."""

from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.downloads import Download
from apps.operations.backups import backup_for_download
from apps.operations.system import system_for


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    clusters = serializers.ListField(child=serializers.CharField(), help_text="Those that it watches.")


class QueueSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="`deliveries`, `checks`, `plans` or `notifications`. More may be added.")
    length = serializers.IntegerField(help_text="The work that is due.")
    oldest_due_at = serializers.DateTimeField(allow_null=True)


class RetentionSerializer(serializers.Serializer[Any]):
    changes_days = serializers.IntegerField(allow_null=True, help_text="Null: for good.")
    drift_days = serializers.IntegerField(allow_null=True, help_text="Null: for good.")
    audit_days = serializers.IntegerField(allow_null=True, help_text="Null: for good.")
    revisions = serializers.IntegerField(help_text="So many of each service stay, whatever their age.")


class SystemSerializer(serializers.Serializer[Any]):
    version = serializers.CharField()
    database = serializers.CharField(help_text="`sqlite` or `postgresql`.")
    url = serializers.CharField(help_text="Where the links in notifications lead.")
    workers = WorkerSerializer(many=True, help_text="Those that are alive.")
    queues = QueueSerializer(many=True)
    retention = RetentionSerializer()
    oidc_issuer = serializers.CharField(allow_null=True)
    smtp_host = serializers.CharField(allow_null=True)
    allowed_networks = serializers.ListField(child=serializers.CharField(), help_text="Empty: no such limit.")
    metrics_need_token = serializers.BooleanField()
    backed_up_at = serializers.DateTimeField(allow_null=True, help_text="By Modelward itself, not by other tools.")
    restored_at = serializers.DateTimeField(allow_null=True)
    keys_rotated_at = serializers.DateTimeField(allow_null=True)


class System(Route):
    @extend_schema(responses=SystemSerializer)
    def get(self, request: Request) -> Response:
        """Workers, backlog and the settings that the operator has made (site admins)."""
        return Response(SystemSerializer(system_for(self.user)).data)


class Backup(Download):
    @extend_schema(request=None, responses={(200, "application/gzip"): OpenApiTypes.BINARY})
    def post(self, request: Request) -> FileResponse:
        """A file for `modelward restore`, without anybody's password (site admins)."""
        name, file = backup_for_download(actor=self.user)
        return FileResponse(file, as_attachment=True, filename=name, headers={"Cache-Control": "no-store"})


urlpatterns = [
    path("system/", System.as_view(), name="system"),
    path("system/backup/", Backup.as_view(), name="system-backup"),
]
