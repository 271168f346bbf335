"""The state of Modelward itself, and what waits for a site admin after a restore."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.api.routes.drift import DifferenceSerializer
from apps.changes.models import Change
from apps.changes.presenting import ChangeSerializer, OrNull, one_of
from apps.changes.queries import get_change
from apps.operations.models import Hold
from apps.operations.restores import actions, queries
from apps.operations.status import status_for


class StatusWarningSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="`no_worker` or `restored`. More may be added.")
    detail = serializers.CharField()


class StatusSerializer(serializers.Serializer[Any]):
    version = serializers.CharField()
    workers = serializers.IntegerField(help_text="How many are alive.")
    warnings = StatusWarningSerializer(many=True)


class UnknownServiceSerializer(serializers.Serializer[Any]):
    cluster = serializers.CharField()
    namespace = serializers.CharField()
    name = serializers.CharField()


class LastRestoreSerializer(serializers.Serializer[Any]):
    restored_at = serializers.DateTimeField(allow_null=True, help_text="Null if there has been none.")
    data_as_of = serializers.DateTimeField(allow_null=True, help_text="What happened after this is not in the data.")
    cause = OrNull()
    unknown_services = UnknownServiceSerializer(many=True, help_text="They run, and were made after the backup.")


class HeldServiceSerializer(serializers.Serializer[Hold]):
    id = serializers.IntegerField(source="service_id")
    cluster = serializers.CharField(source="service.namespace.cluster")
    namespace = serializers.CharField(source="service.namespace.name")
    name = serializers.CharField(source="service.name")
    finding = serializers.CharField(help_text=one_of(Hold.Finding))
    differences = DifferenceSerializer(many=True)
    problem = OrNull(help_text="Why the last comparison could not be made.")
    change = serializers.IntegerField(source="change_id", allow_null=True, help_text="It keeps the cluster's state.")


class HeldChangeSerializer(serializers.Serializer[Change]):
    id = serializers.IntegerField()
    title = serializers.CharField()
    author = serializers.CharField()
    state = serializers.CharField()


class Status(Route):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """What the banner on every page says."""
        return Response(StatusSerializer(status_for(self.user)).data)


class LastRestore(Route):
    @extend_schema(responses=LastRestoreSerializer)
    def get(self, request: Request) -> Response:
        """Read the state of the last restore."""
        return Response(LastRestoreSerializer(queries.last_restore(self.user)).data)


class HeldServices(Route):
    @extend_schema(responses=HeldServiceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the services that are held after a restore."""
        return self.page_of(queries.held_services(self.user), HeldServiceSerializer)


class KeepDatabase(Route):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, id: int) -> Response:
        """End the hold, and write the database's state over the cluster's."""
        actions.keep_database(actor=self.user, service_id=id)
        return Response(status=202)


class KeepCluster(Route):
    @extend_schema(request=None, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose the change that makes the database match the cluster."""
        return proposal_answer(self.user, actions.keep_cluster(actor=self.user, service_id=id))


class HeldChanges(Route):
    @extend_schema(responses=HeldChangeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the changes that are held after a restore."""
        return self.page_of(queries.held_changes(self.user), HeldChangeSerializer)


class ResumeChange(Route):
    @extend_schema(request=None, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Let a change that was open in the backup go on. To drop it, withdraw it."""
        actions.resume_change(actor=self.user, change_id=id)
        return change_answer(self.user, get_change(self.user, id))


urlpatterns = [
    path("status/", Status.as_view(), name="status"),
    path("restore/", LastRestore.as_view(), name="restore"),
    path("restore/services/", HeldServices.as_view(), name="restore-services"),
    path("restore/services/<int:id>/keep-database/", KeepDatabase.as_view(), name="restore-keep-database"),
    path("restore/services/<int:id>/keep-cluster/", KeepCluster.as_view(), name="restore-keep-cluster"),
    path("restore/changes/", HeldChanges.as_view(), name="restore-changes"),
    path("restore/changes/<int:id>/resume/", ResumeChange.as_view(), name="restore-resume"),
]
