"""What the review page and the editor's preview both show of a plan."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from apps.changes.models import Action
from apps.changes.review import Review
from apps.dashboard.base import PAGE_SIZE
from apps.drift.queries import drift_met_by


def plan_context(request: HttpRequest, review: Review) -> dict[str, Any]:
    work = [item for item in review.items if item.action != Action.NONE]
    page = Paginator(work, PAGE_SIZE).get_page(request.GET.get("page"))
    drift = drift_met_by(page)
    return {
        "review": review,
        "page": page,
        "entries": [(item, drift.get(item.service_id, [])) for item in page],
        "unchanged": [item for item in review.items if item.action == Action.NONE],
        "restart_count": sum(item.restarts for item in work),
        "override_count": sum(bool(item.preset_overrides) for item in review.items),
    }
