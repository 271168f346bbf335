"""The results inside the jump-to dialog."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.dashboard.base import PageRequest
from apps.dashboard.navigation import links_for
from apps.overview.search import search

_ICONS = {
    "service": "box",
    "change": "git-pull-request",
    "preset": "layers",
    "cluster": "server",
    "environment": "shield-check",
    "team": "users",
}


@require_GET
def jump(request: PageRequest) -> HttpResponse:
    text = request.GET.get("search", "").strip()
    links = [link for group in links_for(request.user).values() for link in group]
    context = {
        "links": [link for link in links if text.lower() in link.label.lower()],
        "matches": [(_ICONS[each.kind], each) for each in search(request.user, text)],
    }
    return render(request, "components/jump_results.html", context)


urlpatterns = [path("jump/", jump, name="jump")]
