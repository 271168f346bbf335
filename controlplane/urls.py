"""The URL table. /healthz, /readyz and /metrics are answered before it, by apps/operations/middleware.py."""

from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("apps.api.urls")),
    path("", include("apps.dashboard.urls")),
]
