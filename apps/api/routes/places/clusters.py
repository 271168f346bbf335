"""Clusters. Credentials go in and never come out."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.routes.places.base import PlaceRoute
from apps.api.routes.places.fields import Exact
from apps.clusters import actions, queries
from apps.clusters.models import Cluster
from apps.metrics.registration import register_with_prometheus

# They tell how to reach the cluster, or may name another team's namespace.
_FOR_ADMINS = (
    *("login", "server", "ca", "tls_server_name", "legacy_certificates"),
    *("kubeconfig_file", "context", "has_credentials", "problem"),
)


def _text(help_text: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text, **options)


class ClusterSerializer(Exact):
    """A cluster's settings."""

    name = serializers.CharField(max_length=63)
    login = serializers.ChoiceField(Cluster.Login.values, required=False, help_text="Needed only for in_cluster.")
    server = _text("The API server's https URL.", max_length=400)
    ca = _text("PEM, or PEM in base64. Empty: the system's authorities.")
    tls_server_name = _text("The name in the server's certificate, if it is not the URL's.", max_length=253)
    legacy_certificates = serializers.BooleanField(required=False)
    token = _text("A bearer token.", write_only=True)
    client_certificate = _text("PEM.", write_only=True)
    client_key = _text("PEM, with no passphrase.", write_only=True)
    kubeconfig = _text("A kubeconfig's text, in place of all the above.", write_only=True, trim_whitespace=False)
    kubeconfig_file = _text("The name of a file in MODELWARD_KUBECONFIG_DIR.", max_length=200)
    context = _text("Needed when the kubeconfig has several.", max_length=400)  # type: ignore[assignment]
    scrape = serializers.ChoiceField(Cluster.Scrape.values, required=False)
    monitor_labels = serializers.DictField(child=serializers.CharField(allow_blank=True), required=False)
    writes_paused = serializers.BooleanField(required=False)
    has_credentials = serializers.BooleanField(read_only=True)
    reachable = serializers.BooleanField(read_only=True)
    last_seen_at = serializers.DateTimeField(read_only=True, allow_null=True)
    problem = serializers.CharField(read_only=True)


class ShownClusterSerializer(ClusterSerializer):
    """A cluster. Its login and its problem are null for all but site admins."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        for name in _FOR_ADMINS:
            fields[name].allow_null = True
        return fields

    def to_representation(self, instance: Cluster) -> dict[str, Any]:
        hidden = () if self._context["request"].user.is_superuser else _FOR_ADMINS
        return {**super().to_representation(instance), **dict.fromkeys(hidden)}


class NewClusterSerializer(ClusterSerializer):
    """Give one of: kubeconfig; server with a token or a client certificate; kubeconfig_file; login in_cluster."""

    prometheus_url = _text("The cluster's Prometheus.", write_only=True, max_length=400)


class _ClusterRoute(PlaceRoute):
    def shown(self, cluster: Cluster, status: int = 200) -> Response:
        return Response(ShownClusterSerializer(cluster, context=self.get_serializer_context()).data, status)


class Clusters(_ClusterRoute):
    @extend_schema(operation_id="clusters_list", responses=ShownClusterSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List clusters."""
        return self.page_of(queries.visible_clusters(self.user), ShownClusterSerializer)

    @extend_schema(request=NewClusterSerializer, responses={201: ShownClusterSerializer})
    def post(self, request: Request) -> Response:
        """Register a cluster (site admins)."""
        cluster = register_with_prometheus(actor=self.user, **self.settings_in(NewClusterSerializer))
        return self.shown(cluster, 201)


class OneCluster(_ClusterRoute):
    @extend_schema(responses=ShownClusterSerializer)
    def get(self, request: Request, cluster: str) -> Response:
        """Read a cluster."""
        return self.shown(queries.get_cluster(self.user, cluster))

    @extend_schema(request=ClusterSerializer, responses=ShownClusterSerializer)
    def patch(self, request: Request, cluster: str) -> Response:
        """Edit a cluster (site admins). A new server, CA or TLS name clears the credentials, unless they are given."""
        found = queries.get_cluster(self.user, cluster)
        settings = self.settings_in(ClusterSerializer, found)
        return self.shown(actions.update_cluster(actor=self.user, cluster=found, **settings))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, cluster: str) -> Response:
        """Remove a cluster (site admins)."""
        actions.remove_cluster(actor=self.user, cluster=queries.get_cluster(self.user, cluster))
        return Response(status=204)
