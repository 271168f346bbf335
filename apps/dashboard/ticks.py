"""The ticks of a refused bulk action, kept for the list that is shown next."""

from django.http import HttpRequest

from apps.configs.queries import MOST_AT_ONCE

_KEY = "ticked_services"


def keep_ticks(request: HttpRequest) -> None:
    request.session[_KEY] = [each for each in request.POST.getlist("services")[:MOST_AT_ONCE] if each.isdecimal()]


def take_ticks(request: HttpRequest) -> list[str]:
    return list(request.session.pop(_KEY, []))
