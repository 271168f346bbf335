"""A service's pods, events and logs. The pods load after the page, so that a slow cluster does not hold it up."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from apps.configs.queries import get_service
from apps.dashboard.base import PageRequest, live_part
from apps.dashboard.pages.service_frame import service_tab
from apps.drift import live_views
from controlplane.domain.errors import Conflict, InvalidInput, NotFound, Unavailable


@require_GET
def pods(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    if not request.headers.get("HX-Request"):
        return service_tab(request, service, "pods")
    context: dict[str, Any] = {"service": service}
    try:
        found = live_views.list_pods(service)
        has_roles = any(pod.role != "server" for pod in found)
        context |= {"pods": found, "has_roles": has_roles, "events": live_views.list_events(service)}
    except Unavailable as error:
        context["problem"] = error.detail
    return live_part(request, "services/pod_tables.html", context)


@require_GET
def logs(request: PageRequest, service_id: int, pod: str) -> HttpResponse:
    service = get_service(request.user, service_id)
    container, previous = request.GET.get("container", ""), "previous" in request.GET
    context: dict[str, Any] = {"pod": pod, "previous": previous, "lines": live_views.LOG_LINES}
    try:
        found = live_views.read_logs(service, pod, container, lines=live_views.LOG_LINES, previous=previous)
        context["container"], context["text"] = found
    except NotFound:
        context["problem"] = "The service has no such pod. It may have been replaced."
    except (Unavailable, Conflict, InvalidInput) as error:
        context["problem"] = error.detail
    if request.headers.get("HX-Request"):
        return live_part(request, "services/log_text.html", context)
    return service_tab(request, service, "logs", **context)


urlpatterns = [
    path("services/<int:service_id>/pods/", pods, name="service-pods"),
    path("services/<int:service_id>/pods/<str:pod>/logs/", logs, name="service-logs"),
]
