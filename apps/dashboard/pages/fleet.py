"""The table of all services."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.clusters.queries import visible_clusters
from apps.configs.filters import ServiceFilter, choices_for
from apps.configs.models import Service
from apps.configs.queries import listed_services
from apps.dashboard.base import PageRequest, live_part, page_of
from apps.dashboard.ticks import take_ticks
from controlplane.domain.errors import InvalidInput, NotFound

_NARROWING = [name for name in ServiceFilter.base_filters if name != "ordering"]


@require_GET
def fleet(request: PageRequest) -> HttpResponse:
    services, faults = _chosen(request)
    context: dict[str, Any] = {
        "page": page_of(request, services),
        "faults": faults,
        "clusters": list(visible_clusters(request.user)),
        "is_filtered": any(request.GET.get(name) for name in _NARROWING),
        # Lazy, since a poll asks only when the table is empty.
        "editing_teams": teams_of(request.user, Role.EDITOR),
    }
    if request.headers.get("HX-Request"):
        return live_part(request, "services/fleet_table.html", context)
    menus = _menus(request)
    context |= {
        "menus": menus,
        "other_filters": {
            name: request.GET[name]
            for name in _NARROWING
            if request.GET.get(name) and name not in ("search", *(menu["name"] for menu in menus))
        },
        "ticked": take_ticks(request),
    }
    return render(request, "services/fleet.html", context, status=400 if faults else 200)


def _chosen(request: PageRequest) -> tuple[QuerySet[Service], list[str]]:
    """A filter that cannot be read gives no rows: all of them would pass for its answer."""
    chosen = ServiceFilter(request.GET, listed_services(request.user))
    faults = [f"{name}: {' '.join(errors)}" for name, errors in chosen.errors.items()]
    try:
        return chosen.queryset.none() if faults else chosen.qs, faults
    except (InvalidInput, NotFound) as error:
        return chosen.queryset.none(), [error.detail]


def _menus(request: PageRequest) -> list[dict[str, Any]]:
    """One with nothing to choose is left out. One whose value in the address is unknown shows that value."""
    menus = []
    for name, choices in choices_for(request.user).items():
        chosen = request.GET.get(name, "")
        if chosen:
            choices.setdefault(chosen, chosen)
        # Every service has one of each, but for a preset.
        if chosen or len(choices) > (0 if name == "preset" else 1):
            menus.append({"name": name, "chosen": chosen, "choices": choices})
    return menus


urlpatterns = [path("services/", fleet, name="fleet")]
