"""Model servers that Modelward does not manage, and importing them."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.access import require_role, teams_of
from apps.accounts.models import Role
from apps.changes.planning import make_plan
from apps.changes.review import review_of
from apps.clusters.queries import get_cluster, get_namespace, visible_clusters, visible_namespaces
from apps.configs.queries import get_service
from apps.dashboard.base import PageRequest, refusals_as_messages, refusals_on
from apps.dashboard.pages.changes.plans import plan_context
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.drift.discovery import discover, find_discovered
from apps.releases.actions import propose
from apps.releases.importing import import_request, turn_metrics_on
from controlplane.domain.errors import Unavailable
from controlplane.domain.importing.documents import preview_of
from controlplane.domain.importing.tools import Claim
from controlplane.domain.plain_text import storable
from controlplane.domain.spec.scalars import NAME_PATTERN


class ImportForm(forms.Form):
    service = forms.RegexField(
        f"^(?:{NAME_PATTERN})$",
        label="Service name",
        help_text="The objects keep their own names.",
        error_messages={"invalid": "Use at most 63 lower-case letters, digits and inner hyphens."},
    )

    def __init__(self, *arguments: Any, claim: Claim | None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if claim:
            tool = claim.tool_title
            self.fields["take_from"] = forms.BooleanField(
                label=f"Take it from {tool}, although its marks are still there",
                help_text=f"Unless {tool} has let go, it may undo your changes or delete the objects.",
                error_messages={"required": f"Make {tool} let go first, or tick this."},
            )


@require_GET
def discovery(request: PageRequest) -> HttpResponse:
    """Each cluster's part loads by itself, so that a slow one holds up no other."""
    clusters = visible_clusters(request.user)
    chosen, namespace = (storable(request.GET.get(name, "")) for name in ("cluster", "namespace"))
    places = visible_namespaces(request.user)
    shown = clusters.filter(pk__in=(places.filter(name=namespace) if namespace else places).values("cluster"))
    context = {
        "clusters": clusters,
        "namespaces": sorted(set(places.values_list("name", flat=True))),
        "shown": shown.filter(name=chosen) if chosen else shown,
    }
    return render(request, "discovery/clusters.html", context)


@require_GET
def discovered(request: PageRequest, cluster: str) -> HttpResponse:
    place, namespace = get_cluster(request.user, cluster), storable(request.GET.get("namespace", ""))
    context: dict[str, Any] = {"cluster": place}
    editable = visible_namespaces(request.user).filter(cluster=place, team__in=teams_of(request.user, Role.EDITOR))
    context["editable"] = set(editable.values_list("name", flat=True))
    try:
        found = discover(request.user, place, namespace=namespace, everything=bool(request.GET.get("all")))
    except Unavailable as error:
        context["error"] = error.detail
    else:
        search = request.GET.get("search", "").strip().lower()
        rows = [each for each in found.results if search in f"{each.name} {each.image or ''}".lower()]
        context |= {
            "found": found,
            # What can be imported at once comes first.
            "rows": sorted(rows, key=lambda each: (bool(each.obstacle), bool(each.claim))),
            "free": sum(not each.obstacle and not each.claim for each in rows),
            "claims": Counter(each.claim.tool_title for each in rows if each.claim).most_common(),
        }
    return render(request, "discovery/table.html", context)


def workload(request: PageRequest, cluster: str, namespace: str, kind: str, name: str) -> HttpResponse:
    place = get_namespace(request.user, cluster, namespace)
    require_role(request.user, place.team, Role.EDITOR)
    found = find_discovered(place, kind, name)
    is_post, suggested = request.method == "POST", {"service": found.service}
    # Where nothing has to be decided first, the page opens with its plan.
    unasked = None if found.claim or found.obstacle else suggested
    form = ImportForm(request.POST if is_post else unasked, claim=found.claim, initial=suggested)
    context: dict[str, Any] = {"place": place, "found": found, "form": form}
    if form.is_valid():
        with refusals_on(form):
            wanted = import_request(
                actor=request.user,
                namespace=place,
                found=found,
                service=form.cleaned_data["service"],
                take_from=found.claim.tool if found.claim else "",
            )
            if is_post and "preview" not in request.POST:
                return show_proposal(request, propose(actor=request.user, request=wanted), reverse("discovery"))
            plan = make_plan(request.user, wanted)
            context |= plan_context(request, review_of(request.user, plan))
            context["is_as_found"] = all(item.takes_over and not item.diff and not item.restarts for item in plan.items)
    context["preview"] = preview_of(found, form.cleaned_data["service"] if form.is_valid() else "")
    return render(request, "discovery/workload.html", context, status=400 if is_post and form.errors else 200)


@require_POST
def enable_metrics(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    with refusals_as_messages(request):
        return show_proposal(request, turn_metrics_on(actor=request.user, service=service), service.get_absolute_url())
    return redirect(service)


_CLUSTER = "discovery/clusters/<slug:cluster>/"

urlpatterns = [
    path("discovery/", discovery, name="discovery"),
    path(_CLUSTER, discovered, name="discovered"),
    path(f"{_CLUSTER}namespaces/<slug:namespace>/<str:kind>/<str:name>/", workload, name="discovered-workload"),
    path("services/<int:service_id>/metrics/enable/", enable_metrics, name="service-metrics-enable"),
]
