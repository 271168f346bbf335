"""What the editor shows of a plan that a worker makes: its progress, and then a preview to page through."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from apps.changes.models import Action, Item, PlanJob
from apps.changes.queries import get_plan_job
from apps.dashboard.base import PAGE_SIZE, PageRequest, live_part
from apps.drift.queries import drift_met_by
from controlplane.domain.errors import NotFound
from controlplane.domain.json_types import JsonObject


@require_GET
def progress(request: PageRequest, job_id: UUID) -> HttpResponse:
    job = get_plan_job(request.user, job_id)
    if job.state != PlanJob.Progress.PLANNING:
        return HttpResponseClientRefresh()
    return live_part(request, "changes/planning_step.html", {"job": job})


def job_named_by(request: PageRequest) -> PlanJob | None:
    """A job is followed at the address of the editor that started it, so that it can come back to that editor."""
    if request.method != "GET" or "plan" not in request.GET:
        return None
    try:
        job_id = UUID(request.GET["plan"])
    except ValueError:
        raise NotFound from None
    return get_plan_job(request.user, job_id)


def preview_context(request: PageRequest, plan: JsonObject) -> dict[str, Any]:
    """`plan` is in the API's shape. Services with warnings come first, since few people read every page."""
    work = [item for item in plan["items"] if item["action"] != Action.NONE]
    drifted = drift_met_by(Item(service_id=item["service"], state=item["state"]) for item in work if item["service"])
    rows = [
        {**item, "meets_drift": item["service"] in drifted and item["action"] != Action.NONE}
        for item in plan["items"]
        if item["action"] != Action.NONE or item["warnings"]
    ]
    rows.sort(key=lambda row: not (row["warnings"] or row["meets_drift"]))
    return {
        "stored_plan": plan,
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "action_counts": sorted(Counter(item["action"] for item in work).items()),
        "unchanged_count": len(plan["items"]) - len(work),
        "restart_count": sum(item["restarts"] for item in work),
    }
