"""A model in every place, and promoting it from one to others."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_GET

from apps.changes.namesakes import namesakes_of, onward_places
from apps.changes.passes import verdict_of
from apps.changes.planning import make_plan
from apps.changes.requests import MAX_WAVE_SIZE
from apps.changes.review import review_of
from apps.clusters.models import Namespace
from apps.configs.models import Service
from apps.configs.queries import get_editable_service, get_service
from apps.dashboard.base import PageRequest, refusals_on
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.changes.plans import plan_context
from apps.dashboard.pages.changes.proposals import FORCE_LABEL, show_proposal
from apps.dashboard.pages.service_frame import service_tab
from apps.releases import actions

_REVISIONS_TO_OFFER = 50


class PromotionForm(forms.Form):
    revision = forms.TypedChoiceField(coerce=int)
    clusters = forms.MultipleChoiceField(label="To", widget=forms.CheckboxSelectMultiple)
    namespace = forms.ChoiceField(
        required=False, help_text="Needed only where the team has several, and none of this name."
    )
    wave_size = forms.IntegerField(label="Places at once", min_value=1, max_value=MAX_WAVE_SIZE, required=False)
    force = forms.BooleanField(label=FORCE_LABEL, required=False)


@require_GET
def places(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    can_go_on = bool(service.applied_revision and onward_places(service))
    return service_tab(request, service, "places", rows=namesakes_of(request.user, service), can_go_on=can_go_on)


def promote(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    onward, back = onward_places(service), reverse("service-places", args=[service.pk])
    form = _form(request, service, onward)
    context: dict[str, Any] = {"service": service, "form": form, "back": back, "has_places": bool(onward)}
    if form.is_valid():
        with refusals_on(form):
            wanted = actions.promotion_of(service, **form.cleaned_data)
            if "preview" not in request.POST:
                return show_proposal(request, actions.propose(actor=request.user, request=wanted), back)
            context |= plan_context(request, review_of(request.user, make_plan(request.user, wanted)))
    return render(request, "services/promote.html", context, status=400 if form.errors else 200)


def _form(request: PageRequest, service: Service, onward: list[Namespace]) -> PromotionForm:
    environments: dict[str, set[str]] = {}
    for namespace in onward:
        environments.setdefault(namespace.cluster.name, set()).add(namespace.environment.name)
    following = [
        each.cluster.name for each in onward if each.environment.follows_id == service.namespace.environment_id
    ]
    initial = {"revision": service.applied_revision and service.applied_revision.number, "clusters": following}
    form = PromotionForm(posted(request), initial=initial)
    revisions = service.revisions.prefetch_related("items")[:_REVISIONS_TO_OFFER]
    choices = {
        "revision": [
            (each.number, f"Revision {each.number}: {verdict_of(each) or 'no verdict'}") for each in revisions
        ],
        "clusters": [
            (name, name if names == {name} else f"{name} ({', '.join(sorted(names))})")
            for name, names in environments.items()
        ],
        "namespace": [("", "Not chosen"), *((name, name) for name in sorted({each.name for each in onward}))],
    }
    for name, offered in choices.items():
        form.fields[name].choices = offered  # type: ignore[attr-defined]
    if len(environments) < 2:
        del form.fields["wave_size"]
    if {each.name for each in onward} == {service.namespace.name}:
        del form.fields["namespace"]
    return form


urlpatterns = [
    path("services/<int:service_id>/places/", places, name="service-places"),
    path("services/<int:service_id>/promote/", promote, name="service-promote"),
]
