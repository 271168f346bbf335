"""What the review page and the editor's preview both show of a plan."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from apps.changes.models import Action
from apps.changes.review import Review
from apps.changes.rollout import stages_of
from apps.changes.verifications import VerificationReview, verified_items
from apps.dashboard.base import PAGE_SIZE
from apps.drift.queries import drift_met_by

_MOST_SHOWN = 5


def plan_context(request: HttpRequest, review: Review) -> dict[str, Any]:
    work = [item for item in review.items if item.action != Action.NONE]
    page = Paginator(work, PAGE_SIZE).get_page(request.GET.get("page"))
    drift = drift_met_by(page)
    return {
        "review": review,
        "page": page,
        "entries": [(item, drift.get(item.service_id, [])) for item in page],
        "unchanged": [item for item in review.items if item.action == Action.NONE],
        "stages": stages_of(review.change, review.items),
        "restart_count": sum(item.restarts for item in work),
        "override_count": sum(bool(item.preset_overrides) for item in review.items),
    }


def rollout_context(review: Review) -> dict[str, Any]:
    verified = verified_items(review.user, review.change)
    begun = verified.exclude(verification=None)[:_MOST_SHOWN]
    stoppers = [item for item in review.items if item.stopped_waves]
    return {
        "review": review,
        "stages": stages_of(review.change, review.items),
        "stoppers": stoppers[-_MOST_SHOWN:],
        "undone": next((item.undoes for item in review.items if item.undoes_id), None),
        "verifications": [VerificationReview(item) for item in begun],
        "verified_count": verified.count(),
    }
