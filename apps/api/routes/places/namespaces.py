"""Namespace grants, with their pod policy."""

from typing import Any

from django_filters import CharFilter, FilterSet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Team
from apps.api.base import Route
from apps.api.routes.places.base import PlaceRoute
from apps.api.routes.places.fields import ByName, Exact
from apps.clusters import actions, queries
from apps.clusters.models import Environment, Namespace
from controlplane.domain.json_types import JsonObject
from controlplane.domain.pod_policy import PodPolicy


def _policy_schema() -> JsonObject:
    """OpenAPI 3.0 has no null type, which pydantic uses for an optional setting."""
    schema = PodPolicy.model_json_schema()
    for setting in schema["properties"].values():
        if options := setting.pop("anyOf", None):
            setting.update(options[0], nullable=True)
    return schema


@extend_schema_field(_policy_schema())
class PodPolicyField(serializers.DictField):
    def to_representation(self, value: Any) -> JsonObject:
        return PodPolicy.model_validate(value).model_dump()


class NamespaceSerializer(Exact):
    """One namespace of one cluster, granted to one team, in one environment."""

    cluster = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=63)
    team = ByName(queryset=Team.objects.all())
    environment = ByName(queryset=Environment.objects.all())
    default_preset = serializers.CharField(required=False, allow_blank=True, max_length=63)
    pod_policy = PodPolicyField(required=False)


class NamespaceFilter(FilterSet):  # type: ignore[misc]
    cluster = CharFilter("cluster__name")
    team = CharFilter("team__name")
    environment = CharFilter("environment__name")


class AllNamespaces(Route):
    queryset = Namespace.objects.none()
    filterset_class = NamespaceFilter

    @extend_schema(responses=NamespaceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your teams' namespaces in every cluster."""
        return self.page_of(queries.visible_namespaces(self.user), NamespaceSerializer)


class Namespaces(PlaceRoute):
    @extend_schema(operation_id="clusters_namespaces_list", responses=NamespaceSerializer(many=True))
    def get(self, request: Request, cluster: str) -> Response:
        """List a cluster's granted namespaces."""
        found = queries.get_cluster(self.user, cluster)
        return self.page_of(queries.visible_namespaces(self.user).filter(cluster=found), NamespaceSerializer)

    @extend_schema(request=NamespaceSerializer, responses={201: NamespaceSerializer})
    def post(self, request: Request, cluster: str) -> Response:
        """Grant a namespace to a team (site admins)."""
        found = queries.get_cluster(self.user, cluster)
        granted = actions.grant_namespace(actor=self.user, cluster=found, **self.settings_in(NamespaceSerializer))
        return Response(NamespaceSerializer(granted).data, status=201)


class OneNamespace(PlaceRoute):
    @extend_schema(responses=NamespaceSerializer)
    def get(self, request: Request, cluster: str, namespace: str) -> Response:
        """Read a grant, with its pod policy."""
        return Response(NamespaceSerializer(queries.get_namespace(self.user, cluster, namespace)).data)

    @extend_schema(request=NamespaceSerializer, responses=NamespaceSerializer)
    def patch(self, request: Request, cluster: str, namespace: str) -> Response:
        """Edit a grant (site admins). The settings of `pod_policy` that are not given stay as they are."""
        found = queries.get_namespace(self.user, cluster, namespace)
        actions.update_namespace(actor=self.user, namespace=found, **self.settings_in(NamespaceSerializer, found))
        return Response(NamespaceSerializer(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, cluster: str, namespace: str) -> Response:
        """Revoke a grant (site admins)."""
        actions.revoke_namespace(actor=self.user, namespace=queries.get_namespace(self.user, cluster, namespace))
        return Response(status=204)
