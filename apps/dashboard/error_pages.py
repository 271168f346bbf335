"""The pages that say why a request came to nothing."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

from controlplane.domain.errors import ModelwardError

_LOOKS = {403: ("lock", "Not allowed"), 404: ("search-x", "Not found"), 503: ("cloud-off", "Not available just now")}
_OTHERWISE = ("triangle-alert", "That did not work")
_MISSING = "There is no such page, or it belongs to another team."


def error_page(request: HttpRequest | None, status: int, explanation: str) -> HttpResponse:
    """With no request it has no sidebar, and so needs no database."""
    symbol, heading = _LOOKS.get(status, _OTHERWISE)
    context = {"status": status, "symbol": symbol, "heading": heading, "explanation": explanation}
    return HttpResponse(render_to_string("error.html", context, request), status=status)


def refusal(request: HttpRequest | None, error: ModelwardError) -> HttpResponse:
    return error_page(request, error.status, _MISSING if error.status == 404 else error.detail)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    explanation = "The request is malformed or too large, or names a host that is not in MODELWARD_ALLOWED_HOSTS."
    return error_page(None, 400, explanation)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "Your account may not do this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request if hasattr(request, "user") else None, 404, _MISSING)


def server_error(request: HttpRequest) -> HttpResponse:
    explanation = "Modelward failed, and its log has the cause. Your models are not affected."
    if request.method == "POST":
        explanation += " Go back to what you typed, or reload this page to send it again."
    return error_page(None, 500, explanation)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A form without a valid CSRF token. One from another site must not be offered for sending with a click."""
    if request.headers.get("Origin") in (settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}"):
        return offer_to_resend(request, 403)
    return error_page(request, 403, "This form did not come from this site. Go back, and reload the page.")


def offer_to_resend(request: HttpRequest, status: int) -> HttpResponse:
    fields = [(name, value) for name, values in request.POST.lists() for value in values]
    context = {"fields": [field for field in fields if field[0] != "csrfmiddlewaretoken"]}
    response = render(request, "registration/resend.html", context, status=status)
    add_never_cache_headers(response)
    return response
