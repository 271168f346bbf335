"""Waves and verdicts of a change."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.changes.queries import get_change
from apps.changes.review import review_of
from apps.changes.verifications import VerificationReview, verified_items
from apps.dashboard.base import PageRequest, live_part
from apps.dashboard.pages.changes.plans import rollout_context

_ON_A_PAGE = 20


@require_GET
def rollout(request: PageRequest, change_id: int) -> HttpResponse:
    review = review_of(request.user, get_change(request.user, change_id), in_outline=True)
    return live_part(request, "changes/rollout.html", rollout_context(review))


@require_GET
def verifications(request: PageRequest, change_id: int) -> HttpResponse:
    change = get_change(request.user, change_id)
    page = Paginator(verified_items(request.user, change), _ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"change": change, "page": page, "verifications": [VerificationReview(item) for item in page]}
    return render(request, "changes/verifications.html", context)


urlpatterns = [
    path("changes/<int:change_id>/rollout/", rollout, name="change-rollout"),
    path("changes/<int:change_id>/verifications/", verifications, name="change-verifications"),
]
