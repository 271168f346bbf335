"""All the verdicts of a change."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.changes.queries import get_change
from apps.changes.verifications import VerificationReview, verified_items
from apps.dashboard.base import PageRequest

_ON_A_PAGE = 20


@require_GET
def verifications(request: PageRequest, change_id: int) -> HttpResponse:
    change = get_change(request.user, change_id)
    page = Paginator(verified_items(request.user, change), _ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"change": change, "page": page, "verifications": [VerificationReview(item) for item in page]}
    return render(request, "changes/verifications.html", context)


urlpatterns = [
    path("changes/<int:change_id>/verifications/", verifications, name="change-verifications"),
]
