"""Turning other people's manifests into documents."""

from typing import Any

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.errors import ProblemSerializer
from apps.api.routes.changes.bodies import AnyTypeParser, EnvelopeParser, ManifestParser
from controlplane.domain.convert import Conversion, Converted, convert_file


class ConversionInputSerializer(serializers.Serializer[Any]):
    manifest = serializers.CharField(
        trim_whitespace=False, help_text="Kubernetes manifests as YAML or JSON text, or a TorchServe config.properties."
    )


class ConvertedSerializer(serializers.Serializer[Converted]):
    kind = serializers.CharField()
    name = serializers.CharField()
    namespace = serializers.CharField(allow_null=True)
    runtime = serializers.CharField()
    exact = serializers.BooleanField(help_text="It renders the objects that it came from, as they are.")
    document = serializers.DictField(source="data")


class ConversionSerializer(serializers.Serializer[Conversion]):
    manifest = serializers.CharField(source="text", help_text="All the documents, as `POST changes/` takes them.")
    documents = ConvertedSerializer(many=True)
    notes = ProblemSerializer(many=True, help_text="What was left out or assumed, placed in the input.")


class Convert(Route):
    parser_classes = [EnvelopeParser, ManifestParser, AnyTypeParser]

    @extend_schema(
        request={"application/json": ConversionInputSerializer, "application/yaml": OpenApiTypes.STR},
        responses=ConversionSerializer,
    )
    def post(self, request: Request) -> Response:
        """Convert manifests to documents. Nothing is stored, and no cluster is asked."""
        return Response(ConversionSerializer(convert_file(self.valid(ConversionInputSerializer)["manifest"])).data)


urlpatterns = [path("convert/", Convert.as_view(), name="convert")]
