"""Modelward's access to a cluster: the manifest that gives it, and the check that shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.metrics.sources import PrometheusCheckSerializer
from apps.clusters import queries
from apps.operations.access_check import check_access


class CustomResourceSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    api_version = serializers.CharField()
    installed_by = serializers.CharField()
    served = serializers.BooleanField()


class MissingRightSerializer(serializers.Serializer[Any]):
    resource = serializers.CharField()
    verbs = serializers.ListField(child=serializers.CharField())


class NamespaceRightsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    checked = serializers.BooleanField(help_text="False if time ran out: check this namespace by itself.")
    missing_rights = MissingRightSerializer(many=True)


class ClusterCheckSerializer(serializers.Serializer[Any]):
    ready = serializers.BooleanField(help_text="The cluster answers, and no right is missing.")
    may_read = serializers.BooleanField(help_text="No right to read is missing, which is enough for a trial.")
    reachable = serializers.BooleanField()
    problem = serializers.CharField()
    version = serializers.CharField()
    custom_resources = CustomResourceSerializer(many=True)
    namespaces = NamespaceRightsSerializer(many=True)
    lists_nodes = serializers.BooleanField()
    warnings = serializers.ListField(child=serializers.CharField())
    prometheus = PrometheusCheckSerializer()


class CheckQuerySerializer(serializers.Serializer[Any]):
    namespace = serializers.CharField(required=False, help_text="Check the rights in this namespace only.")


class RbacQuerySerializer(serializers.Serializer[Any]):
    cluster_wide = serializers.BooleanField(required=False, help_text="One ClusterRole, not a Role in each namespace.")
    list_nodes = serializers.BooleanField(required=False, help_text="Lets Modelward say how many GPUs are lacking.")
    read_only = serializers.BooleanField(  # type: ignore[assignment]
        required=False, help_text="Enough to discover, and to plan an import."
    )


class RbacManifestSerializer(serializers.Serializer[Any]):
    apiVersion = serializers.CharField()  # noqa: N815
    kind = serializers.CharField()
    items = serializers.ListField(child=serializers.DictField())


class Check(Route):
    @extend_schema(request=None, parameters=[CheckQuerySerializer], responses=ClusterCheckSerializer)
    def post(self, request: Request, cluster: str) -> Response:
        """Check a cluster. One that does not answer is a finding, so the status is still 200."""
        found = queries.get_cluster(self.user, cluster)
        findings = check_access(
            actor=self.user, cluster=found, **self.valid(CheckQuerySerializer, request.query_params)
        )
        check = findings.check
        answer = {**vars(check), "ready": check.ready, "may_read": check.may_read, "prometheus": findings.prometheus}
        return Response(ClusterCheckSerializer(answer).data)


class Rbac(Route):
    @extend_schema(parameters=[RbacQuerySerializer], responses=RbacManifestSerializer)
    def get(self, request: Request, cluster: str | None = None) -> Response:
        """The least rights that Modelward needs, as a List that `kubectl apply -f -` takes."""
        found = queries.get_cluster(self.user, cluster) if cluster else None
        objects = queries.rbac_manifest(self.user, found, **self.valid(RbacQuerySerializer, request.query_params))
        return Response({"apiVersion": "v1", "kind": "List", "items": objects})
