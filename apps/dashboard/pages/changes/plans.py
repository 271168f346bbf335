"""What the review page and the editor's preview both show of a plan."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from apps.changes.models import Action, Item
from apps.changes.outlines import in_full
from apps.changes.review import Review
from apps.changes.rollout import Rollout, stages_of
from apps.changes.verifications import VerificationReview, verified_items
from apps.dashboard.base import PAGE_SIZE
from apps.drift.queries import drift_met_by

_MOST_SHOWN = 5
# Each brings its diffs.
_ITEMS_ON_A_PAGE = 20


def plan_context(request: HttpRequest, review: Review) -> dict[str, Any]:
    page = page_of_work(request, review)
    drift = drift_met_by(page)
    unchanged = [item for item in review.items if item.action == Action.NONE]
    return {
        "review": review,
        "page": page,
        "entries": [(item, drift.get(item.service_id, [])) for item in page],
        "unchanged": in_full(unchanged[:PAGE_SIZE]),
        "unchanged_count": len(unchanged),
        "stages": _stages(review),
        "restart_count": sum(item.restarts for item in review.items),
        "override_count": review.preset_edits and sum(bool(item.preset_overrides) for item in in_full(review.items)),
    }


def page_of_work(request: HttpRequest, review: Review, *, with_renderings: bool = True) -> Page[Any]:
    work = [item for item in review.items if item.action != Action.NONE]
    page: Page[Any] = Paginator(work, _ITEMS_ON_A_PAGE).get_page(request.GET.get("page"))
    page.object_list = in_full(list(page), with_renderings=with_renderings)
    return page


def rollout_context(review: Review) -> dict[str, Any]:
    verified = verified_items(review.user, review.change)
    begun = verified.exclude(verification=None)[:_MOST_SHOWN]
    stoppers = [item for item in review.items if item.stopped_waves]
    undoing = in_full([item for item in review.items if item.undoes_id][:1])
    return {
        "review": review,
        "stages": _stages(review),
        "stoppers": in_full(stoppers[-_MOST_SHOWN:]),
        "undone": undoing[0].undoes if undoing else None,
        "verifications": [VerificationReview(item) for item in begun],
        "verified_count": verified.count(),
    }


def _stages(review: Review) -> list[tuple[Item, Rollout]]:
    if not review.change.wave_size and not review.paused_gates:
        return []
    stages = stages_of(review.change, review.items)
    firsts = in_full([first for first, _ in stages], with_renderings=False)
    return list(zip(firsts, (counts for _, counts in stages), strict=False))
