"""A service's overview, status and config, and deleting it."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.configs.endpoints import service_endpoint
from apps.configs.queries import get_editable_service, get_revision, get_service
from apps.dashboard.base import PageRequest, live_part, refusals_on
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.dashboard.pages.service_frame import freeze_context, service_tab, status_context
from apps.releases import actions
from controlplane.domain.documents import dump_yaml


class DeletionForm(forms.Form):
    name = forms.CharField(label="Type the service's name to confirm")
    keep_objects = forms.BooleanField(label="Leave its objects running in the cluster", required=False)


@require_GET
def overview(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    return service_tab(request, service, "overview", endpoint=service_endpoint(service))


@require_GET
def status(request: PageRequest, service_id: int) -> HttpResponse:
    return live_part(request, "services/status.html", status_context(request, get_service(request.user, service_id)))


@require_GET
def config(request: PageRequest, service_id: int, number: int | None = None) -> HttpResponse:
    service = get_service(request.user, service_id)
    revision = get_revision(service, number)
    objects = "---\n".join(map(dump_yaml, revision.rendering.objects_to_apply))
    numbers = service.revisions.values_list("number", flat=True)
    chosen_first = sorted(revision.rendering.values, key=lambda each: each["layer"] == "defaults")
    return service_tab(
        request, service, "config", revision=revision, values=chosen_first, objects=objects, numbers=numbers
    )


def delete(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    form = DeletionForm(posted(request))
    if form.is_valid() and form.cleaned_data["name"] != service.name:
        form.add_error("name", f"That is not {service.name}.")
    if form.is_valid():
        with refusals_on(form):
            keep_objects = form.cleaned_data["keep_objects"]
            proposal = actions.delete_service(actor=request.user, service=service, keep_objects=keep_objects)
            return show_proposal(request, proposal, service.get_absolute_url())
    context = {"service": service, "form": form, **freeze_context(service)}
    return render(request, "services/delete.html", context, status=400 if form.errors else 200)


urlpatterns = [
    path("services/<int:service_id>/", overview, name="service"),
    path("services/<int:service_id>/status/", status, name="service-status"),
    path("services/<int:service_id>/config/", config, name="service-config"),
    path("services/<int:service_id>/revisions/<int:number>/", config, name="service-revision"),
    path("services/<int:service_id>/delete/", delete, name="service-delete"),
]
