"""What every tab of a service's page has."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.access import has_role
from apps.accounts.models import Role
from apps.changes.queries import changes_of
from apps.configs.models import Service
from apps.dashboard.base import PageRequest


def service_context(request: PageRequest, service: Service) -> dict[str, Any]:
    return {
        "service": service,
        "may_edit": has_role(request.user, service.namespace.team, Role.EDITOR),
        "last_change": changes_of(request.user, service).first(),
    }


def service_tab(request: PageRequest, service: Service, tab: str, **context: Any) -> HttpResponse:
    return render(request, f"services/{tab}.html", {**service_context(request, service), "tab": tab, **context})
