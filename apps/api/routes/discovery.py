"""Model servers that Modelward does not manage, and importing them."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import require_role
from apps.accounts.models import Role
from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.changes.planning import make_plan
from apps.clusters.queries import get_cluster, get_namespace
from apps.configs.queries import get_service
from apps.drift.discovery import discover, find_discovered
from apps.releases.actions import propose
from apps.releases.importing import import_request, turn_metrics_on
from controlplane.domain.errors import InvalidInput
from controlplane.domain.importing.documents import preview_of
from controlplane.domain.importing.tools import TOOLS
from controlplane.domain.spec.imported import WORKLOAD_KINDS
from controlplane.domain.spec.scalars import NAME_PATTERN

_KIND = OpenApiParameter("kind", str, "path", enum=list(WORKLOAD_KINDS))


class ToolClaimSerializer(serializers.Serializer[Any]):
    tool = serializers.CharField(help_text="argocd, flux or helm.")
    kind = serializers.CharField(help_text="Application, Kustomization, HelmRelease or release.")
    name = serializers.CharField()


class LetGoStepSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    command = serializers.CharField(allow_null=True)


class DiscoveredSerializer(serializers.Serializer[Any]):
    namespace = serializers.CharField()
    kind = serializers.CharField()
    name = serializers.CharField()
    service = serializers.CharField(help_text="The name that the service gets, unless the import gives another.")
    runtime = serializers.CharField(allow_null=True, help_text="Null if the image does not tell.")
    image = serializers.CharField(allow_null=True)
    objects = serializers.ListField(source="titles", child=serializers.CharField(), help_text="What an import takes.")
    claimed_by = ToolClaimSerializer(source="claim", allow_null=True)
    steps = LetGoStepSerializer(many=True, help_text="They make that tool let go, and delete nothing.")
    obstacle = serializers.CharField(allow_null=True, help_text="Why it cannot be imported.")


class DiscoveryGapSerializer(serializers.Serializer[Any]):
    namespace = serializers.CharField()
    kind = serializers.CharField()
    detail = serializers.CharField()


class DiscoverySerializer(serializers.Serializer[Any]):
    results = DiscoveredSerializer(many=True)
    problems = DiscoveryGapSerializer(many=True, help_text="What could not be read, and so is missing.")


class ImportPreviewSerializer(DiscoveredSerializer):
    document = serializers.CharField(allow_null=True, help_text="What an import proposes. Null with an obstacle.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="What the document leaves out, and why.")


class DiscoveryQuery(serializers.Serializer[Any]):
    namespace = serializers.CharField(max_length=63, default="", allow_blank=True)
    all = serializers.BooleanField(default=False, help_text="Also Deployments that do not look like model servers.")


class ImportQuery(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False, help_text="Answer with the plan, and store nothing.")


class ImportSerializer(ImportQuery):
    service = serializers.RegexField(f"^(?:{NAME_PATTERN})$", required=False, help_text="The service's name.")
    take_from = serializers.ChoiceField(
        list(TOOLS), required=False, help_text="Import objects although this tool still claims them."
    )


class Discoveries(Route):
    @extend_schema(operation_id="discovered_list", parameters=[DiscoveryQuery], responses=DiscoverySerializer)
    def get(self, request: Request, cluster: str) -> Response:
        """The model servers in the caller's namespaces that Modelward does not manage, read from the cluster."""
        query = self.valid(DiscoveryQuery, request.query_params)
        found = discover(
            self.user, get_cluster(self.user, cluster), namespace=query["namespace"], everything=query["all"]
        )
        return Response(DiscoverySerializer(found).data)


class OneDiscovered(Route):
    @extend_schema(operation_id="discovered_retrieve", parameters=[_KIND], responses=ImportPreviewSerializer)
    def get(self, request: Request, cluster: str, namespace: str, kind: str, name: str) -> Response:
        """A discovered workload, with its document. That shows its settings and files, so it is for editors."""
        place = get_namespace(self.user, cluster, namespace)
        require_role(self.user, place.team, Role.EDITOR)
        found = find_discovered(place, kind, name)
        return Response({**DiscoveredSerializer(found).data, **vars(preview_of(found))})


class Import(Route):
    has_dry_run = True

    @extend_schema(
        operation_id="discovered_import", parameters=[_KIND, ImportQuery], request=ImportSerializer, responses=PROPOSED
    )
    def post(self, request: Request, cluster: str, namespace: str, kind: str, name: str) -> Response:
        """Propose taking over a workload as it runs."""
        place = get_namespace(self.user, cluster, namespace)
        require_role(self.user, place.team, Role.EDITOR)
        fields = self.valid(ImportSerializer)
        # A misspelt dry_run must not be passed over.
        if unknown := sorted(request.data.keys() - ImportSerializer().fields.keys()):
            raise InvalidInput.at(unknown[0], f"Unknown field. Use: {', '.join(ImportSerializer().fields)}.")
        dry_run = fields.pop("dry_run") or self.valid(ImportQuery, request.query_params)["dry_run"]
        wanted = import_request(actor=self.user, namespace=place, found=find_discovered(place, kind, name), **fields)
        if dry_run:
            return change_answer(self.user, make_plan(self.user, wanted))
        return proposal_answer(self.user, propose(actor=self.user, request=wanted))


class TurnMetricsOn(Route):
    @extend_schema(operation_id="services_metrics_enable", request=None, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose setting `monitoring.enabled`."""
        return proposal_answer(self.user, turn_metrics_on(actor=self.user, service=get_service(self.user, id)))


_ONE = "clusters/<slug:cluster>/namespaces/<slug:namespace>/discovered/<str:kind>/<str:name>/"

urlpatterns = [
    path("clusters/<slug:cluster>/discovered/", Discoveries.as_view(), name="discovered"),
    path(_ONE, OneDiscovered.as_view(), name="discovered-workload"),
    path(f"{_ONE}import/", Import.as_view(), name="import"),
    path("services/<int:id>/metrics/enable/", TurnMetricsOn.as_view(), name="service-metrics-enable"),
]
