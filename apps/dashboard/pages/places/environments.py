"""Environments: their rules for approval, and their freezes."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.accounts.models import Team
from apps.clusters import actions, queries
from apps.clusters.models import Environment, Namespace
from apps.dashboard.base import PageRequest, page_of
from apps.dashboard.pages.places.editing import NAME_HELP, TypeTheName, edit, posted
from controlplane.domain.documents import dump_yaml
from controlplane.domain.freezes import WEEKDAYS, Schedule, time_zones
from controlplane.domain.verification.demands import describe_demand


def _number(name: str, **options: Any) -> forms.IntegerField:
    least, most = Environment.LIMITS[name]
    return forms.IntegerField(min_value=least, max_value=most, **options)


class RulesForm(forms.Form):
    approvals_required = _number(
        "approvals_required", initial=1, help_text="From the team's approvers, never from an author. 0: none."
    )
    approval_expiry_hours = _number(
        "approval_expiry_hours", label="Hours until an approval expires", required=False, help_text="Empty: never."
    )
    second_team = forms.ModelChoiceField(
        Team.objects.all(), required=False, empty_label="None", help_text="One of its approvers must approve too."
    )
    second_team_above_gpus = _number(
        "second_team_above_gpus", label="Ask it only when GPUs grow past", required=False, help_text="Empty: always."
    )
    emergency_role = forms.ChoiceField(
        choices=[("", "Nobody"), *((role, role.capitalize()) for role in Environment.EMERGENCY_ROLES)],
        required=False,
        help_text="The lowest role that may pass approvals and freezes in an emergency, with a reason.",
    )
    rollback_without_approval = forms.BooleanField(
        label="Rollback to the last healthy revision needs no approval", required=False
    )
    follows = forms.ModelChoiceField(
        Environment.objects.all(), required=False, empty_label="None", help_text="The environment before this one."
    )
    requires_pass = forms.BooleanField(
        label="Require a pass there",
        required=False,
        help_text="New content waits until it has passed verification in the environment before.",
    )
    verification = forms.CharField(
        required=False,
        strip=False,
        widget=forms.Textarea({"class": "code", "rows": 4}),
        help_text="What every release here must show, as in a document: errorRate: {max: 1%}, soak: 10m or "
        "rollback: true, one to a line.",
    )


class NewEnvironmentForm(RulesForm):
    name = forms.CharField(max_length=63, help_text=f"Such as staging or production. {NAME_HELP}")
    field_order = ["name"]


class _LocalMoment(forms.Field):
    """With no offset, unlike a DateTimeField: it is read in the freeze's zone."""

    widget = forms.DateTimeInput({"type": "datetime-local"})

    def to_python(self, value: Any) -> datetime | None:
        try:
            return datetime.fromisoformat(value) if value else None
        except ValueError:
            raise forms.ValidationError("Give a date and a time, such as 2030-12-24 18:00.") from None


class _FreezeForm(forms.Form):
    reason = forms.CharField(max_length=200, help_text="Shown on the changes that wait.")
    time_zone = forms.ChoiceField(choices=lambda: [(zone, zone) for zone in sorted(time_zones())], initial="UTC")


class OnceForm(_FreezeForm):
    starts_at = _LocalMoment(label="From")
    ends_at = _LocalMoment(label="Until")


class WeeklyForm(_FreezeForm):
    weekdays = forms.MultipleChoiceField(
        label="Starts on", choices=[(day, day.capitalize()) for day in WEEKDAYS], widget=forms.CheckboxSelectMultiple
    )
    start_time = forms.TimeField(label="From", widget=forms.TimeInput({"type": "time"}))
    end_time = forms.TimeField(
        label="Until",
        widget=forms.TimeInput({"type": "time"}),
        help_text="If it is not after the start, it is on the next day. 00:00 to 00:00 is the whole day.",
    )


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
        created = actions.create_environment(actor=request.user, **values)
        # Until the first grant, the list of clusters shows the next step.
        return created.get_absolute_url() if Namespace.objects.exists() else reverse("clusters")

    return edit(
        request,
        NewEnvironmentForm(posted(request)),
        save,
        done="The environment is created.",
        back=reverse("environments"),
        title="Create an environment",
        intro="It says what a change needs before it may land in the environment's namespaces.",
        submit="Create",
    )


def change(request: PageRequest, environment: str) -> HttpResponse:
    found = queries.get_environment(request.user, environment)
    initial = {name: getattr(found, name) for name in RulesForm.base_fields}
    initial["verification"] = dump_yaml(found.verification) if found.verification else ""
    return edit(
        request,
        RulesForm(posted(request), initial=initial),
        lambda values: actions.update_environment(actor=request.user, environment=found, **values).get_absolute_url(),
        done="The rules are saved.",
        back=found.get_absolute_url(),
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
        back=found.get_absolute_url(),
        title=f"Remove environment {found}",
        intro="Its freezes go with it.",
        submit="Remove",
        tone="danger",
    )


def add_freeze(request: PageRequest, environment: str, weekly: bool) -> HttpResponse:
    found = queries.get_environment(request.user, environment)

    def save(values: dict[str, Any]) -> None:
        reason = values.pop("reason")
        actions.add_freeze(actor=request.user, environment=found, reason=reason, schedule=Schedule(**values))

    return edit(
        request,
        (WeeklyForm if weekly else OnceForm)(posted(request)),
        save,
        done="The freeze is added.",
        back=found.get_absolute_url(),
        title=f"Freeze {found} {'every week' if weekly else 'once'}",
        intro="Changes can still be made and approved. They land when the freeze ends.",
        submit="Add the freeze",
    )


@require_POST
def remove_freeze(request: PageRequest, environment: str, freeze_id: int) -> HttpResponse:
    actions.remove_freeze(actor=request.user, freeze=queries.get_freeze(request.user, environment, freeze_id))
    messages.success(request, "The freeze is removed.")
    return redirect("environment", environment)
