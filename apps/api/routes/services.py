"""Services and their revisions."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import change_answer
from apps.changes.presenting import ChangeSerializer, OrNull, one_of
from apps.changes.restoring import last_healthy
from apps.configs.filters import ServiceFilter
from apps.configs.models import Health, Revision, Service, Sync
from apps.configs.queries import get_revision, get_service, listed_services
from apps.releases import actions


class ServiceRowSerializer(serializers.Serializer[Service]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    namespace = serializers.CharField(source="namespace.name")
    cluster = serializers.CharField(source="namespace.cluster")
    team = serializers.CharField(source="namespace.team")
    environment = serializers.CharField(source="namespace.environment")
    runtime = serializers.CharField()
    set = OrNull(source="set_name", help_text="The named set that it was last applied with.")
    revision = serializers.IntegerField(source="applied_revision.number", allow_null=True)
    sync = serializers.CharField(source="status.sync", help_text=one_of(Sync))
    sync_reason = OrNull(source="status.sync_reason")
    health = serializers.CharField(source="status.health", help_text=one_of(Health))
    health_reason = serializers.CharField(source="status.health_reason")
    ready_pods = serializers.IntegerField(source="status.ready_pods")
    wanted_pods = serializers.IntegerField(source="status.wanted_pods")
    checked_at = serializers.DateTimeField(source="status.checked_at", allow_null=True)


class EffectiveValueSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    value = serializers.JSONField(allow_null=True)
    layer = serializers.CharField(help_text="defaults, preset, document, override or patch.")


class RenderingFields(serializers.Serializer[Any]):
    document = serializers.CharField(source="rendering.document", help_text="As it was typed.")
    preset = serializers.CharField(source="rendering.preset_version.preset.name", allow_null=True)
    preset_version = serializers.IntegerField(source="rendering.preset_version.number", allow_null=True)
    defaults_version = serializers.IntegerField(source="rendering.defaults_version")
    effective_spec = serializers.DictField(source="rendering.effective_spec")
    values = EffectiveValueSerializer(source="rendering.values", many=True)
    objects = serializers.ListField(source="rendering.objects_to_apply", child=serializers.DictField())
    gpus = serializers.IntegerField(source="rendering.gpus")


class ServiceSerializer(ServiceRowSerializer, RenderingFields):
    """The document and all that follows from it are those of `target_revision`."""

    target_revision = serializers.IntegerField(source="target_revision.number")
    last_healthy_revision = serializers.SerializerMethodField(help_text="Before the target: the one to roll back to.")
    deleting = serializers.BooleanField(source="is_being_deleted")
    cluster_last_seen_at = serializers.DateTimeField(source="namespace.cluster.last_seen_at", allow_null=True)

    def get_last_healthy_revision(self, service: Service) -> int | None:
        revision = last_healthy(service)
        return revision.number if revision else None


class RevisionRowSerializer(serializers.Serializer[Revision]):
    number = serializers.IntegerField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    applied_at = serializers.DateTimeField(allow_null=True)


class RevisionSerializer(RevisionRowSerializer, RenderingFields):
    pass


class DeletionSerializer(serializers.Serializer[Any]):
    keep_objects = serializers.BooleanField(default=False, help_text="Leave the objects running in the cluster.")


class Services(Route):
    queryset = Service.objects.none()
    filterset_class = ServiceFilter

    @extend_schema(operation_id="services_list", responses=ServiceRowSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List services."""
        return self.page_of(listed_services(self.user), ServiceRowSerializer)


class OneService(Route):
    @extend_schema(responses=ServiceSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a service."""
        return Response(ServiceSerializer(get_service(self.user, id)).data)

    @extend_schema(
        parameters=[DeletionSerializer],
        responses={202: OpenApiResponse(ChangeSerializer, "The change that will delete it.")},
    )
    def delete(self, request: Request, id: int) -> Response:
        """Propose deleting a service."""
        # Asked for in either place, it holds: missing it would delete what was meant to keep running.
        keep = any(
            self.valid(DeletionSerializer, each)["keep_objects"] for each in (request.query_params, request.data)
        )
        proposal = actions.delete_service(actor=self.user, service=get_service(self.user, id), keep_objects=keep)
        return change_answer(self.user, proposal.subject, 202)


class Revisions(Route):
    @extend_schema(operation_id="services_revisions_list", responses=RevisionRowSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """List a service's revisions."""
        return self.page_of(get_service(self.user, id).revisions.select_related("author"), RevisionRowSerializer)


class OneRevision(Route):
    @extend_schema(responses=RevisionSerializer)
    def get(self, request: Request, id: int, number: int) -> Response:
        """Read a revision."""
        return Response(RevisionSerializer(get_revision(get_service(self.user, id), number)).data)


urlpatterns = [
    path("services/", Services.as_view(), name="services"),
    path("services/<int:id>/", OneService.as_view(), name="service"),
    path("services/<int:id>/revisions/", Revisions.as_view(), name="service-revisions"),
    path("services/<int:id>/revisions/<int:number>/", OneRevision.as_view(), name="service-revision"),
]
