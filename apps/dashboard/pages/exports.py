"""The pages that offer services as documents or plain manifests."""

from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.configs.exports import Form, export_service
from apps.configs.filters import ServiceFilter
from apps.configs.queries import get_service, visible_services
from apps.dashboard.base import PageRequest, require_valid_address
from apps.dashboard.pages.service_frame import service_tab


@require_GET
def fleet_export(request: PageRequest) -> HttpResponse:
    chosen = ServiceFilter(request.GET, visible_services(request.user).filter(removal=""))
    require_valid_address(chosen.form)
    counts = (
        chosen.qs.order_by("namespace__cluster__name").values_list("namespace__cluster__name").annotate(Count("id"))
    )
    filters = QueryDict(mutable=True)
    filters.update({name: value for name, value in chosen.form.cleaned_data.items() if value and name != "ordering"})
    context = {"counts": counts, "total": sum(count for _, count in counts), "filters": filters}
    return render(request, "services/fleet_export.html", context)


@require_GET
def service_export(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    return service_tab(request, service, "export", **{form.value: export_service(service, form) for form in Form})


urlpatterns = [
    path("services/export/", fleet_export, name="fleet-export"),
    path("services/<int:service_id>/export/", service_export, name="service-export"),
]
