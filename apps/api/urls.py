"""The routes under /api/v1/."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.api.errors import no_such_route

app_name = "api"

_RESOURCES = [
    "accounts",
    "audit",
    "notifications",
    "places",
    "changes",
    "services",
    "drift",
    "pods",
    "presets",
    "metrics",
    "conversion",
    "discovery",
    "exports",
    "rollback",
    "promotion",
    "rollouts",
    "operations",
]

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    *(path("", include(f"apps.api.routes.{resource}")) for resource in _RESOURCES),
    re_path("", no_such_route, name="no-such-route"),
]
