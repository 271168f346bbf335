"""The routes under /api/v1/."""

from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.api import routes
from apps.api.errors import no_such_route
from controlplane.url_tables import routes_in

app_name = "api"

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api.html"), name="docs"),
    *routes_in(routes),
    re_path("", no_such_route, name="no-such-route"),
]
