"""The part of a change's page that moves: its approvals, its rollout and its verdicts."""

from typing import Any

from django.http import HttpRequest

from apps.changes.arrival import is_watched, steps_of
from apps.changes.models import State
from apps.changes.outlines import AnyItem, in_full
from apps.changes.review import Review
from apps.changes.rollout import progress_of
from apps.changes.verifications import VerificationReview, verified_items
from apps.dashboard.pages.changes.plans import page_of_work, stages_with_places

_MOST_SHOWN = 5


def progress_context(request: HttpRequest, review: Review) -> dict[str, Any]:
    has_begun = any(item.state != State.PENDING for item in review.work)
    verified = verified_items(review.user, review.change)
    verified_count = verified.count() if has_begun else 0
    begun = verified.exclude(verification=None)[:_MOST_SHOWN] if verified_count else []
    stoppers = [item for item in review.items if item.stopped_waves]
    undoing = in_full([item for item in review.items if item.undoes_id][:1], with_renderings=False)
    rows = in_full(_worth_a_row(request, review), with_renderings=False) if has_begun else []
    return {
        "review": review,
        "stages": stages_with_places(review),
        "rows": [(item, is_watched(item), steps_of(item)) for item in rows],
        "halted": {gate.pk for gate in review.paused_gates},
        "stoppers": in_full(stoppers[-_MOST_SHOWN:], with_renderings=False),
        "undone": undoing[0].undoes if undoing else None,
        "verifications": [VerificationReview(item) for item in begun],
        "verified_count": verified_count,
    }


def _worth_a_row(request: HttpRequest, review: Review) -> list[AnyItem]:
    """Those of the page that is being read, after the first few of any other page that failed or are rolling."""
    on_page = list(page_of_work(request, review))
    shown = {item.pk for item in on_page}
    elsewhere = [(progress_of(item.state, item.outcome), item) for item in review.work if item.pk not in shown]
    urgent = [item for wanted in ("failed", "rolling") for progress, item in elsewhere if progress == wanted]
    return [*urgent[:_MOST_SHOWN], *on_page]
