"""Routes for charts, each cluster's Prometheus, capacity and monitoring exports."""

from apps.api.routes.metrics import capacity, charts, exports, sources

urlpatterns = [*charts.urlpatterns, *sources.urlpatterns, *capacity.urlpatterns, *exports.urlpatterns]
