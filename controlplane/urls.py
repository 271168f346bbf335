"""The URL table. /healthz, /readyz and /metrics are answered before it, by apps/operations/middleware.py."""

from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("apps.api.urls")),
    path("", include("apps.dashboard.urls")),
]

handler400 = "apps.dashboard.error_pages.bad_request"
handler403 = "apps.dashboard.error_pages.forbidden"
handler404 = "apps.dashboard.error_pages.not_found"
handler500 = "apps.dashboard.error_pages.server_error"
