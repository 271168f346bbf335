"""What the chart scripts load. No page waits for any of it."""

import gzip
from functools import cache
from importlib.metadata import version
from importlib.resources import files

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import etag, require_safe
from django.views.decorators.vary import vary_on_headers

from apps.accounts.access import has_role
from apps.accounts.models import Role, User
from apps.configs.models import Service
from apps.configs.queries import get_service
from apps.dashboard.base import PageRequest
from apps.metrics import traffic
from apps.metrics.charts import comparable_services, service_charts, subject_for
from apps.metrics.sharing import StillReading
from controlplane.domain.errors import InvalidInput, NotFound
from controlplane.domain.panels.diagnosis import Reason
from controlplane.domain.panels.splits import Split, splits_of
from controlplane.domain.panels.timing import DEFAULT_RANGE, RANGES

# After this the script is told to ask again, so that a slow Prometheus does not use up the web threads.
_PATIENCE_SECONDS = 1.0


class ChartChoices(forms.Form):
    split = forms.TypedChoiceField(choices=[(s, s) for s in Split], coerce=Split, required=False, empty_value=None)
    compare = forms.IntegerField(required=False)


def _json(content: object, status: int = 200) -> JsonResponse:
    return JsonResponse(content, status=status, safe=False, json_dumps_params={"default": vars})


@require_safe
def controls(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    context = {
        "service": service,
        "ranges": RANGES,
        "default_range": DEFAULT_RANGE,
        "splits": splits_of(subject_for(service)),
        "others": comparable_services(request.user, service),
    }
    return render(request, "metrics/controls.html", context)


@require_safe
@never_cache
def chart_data(request: PageRequest, service_id: int) -> HttpResponse:
    service, choices = get_service(request.user, service_id), ChartChoices(request.GET)
    try:
        if not choices.is_valid():
            raise InvalidInput("The address asks for an unknown split or comparison. Choose one above.")
        other_id = choices.cleaned_data["compare"]
        charts = service_charts(
            service,
            range=request.GET.get("range") or DEFAULT_RANGE,
            split=choices.cleaned_data["split"],
            other=get_service(request.user, other_id) if other_id else None,
            patience=_PATIENCE_SECONDS,
        )
    except StillReading:
        return _json({}, 202)
    except InvalidInput as error:
        return _json({"detail": error.detail}, 400)
    except NotFound:
        return _json({"detail": "The service to compare with was not found. Choose another above."}, 404)
    reason = charts.problem.reason if charts.problem else None
    # Why a scrape fails often shows in the pods' events.
    has_events = reason == Reason.TARGET_DOWN and service.namespace.cluster.reachable
    events = reverse("api:events", args=[service.pk]) if has_events else None
    return _json({**vars(charts), "fix": reason and _fix(request.user, service, reason), "events": events})


def _fix(user: User, service: Service, reason: Reason) -> dict[str, object] | None:
    """A link to where this user can mend it, or with `post` a button that proposes the remedy."""
    cluster, may_edit = service.namespace.cluster.name, has_role(user, service.namespace.team, Role.EDITOR)
    match reason:
        case Reason.NO_PROMETHEUS | Reason.PROMETHEUS_FAILED if user.is_superuser:
            return {"text": "Open the Prometheus settings", "url": reverse("prometheus", args=[cluster])}
        case Reason.NO_TARGET:
            return {"text": "Get the scrape config", "url": f"{reverse('metrics-exports')}?cluster={cluster}"}
        case Reason.MONITORING_OFF if may_edit:
            url = reverse("service-metrics-enable", args=[service.pk])
            return {"text": "Turn monitoring on", "url": url, "post": True}
        case Reason.TARGET_DOWN | Reason.SOME_TARGETS_DOWN | Reason.NOT_RUNNING:
            return {"text": "See the pods", "url": reverse("service-pods", args=[service.pk])}
        case Reason.NO_METRICS if may_edit:
            return {"text": "Edit the service", "url": reverse("service-edit", args=[service.pk])}
    return None


@require_safe
@never_cache
def traffic_data(request: PageRequest) -> HttpResponse:
    ids = traffic.service_ids(request.GET.get("services", ""))
    return _json(traffic.fleet_traffic(request.user, ids, _PATIENCE_SECONDS))


@cache
def _plotly_bundle() -> bytes:
    bundle = files("plotly") / "package_data" / "plotly.min.js"
    return gzip.compress(bundle.read_bytes(), compresslevel=6)


@require_safe
@cache_control(private=True, max_age=24 * 3600)
@vary_on_headers("Accept-Encoding")
@etag(lambda request: f'W/"{version("plotly")}"')
def plotly_script(request: HttpRequest) -> HttpResponse:
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_plotly_bundle(), content_type="text/javascript", headers={"Content-Encoding": "gzip"})
    return HttpResponse(gzip.decompress(_plotly_bundle()), content_type="text/javascript")


urlpatterns = [
    path("services/<int:service_id>/charts/controls/", controls, name="chart-controls"),
    path("services/<int:service_id>/charts/data/", chart_data, name="chart-data"),
    path("metrics/traffic/", traffic_data, name="traffic-data"),
    path("metrics/plotly.min.js", plotly_script, name="plotly"),
]
