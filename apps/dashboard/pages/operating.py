"""The buttons that scale, stop, start and restart a service, and those that act on ticked rows."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from apps.changes.models import UNRELEASED
from apps.changes.requests import Operation
from apps.configs.queries import get_editable_service
from apps.dashboard.base import PageRequest, refusals_as_messages, refusals_on
from apps.dashboard.form_pages import form_page, posted
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.dashboard.scaling import ScaleForm
from apps.dashboard.ticks import keep_ticks
from apps.releases import operating
from apps.releases.actions import Proposal
from controlplane.domain.errors import InvalidInput


def scale(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    form, back = ScaleForm(service, posted(request)), service.get_absolute_url()
    if form.is_valid():
        with refusals_on(form):
            proposal = operating.operate(
                actor=request.user, operation=Operation.SCALE, services=[service.pk], sizes=form.sizes
            )
            return _follow(request, proposal, back)
    crumbs = [(reverse("fleet"), "Fleet"), (back, service.name)]
    return form_page(request, form, f"Scale {service.name} in {service.namespace}", crumbs, submit="Scale")


@require_POST
def operate_one(request: PageRequest, service_id: int, operation: Operation) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    with refusals_as_messages(request):
        proposal = operating.operate(actor=request.user, operation=operation, services=[service.pk])
        return _follow(request, proposal, service.get_absolute_url())
    return redirect(service)


@require_POST
def operate_many(request: PageRequest) -> HttpResponse:
    user, back = request.user, request.POST.get("back", "")
    if not (back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)):
        back = reverse("fleet")
    with refusals_as_messages(request):
        services = [_number(each) for each in request.POST.getlist("services")]
        count = f"{len(services)} service{'' if len(services) == 1 else 's'}"
        match request.POST.get("do", "").split(":"):
            case ["export"] if services:
                return redirect(f"{reverse('fleet-export')}?id={','.join(map(str, services))}")
            case ["revert"]:
                operating.revert_drift(actor=user, services=services)
                messages.success(request, f"The approved objects of {count} are being put back.")
            case ["hold", minutes]:
                operating.hold_drift(actor=user, services=services, minutes=_number(minutes))
                messages.success(request, f"The drift of {count} is held.")
            case [name] if name in operating.ON_MANY:
                return _follow(
                    request, operating.operate(actor=user, operation=Operation(name), services=services), back
                )
            case _:
                raise InvalidInput("Tick some services, and choose what to do to them.")
        return redirect(back)
    keep_ticks(request)
    return redirect(back)


def _number(text: str) -> int:
    try:
        return int(forms.IntegerField().clean(text))
    except forms.ValidationError:
        raise InvalidInput("The form holds something other than a number. Reload the page and try again.") from None


def _follow(request: PageRequest, proposal: Proposal, back: str) -> HttpResponse:
    """Back to where the services can be seen moving, unless some of the change waits."""
    change, plan = proposal.change, proposal.plan
    if not (change and plan and proposal.is_new):
        return show_proposal(request, proposal, back)
    if change.items.filter(state__in=UNRELEASED).exists():
        return redirect(change)
    left = len(plan.items) - len(plan.work)
    rest = f" There was nothing to do for {left} of the {len(plan.items)}." if left else ""
    messages.success(request, f"Change {change.pk} is on its way: {change.title}.{rest}")
    warnings = [f"{item}: {each['message']}" for item in plan.work for each in item.warnings]
    if warnings:
        more = f" The change has {len(warnings) - 1} more." if len(warnings) > 1 else ""
        messages.warning(request, f"{warnings[0]}{more}")
    return redirect(back)


urlpatterns = [
    path("services/bulk/", operate_many, name="services-bulk"),
    path("services/<int:service_id>/scale/", scale, name="service-scale"),
    *(
        path(f"services/<int:service_id>/{each}/", operate_one, {"operation": each}, name=f"service-{each}")
        for each in operating.ON_ONE
    ),
]
