"""What the page views share."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from apps.accounts.models import User
from controlplane.domain.errors import Conflict, InvalidInput, ModelwardError, Unavailable

PAGE_SIZE = 50


class PageRequest(HttpRequest):
    """A request that the middleware has found to be signed in."""

    user: User


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def live_part(request: HttpRequest, template: str, context: Mapping[str, Any]) -> HttpResponse:
    """Answers the poll of an element with `data-live`: 204 when it would look the same, so that focus stays put.

    The template must hold no `csrf_token`, which differs each time: static/js/forms.js adds it to every form.
    """
    html = render_to_string(template, context, request)
    version = hashlib.sha256(html.encode()).hexdigest()[:16]
    # A part often has its page's address, and Back would show whichever answer the browser stored last.
    headers = {"X-Live-Version": version, "Cache-Control": "no-store"}
    if request.headers.get("X-Live-Version") == version:
        return HttpResponse(status=204, headers=headers)
    return HttpResponse(html, headers=headers)


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Shows an action's refusal on the form, which keeps what was typed. Return from inside the block on success."""
    try:
        yield
    except (InvalidInput, Conflict, Unavailable) as error:
        for problem in error.problems:
            known = problem.field in form.fields
            form.add_error(problem.field if known else None, problem.message if known else str(problem))
        if not error.problems:
            form.add_error(None, error.detail)


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """For a button with no form of its own: shows the refusal on the page that follows."""
    try:
        yield
    except (InvalidInput, Conflict, Unavailable) as error:
        for text in sentences_of(error):
            messages.error(request, text)


def sentences_of(error: ModelwardError) -> list[str]:
    return [str(problem) for problem in error.problems] or [error.detail]


def require_valid_address(query: forms.BaseForm) -> None:
    if not query.is_valid():
        raise InvalidInput(f"The address has a bad value for {', '.join(query.errors)}. Remove it and try again.")
