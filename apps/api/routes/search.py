"""Finding things by name."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.changes.presenting import OrNull
from apps.overview.search import MAX_LENGTH, Match, search


class SearchQuerySerializer(serializers.Serializer[Any]):
    search = serializers.CharField(max_length=MAX_LENGTH, help_text="Parts of a name, or a change's number.")


class MatchSerializer(serializers.Serializer[Match]):
    kind = serializers.CharField(help_text="service, change, preset, cluster, environment or team.")
    id = serializers.IntegerField(allow_null=True, help_text="Null for what is addressed by name.")
    name = serializers.CharField()
    detail = OrNull(help_text="For people: what tells it from its namesakes.")
    dashboard_path = serializers.CharField(source="page")


class MatchesSerializer(serializers.Serializer[Any]):
    results = MatchSerializer(many=True)


class Search(Route):
    @extend_schema(parameters=[SearchQuerySerializer], responses=MatchesSerializer)
    def get(self, request: Request) -> Response:
        """Find things by name, the closest few of each kind. The lists' own `search` gives them all."""
        text = self.valid(SearchQuerySerializer, request.query_params)["search"]
        return Response(MatchesSerializer({"results": search(self.user, text)}).data)


urlpatterns = [path("search/", Search.as_view(), name="search")]
