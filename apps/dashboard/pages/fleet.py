"""The fleet, and what is done to services from it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.changes.queries import waiting_for
from apps.clusters.queries import visible_clusters
from apps.configs.filters import ServiceFilter
from apps.configs.models import Health, Sync
from apps.configs.queries import get_service, listed_services
from apps.dashboard.base import PageRequest, live_part, page_of, refusals_as_messages
from apps.dashboard.pages.changes.editor import show_proposal
from apps.releases import actions

_COLUMNS = ("name", "cluster", "namespace", "runtime", "revision", "sync", "health")


@require_GET
def fleet(request: PageRequest) -> HttpResponse:
    chosen = ServiceFilter(request.GET, listed_services(request.user))
    clusters = list(visible_clusters(request.user))
    context: dict[str, Any] = {
        "page": page_of(request, chosen.qs),
        "columns": _COLUMNS,
        "clusters": clusters,
        "is_filtered": any(value for key, value in request.GET.items() if key not in ("ordering", "page")),
        "may_propose": bool(clusters) and teams_of(request.user, Role.EDITOR).exists(),
    }
    if request.headers.get("HX-Request"):
        return live_part(request, "services/fleet_table.html", context)
    context |= {"syncs": Sync.choices, "healths": Health.choices, "inbox_count": waiting_for(request.user).count()}
    return render(request, "services/fleet.html", context)


@require_POST
def stop(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    with refusals_as_messages(request):
        return show_proposal(
            request, actions.stop_service(actor=request.user, service=service), service.get_absolute_url()
        )
    return redirect(service)


urlpatterns = [
    path("services/", fleet, name="fleet"),
    path("services/<int:service_id>/stop/", stop, name="service-stop"),
]
