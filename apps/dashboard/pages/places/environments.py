"""Environments and their rules."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from apps.clusters import actions, queries
from apps.dashboard.base import PageRequest, page_of
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.places.editing import TypeTheName, crumbs_to, edit
from apps.dashboard.pages.places.rules_form import NewEnvironmentForm, RulesForm
from controlplane.domain.verification.demands import describe_demand

# Whoever makes the first one may well be alone, and nobody approves their own change.
_FIRST = {"name": "staging", "approvals_required": 0}


def environment_list(request: PageRequest) -> HttpResponse:
    page = page_of(request, queries.with_visible_namespaces(request.user, queries.visible_environments(request.user)))
    rows = [(environment, queries.frozen_until(environment, timezone.now())) for environment in page]
    return render(request, "places/environments.html", {"page": page, "rows": rows})


def environment_page(request: PageRequest, environment: str) -> HttpResponse:
    found, now = queries.get_environment(request.user, environment), timezone.now()
    context = {
        "environment": found,
        "now": now,
        "verification": describe_demand(found.verification),
        "frozen": queries.frozen_until(found, now),
        "freezes": [(freeze, freeze.schedule.span_from(now)) for freeze in found.freezes.all()],
        "page": page_of(request, queries.visible_namespaces(request.user).filter(environment=found)),
    }
    return render(request, "places/environment.html", context)


def create(request: PageRequest) -> HttpResponse:
    def save(values: dict[str, Any]) -> str:
        return actions.create_environment(actor=request.user, **values).get_absolute_url()

    return edit(
        request,
        NewEnvironmentForm(
            posted(request), initial={} if queries.visible_environments(request.user).exists() else _FIRST
        ),
        save,
        done="The environment is created.",
        crumbs=[(reverse("environments"), "Environments")],
        is_step=True,
        title="Create an environment",
        intro="It says what a change needs before it may land in the environment's namespaces.",
        submit="Create",
    )


def change(request: PageRequest, environment: str) -> HttpResponse:
    found = queries.get_environment(request.user, environment)
    return edit(
        request,
        RulesForm(posted(request), initial=RulesForm.initial_for(found)),
        lambda values: actions.update_environment(actor=request.user, environment=found, **values).get_absolute_url(),
        done="The rules are saved.",
        crumbs=crumbs_to(found),
        title=f"Rules of {found}",
    )


def remove(request: PageRequest, environment: str) -> HttpResponse:
    found = queries.get_environment(request.user, environment)

    def save(_: object) -> str:
        actions.remove_environment(actor=request.user, environment=found)
        return reverse("environments")

    return edit(
        request,
        TypeTheName(request, found.name),
        save,
        done=f"Environment {found} is removed.",
        crumbs=crumbs_to(found),
        title=f"Remove environment {found}",
        intro="Its freezes go with it.",
        submit="Remove",
        tone="danger",
    )
