"""The home page, which answers "what needs me?"."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.clusters.queries import visible_namespaces
from apps.dashboard.base import PageRequest, live_part
from apps.operations.first_run import first_run_for
from apps.overview.attention.queries import attention_for, recent_changes
from apps.overview.attention.services import Totals


@require_GET
def home(request: PageRequest) -> HttpResponse:
    user = request.user
    attention = attention_for(user)
    is_poll, is_empty = bool(request.headers.get("HX-Request")), not attention.totals.total
    context: dict[str, Any] = {
        "attention": attention,
        "recent": recent_changes(user),
        "headlines": _headlines(attention.totals),
    }
    if is_empty or not is_poll:
        context["may_propose"] = visible_namespaces(user).filter(team__in=teams_of(user, Role.EDITOR)).exists()
    if is_empty:
        context["is_first_run"] = first_run_for(user) is not None
        context |= {"has_team": teams_of(user).exists(), "has_namespace": visible_namespaces(user).exists()}
    if is_poll:
        return live_part(request, "home/attention.html", context)
    return render(request, "home/home.html", context)


def _headlines(totals: Totals) -> list[tuple[str, str, int, str]]:
    """Each has a label, the fleet's filter for it, a count and a tone. The rare ones show only while there are any."""
    usual = [
        ("Healthy", "health=healthy", totals.healthy, "good"),
        ("Progressing", "health=progressing", totals.progressing, "busy"),
        ("Degraded", "health=degraded", totals.degraded, "bad"),
        ("Drifted", "sync=drifted", totals.drifted, "warn"),
    ]
    rare = [
        ("Failed", "sync=failed", totals.failed, "bad"),
        ("Stopped", "health=stopped", totals.stopped, "quiet"),
        ("Unknown", "health=unknown", totals.unknown, "quiet"),
    ]
    return usual + [(label, query, count, tone) for label, query, count, tone in rare if count]


urlpatterns = [path("", home, name="home")]
