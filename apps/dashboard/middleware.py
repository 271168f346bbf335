"""What holds for every page: a login is needed, and an action's refusal becomes a page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from controlplane.domain.errors import ModelwardError


class PageMiddleware(LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not view_func.__module__.startswith("apps.dashboard."):
            return None
        redirect = super().process_view(request, view_func, view_args, view_kwargs)
        # A poll must not draw the login page inside the page that it refreshes.
        return HttpResponseClientRefresh() if redirect and request.headers.get("HX-Request") else redirect

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ModelwardError):
            return render(request, "error.html", {"error": exception}, status=exception.status)
        return None
