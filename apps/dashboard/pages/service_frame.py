"""What every tab of a service's page has."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from apps.accounts.access import has_role
from apps.accounts.models import Role
from apps.changes.latest import latest_changes
from apps.clusters.queries import frozen_until
from apps.configs.models import Service, Sync
from apps.dashboard.base import PageRequest
from apps.drift.queries import drift_of

# Each tab's label and route, and the templates that are shown under it.
_TABS = (
    ("Overview", "service", ("overview",)),
    ("Pods", "service-pods", ("pods", "logs")),
    ("Drift", "service-drift", ("drift",)),
    ("Timeline", "service-timeline", ("timeline", "diff")),
    ("Config", "service-config", ("config", "export")),
    ("Places", "service-places", ("places",)),
)


def may_edit(request: PageRequest, service: Service) -> bool:
    return has_role(request.user, service.namespace.team, Role.EDITOR)


def freeze_context(service: Service) -> dict[str, Any]:
    return {"frozen": frozen_until(service.namespace.environment, timezone.now())}


def status_context(request: PageRequest, service: Service) -> dict[str, Any]:
    """It is polled, so what only a failed or a drifted service shows is read only for those."""
    return {
        "service": service,
        "changes": latest_changes(service),
        "may_edit": service.status.sync == Sync.FAILED and may_edit(request, service),
        "drift": drift_of(service) if service.status.sync == Sync.DRIFTED else None,
    }


def service_tab(request: PageRequest, service: Service, tab: str, /, **context: Any) -> HttpResponse:
    tabs = [(label, reverse(route, args=[service.pk]), tab in shown) for label, route, shown in _TABS]
    frame = status_context(request, service) | freeze_context(service)
    frame |= {"tabs": tabs, "may_edit": may_edit(request, service)}
    return render(request, f"services/{tab}.html", frame | context)
