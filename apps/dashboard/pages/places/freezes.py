"""Adding, changing and removing an environment's freezes."""

from dataclasses import asdict
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from apps.clusters import actions, queries
from apps.dashboard.base import PageRequest
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.places.editing import crumbs_to, edit
from controlplane.domain.freezes import WEEKDAYS, Schedule, time_zones

_INTRO = "Changes can still be made and approved. They land when the freeze ends."


class _LocalMoment(forms.Field):
    """With no offset, unlike a DateTimeField: it is read in the freeze's zone."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")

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
    start_time = forms.TimeField(label="From", widget=forms.TimeInput({"type": "time"}, format="%H:%M"))
    end_time = forms.TimeField(
        label="Until",
        widget=forms.TimeInput({"type": "time"}, format="%H:%M"),
        help_text="If it is not after the start, it is on the next day. 00:00 to 00:00 is the whole day.",
    )


def add(request: PageRequest, environment: str, weekly: bool) -> HttpResponse:
    found = queries.get_environment(request.user, environment)

    def save(values: dict[str, Any]) -> None:
        reason = values.pop("reason")
        actions.add_freeze(actor=request.user, environment=found, reason=reason, schedule=Schedule(**values))

    return edit(
        request,
        (WeeklyForm if weekly else OnceForm)(posted(request)),
        save,
        done="The freeze is added.",
        title=f"Freeze {found} {'every week' if weekly else 'once'}",
        crumbs=crumbs_to(found),
        intro=_INTRO,
        submit="Add the freeze",
    )


def change(request: PageRequest, environment: str, freeze_id: int) -> HttpResponse:
    freeze = queries.get_freeze(request.user, environment, freeze_id)
    initial = {
        name: value.astimezone(ZoneInfo(freeze.time_zone)) if isinstance(value, datetime) else value
        for name, value in asdict(freeze.schedule).items()
    }

    def save(values: dict[str, Any]) -> None:
        reason = values.pop("reason")
        actions.update_freeze(actor=request.user, freeze=freeze, reason=reason, schedule=Schedule(**values))

    return edit(
        request,
        (WeeklyForm if freeze.weekdays else OnceForm)(posted(request), initial={**initial, "reason": freeze.reason}),
        save,
        done="The freeze is saved.",
        title=f"Edit a freeze of {freeze.environment}",
        crumbs=crumbs_to(freeze.environment),
        intro=_INTRO,
    )


@require_POST
def remove(request: PageRequest, environment: str, freeze_id: int) -> HttpResponse:
    actions.remove_freeze(actor=request.user, freeze=queries.get_freeze(request.user, environment, freeze_id))
    messages.success(request, "The freeze is removed.")
    return redirect("environment", environment)
