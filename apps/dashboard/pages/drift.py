"""A service's drift, and the three answers to it."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from apps.configs.queries import get_service
from apps.dashboard.base import PageRequest, live_part, refusals_as_messages
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.dashboard.pages.service_frame import may_edit, service_tab
from apps.drift import actions
from apps.drift.queries import drift_of
from apps.releases.actions import adopt_drift
from controlplane.domain.errors import InvalidInput


@require_GET
def drift(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    report = drift_of(service)
    if request.headers.get("HX-Request"):
        context = {"service": service, "drift": report, "may_edit": may_edit(request, service)}
        return live_part(request, "services/drift_now.html", context)
    return service_tab(request, service, "drift", drift=report)


@require_POST
def answer(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    with refusals_as_messages(request):
        match request.POST.get("answer", "").split(":"):
            case ["revert"]:
                actions.revert(actor=request.user, service=service)
            case ["adopt"]:
                return show_proposal(
                    request, adopt_drift(actor=request.user, service=service), service.get_absolute_url()
                )
            case ["hold", minutes] if minutes.isdecimal() and len(minutes) < 9:
                actions.hold(actor=request.user, service=service, minutes=int(minutes))
            case ["end-hold"]:
                actions.end_hold(actor=request.user, service=service)
            case _:
                raise InvalidInput("Choose revert, adopt or hold.")
    return redirect("service-drift", service_id)


urlpatterns = [
    path("services/<int:service_id>/drift/", drift, name="service-drift"),
    path("services/<int:service_id>/drift/answer/", answer, name="service-drift-answer"),
]
