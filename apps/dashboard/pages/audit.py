"""The audit trail."""

import json

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from apps.accounts.queries import visible_events
from apps.audit.models import AuditEvent
from apps.changes.trail import TrailFilter
from apps.dashboard.base import PageRequest, page_of

# Enough to tell two apart. The exports have the whole.
_DIGEST_LENGTH = 12


def events(request: PageRequest) -> HttpResponse:
    filters = TrailFilter(request.GET, visible_events(request.user))
    problems = filters.errors
    page = page_of(request, filters.qs.none() if problems else filters.qs)
    context = {"page": page, "rows": [(event, _details(event)) for event in page], "problems": problems}
    return render(request, "audit/events.html", context, status=400 if problems else 200)


def _details(event: AuditEvent) -> list[tuple[str, str]]:
    return [
        (name.replace("_", " "), str(value)[:_DIGEST_LENGTH] if name == "digest" else _in_words(value))
        for name, value in sorted(event.detail.items())
        if value not in (None, "", [], {})
    ]


def _in_words(value: object) -> str:
    match value:
        case None | "" | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case list():
            return ", ".join(map(_in_words, value))
        case {"from": before, "to": after}:
            return f"{_in_words(before)} → {_in_words(after)}"
    return json.dumps(value, ensure_ascii=False)


urlpatterns = [path("audit/", events, name="audit")]
