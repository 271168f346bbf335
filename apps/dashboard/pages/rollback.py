"""Comparing revisions, and going back to one."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_GET

from apps.changes.gates import has_emergency_role
from apps.changes.models import Comment
from apps.changes.planning import make_plan
from apps.changes.requests import MAX_REVISION
from apps.changes.review import review_of
from apps.configs.comparing import compare
from apps.configs.queries import get_editable_service, get_revision, get_service
from apps.dashboard.base import PageRequest, refusals_on, sentences_of
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.changes.plans import plan_context
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.dashboard.pages.service_frame import freeze_context, service_tab
from apps.drift.queries import drift_of
from apps.releases import actions
from controlplane.domain.errors import Conflict, InvalidInput, NotFound


class RollbackForm(forms.Form):
    reason = forms.CharField(max_length=Comment.MAX_LENGTH, required=False, widget=forms.Textarea({"rows": 3}))
    emergency = forms.BooleanField(
        label="This is an emergency",
        required=False,
        help_text="It passes the quorum and any freeze, and the approvers are told. It needs a reason.",
    )


@require_GET
def diff(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    number = forms.IntegerField(min_value=1, max_value=MAX_REVISION, required=False)
    try:
        before, after = (number.clean(request.GET.get(side)) for side in ("from", "to"))
    except forms.ValidationError:
        raise NotFound from None
    newer = get_revision(service, after)
    comparison = compare(get_revision(service, before or max(newer.number - 1, 1)), newer)
    numbers = service.revisions.values_list("number", flat=True)
    return service_tab(request, service, "diff", comparison=comparison, numbers=numbers)


def rollback(request: PageRequest, service_id: int, number: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    namespace = service.namespace
    revision, back = get_revision(service, number), reverse("service-timeline", args=[service.pk])
    form = RollbackForm(posted(request))
    if not has_emergency_role(request.user, namespace.team, namespace.environment):
        del form.fields["emergency"]
    if form.is_valid():
        with refusals_on(form):
            proposal = actions.roll_back(actor=request.user, service=service, revision=number, **form.cleaned_data)
            return show_proposal(request, proposal, back)
    context: dict[str, Any] = {
        "service": service,
        "revision": revision,
        "form": form,
        "back": back,
        "drift": drift_of(service),
        **freeze_context(service),
    }
    if not form.non_field_errors():
        try:
            plan = make_plan(request.user, actions.rollback_of(service, number))
            context |= plan_context(request, review_of(request.user, plan))
        except (InvalidInput, Conflict) as error:
            context["refusals"] = sentences_of(error)
    return render(request, "services/rollback.html", context, status=400 if form.errors else 200)


urlpatterns = [
    path("services/<int:service_id>/diff/", diff, name="service-diff"),
    path("services/<int:service_id>/revisions/<int:number>/rollback/", rollback, name="service-rollback"),
]
