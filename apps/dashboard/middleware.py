"""What holds for every page: a login is needed, and an action's refusal becomes a page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from apps.dashboard.error_pages import offer_to_resend, refusal
from controlplane.domain.errors import ModelwardError
from controlplane.outages import DATABASE_OUTAGES, RETRY_AFTER, note_outage


class PageMiddleware(LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not view_func.__module__.startswith("apps.dashboard."):
            return None
        try:
            to_login = super().process_view(request, view_func, view_args, view_kwargs)
        except DATABASE_OUTAGES as cause:
            return _outage_page(cause)
        if to_login is None:
            return None
        # Going to the login page would lose what has been typed.
        if "HX-Request" in request.headers or "X-Requested-With" in request.headers:
            return HttpResponse(status=401)
        return offer_to_resend(request, 401) if request.method == "POST" else to_login

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ModelwardError):
            return refusal(request, exception)
        return _outage_page(exception) if isinstance(exception, DATABASE_OUTAGES) else None


def _outage_page(cause: Exception) -> HttpResponse:
    response = refusal(None, note_outage(cause))
    for name, value in RETRY_AFTER.items():
        response.headers[name] = value
    return response
