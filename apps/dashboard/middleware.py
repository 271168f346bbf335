"""What holds for every page: a login is needed, and an action's refusal becomes a page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django_htmx.http import HttpResponseClientRefresh

from controlplane.domain.errors import ModelwardError
from controlplane.outages import DATABASE_OUTAGES, RETRY_AFTER, note_outage


class PageMiddleware(LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not view_func.__module__.startswith("apps.dashboard."):
            return None
        try:
            redirect = super().process_view(request, view_func, view_args, view_kwargs)
        except DATABASE_OUTAGES as cause:
            return _outage_page(cause)
        # A poll must not draw the login page inside the page that it refreshes.
        return HttpResponseClientRefresh() if redirect and request.headers.get("HX-Request") else redirect

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ModelwardError):
            return render(request, "error.html", {"error": exception}, status=exception.status)
        return _outage_page(exception) if isinstance(exception, DATABASE_OUTAGES) else None


def _outage_page(cause: Exception) -> HttpResponse:
    """Drawn without the request, whose user and messages are in the database."""
    return HttpResponse(render_to_string("error.html", {"error": note_outage(cause)}), status=503, headers=RETRY_AFTER)
