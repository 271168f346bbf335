"""Reading and deleting presets. They are written as services are, by posting their documents to `changes/`."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.downloads import Download
from apps.changes.preset_removal import delete_preset
from apps.configs.models import Preset, PresetVersion
from apps.configs.queries import get_preset, users_of, visible_presets
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.serving_runtimes import serving_runtime_for

_YAML = "application/yaml"


class PresetSerializer(serializers.Serializer[Preset]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    team = serializers.CharField(allow_null=True, help_text="Null: everyone's.")
    version = serializers.IntegerField(source="current.number")
    document = serializers.CharField(source="current.document")
    spec = serializers.DictField(source="current.spec")


class PresetVersionSerializer(serializers.Serializer[PresetVersion]):
    number = serializers.IntegerField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    document = serializers.CharField()


class PresetUserSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    namespace = serializers.CharField(source="namespace.name")
    cluster = serializers.CharField(source="namespace.cluster")
    preset_version = serializers.IntegerField(source="rendering.preset_version.number")
    overrides = serializers.ListField(
        source="rendering.preset_overrides",
        child=serializers.CharField(),
        help_text="The preset's values that the service's own document replaces.",
    )


class ServingRuntimeQuery(serializers.Serializer[Any]):
    runtime = serializers.ChoiceField(list(RUNTIMES), required=False, help_text="For a preset that names none.")


class Presets(Route):
    @extend_schema(operation_id="presets_list", responses=PresetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List presets."""
        return self.page_of(visible_presets(self.user), PresetSerializer)


class OnePreset(Route):
    @extend_schema(responses=PresetSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a preset."""
        return Response(PresetSerializer(get_preset(self.user, id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a preset. The answer is 409 while a service, an open change or a namespace's default uses it."""
        delete_preset(actor=self.user, preset_id=id)
        return Response(status=204)


class Versions(Route):
    @extend_schema(responses=PresetVersionSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """Every version that was proposed, whether or not it became the current one."""
        return self.page_of(get_preset(self.user, id).versions.select_related("author"), PresetVersionSerializer)


class Users(Route):
    @extend_schema(responses=PresetUserSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """The services that use it. For the impact of an edit, post that to `changes/?dry_run=true`."""
        return self.page_of(users_of(self.user, get_preset(self.user, id)), PresetUserSerializer)


class AsServingRuntime(Download):
    @extend_schema(parameters=[ServingRuntimeQuery], responses={(200, _YAML): OpenApiTypes.ANY})
    def get(self, request: Request, id: int) -> HttpResponse:
        """The current version as a KServe ClusterServingRuntime. Comments at its top list what was left out."""
        preset = get_preset(self.user, id)
        runtime = self.valid(ServingRuntimeQuery, request.query_params).get("runtime")
        assert preset.current is not None
        export = serving_runtime_for(preset.current.layer, runtime)
        return self.file(f"{export.name}.yaml", _YAML, export.text)


urlpatterns = [
    path("presets/", Presets.as_view(), name="presets"),
    path("presets/<int:id>/", OnePreset.as_view(), name="preset"),
    path("presets/<int:id>/versions/", Versions.as_view(), name="preset-versions"),
    path("presets/<int:id>/services/", Users.as_view(), name="preset-services"),
    path("presets/<int:id>/serving-runtime/", AsServingRuntime.as_view(), name="preset-serving-runtime"),
]
