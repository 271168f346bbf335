"""Services as documents or plain manifests."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from apps.api.downloads import Download
from apps.configs.exports import Form, export_archive, export_file, export_service
from apps.configs.filters import ServiceFilter
from apps.configs.models import Service
from apps.configs.queries import get_service, visible_services

_YAML, _ZIP = "application/yaml", "application/zip"


class ServiceExportQuery(serializers.Serializer[Any]):
    form = serializers.ChoiceField(
        [form.value for form in Form],
        default=Form.DOCUMENTS.value,
        help_text="Documents with the presets that they need, or plain Kubernetes manifests.",
    )


class FleetExportQuery(ServiceExportQuery):
    archive = serializers.BooleanField(
        default=False,
        help_text="A zip file of CLUSTER/NAMESPACE.yaml. Without it, the services must be in one cluster.",
    )


class ServiceExport(Download):
    @extend_schema(
        operation_id="services_export", parameters=[ServiceExportQuery], responses={(200, _YAML): OpenApiTypes.STR}
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        """One service as a file."""
        service = get_service(self.user, id)
        form = Form(self.valid(ServiceExportQuery, request.query_params)["form"])
        return self.file(f"{service.name}-{form}.yaml", _YAML, export_service(service, form))


class FleetExport(Download):
    queryset = Service.objects.none()
    filterset_class = ServiceFilter

    @extend_schema(
        operation_id="services_export_all",
        parameters=[FleetExportQuery],
        filters=True,
        responses={(200, _YAML): OpenApiTypes.STR, (200, _ZIP): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponse:
        """Export all services that match the list's filters."""
        query = self.valid(FleetExportQuery, request.query_params)
        services, form = self.filter_queryset(visible_services(self.user)), Form(query["form"])
        if query["archive"]:
            headers = {"Content-Disposition": content_disposition_header(True, f"modelward-{form}.zip")}
            return HttpResponse(export_archive(services, form), content_type=_ZIP, headers=headers)
        cluster, text = export_file(services, form)
        return self.file(f"{cluster}-{form}.yaml", _YAML, text)


urlpatterns = [
    path("services/export/", FleetExport.as_view(), name="fleet-export"),
    path("services/<int:id>/export/", ServiceExport.as_view(), name="service-export"),
]
