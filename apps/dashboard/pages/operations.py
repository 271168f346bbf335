"""What waits for a site admin after a restore."""

from collections.abc import Callable
from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.access import require_admin
from apps.dashboard.base import PageRequest, live_part, page_of, refusals_as_messages
from apps.operations.restores import actions, queries
from apps.releases.actions import withdraw
from controlplane.domain.errors import InvalidInput, NotFound


@require_GET
def restore(request: PageRequest) -> HttpResponse:
    page = page_of(request, queries.held_services(request.user))
    context = {
        "restore": queries.last_restore(request.user),
        "page": page,
        "compared": [hold.pk for hold in page if hold.differences],
        "changes": list(queries.held_changes(request.user).defer("request")),
    }
    if request.headers.get("HX-Request"):
        return live_part(request, "operations/held.html", context)
    return render(request, "operations/restore.html", context)


@require_POST
def decide(request: PageRequest) -> HttpResponse:
    """The button's value is a decision and the ids that it is for."""
    actor = request.user
    require_admin(actor)
    decisions: dict[str, Callable[[int], object]] = {
        "database": lambda each: actions.keep_database(actor=actor, service_id=each),
        "cluster": lambda each: actions.keep_cluster(actor=actor, service_id=each),
        "resume": lambda each: actions.resume_change(actor=actor, change_id=each),
        "withdraw": lambda each: withdraw(actor=actor, change_id=each, comment="It was open in a restored backup."),
    }
    decision, *ids = request.POST.get("decision", "").split() or [""]
    if decision not in decisions or not all(each.isdecimal() and len(each) < 18 for each in ids):
        raise InvalidInput("Choose one of the page's buttons.")
    for each in ids:
        # What is no longer held needs no decision.
        with suppress(NotFound), refusals_as_messages(request):
            decisions[decision](int(each))
    return redirect("restore")


urlpatterns = [
    path("restore/", restore, name="restore"),
    path("restore/decide/", decide, name="restore-decide"),
]
