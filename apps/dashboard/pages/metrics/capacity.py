"""The capacity page, and the admin's prices."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from apps.accounts.access import require_admin, teams_of
from apps.accounts.models import Role
from apps.clusters.queries import visible_clusters
from apps.dashboard.base import PageRequest, page_of, refusals_on, require_valid_address
from apps.dashboard.form_pages import form_page, posted
from apps.dashboard.ticks import take_ticks
from apps.metrics import capacity

_PERIODS = (1, 7, capacity.DEFAULT_DAYS, 90, 365)


class CapacityChoices(forms.Form):
    days = forms.IntegerField(required=False, min_value=1, max_value=capacity.MOST_DAYS)
    team = forms.CharField(required=False)
    cluster = forms.CharField(required=False)
    idle = forms.NullBooleanField(required=False)
    ordering = forms.ChoiceField(required=False, choices=[(each, each) for each in capacity.ORDERINGS])


@require_safe
def overview(request: PageRequest) -> HttpResponse:
    form = CapacityChoices(request.GET)
    require_valid_address(form)
    chosen: dict[str, Any] = {"days": capacity.DEFAULT_DAYS, "ordering": capacity.DEFAULT_ORDERING}
    chosen |= {name: value for name, value in form.cleaned_data.items() if value not in (None, "")}
    rows = capacity.service_rows(request.user, **chosen)
    overall, team_totals = capacity.totals(rows)
    context = {
        "chosen": chosen,
        "periods": sorted({*_PERIODS, chosen["days"]}),
        "teams": teams_of(request.user),
        "clusters": visible_clusters(request.user),
        "editable_teams": set(teams_of(request.user, Role.EDITOR).values_list("pk", flat=True)),
        "policy": capacity.capacity_policy(),
        "overall": overall,
        "team_totals": team_totals,
        "page": page_of(request, rows),
        "default_ordering": capacity.DEFAULT_ORDERING,
        "ticked": take_ticks(request),
    }
    return render(request, "metrics/capacity.html", context)


def _price(label: str, help_text: str = "") -> forms.DecimalField:
    return forms.DecimalField(
        label=label, help_text=help_text, required=False, min_value=0, max_digits=12, decimal_places=4
    )


class SettingsForm(forms.Form):
    idle_days = forms.IntegerField(
        label="Days without a request until a service is idle",
        min_value=1,
        max_value=capacity.MOST_IDLE_DAYS,
        help_text="Prometheus must keep its data for longer than this.",
    )
    currency = forms.RegexField(r"^[A-Za-z]{3}\Z", strip=True, error_messages={"invalid": "Give a code such as USD."})
    gpu_hour_price = _price("Price of a GPU-hour", "Empty: no cost is shown. A new price applies to past days too.")


def settings(request: PageRequest) -> HttpResponse:
    require_admin(request.user)
    current = capacity.capacity_settings(request.user)
    form = SettingsForm(posted(request), initial=current)
    clusters = list(visible_clusters(request.user).values_list("name", flat=True))
    for name in clusters:
        form.fields[f"in-{name}"] = _price(f"Price in {name}, if it differs")
        form.initial[f"in-{name}"] = current["cluster_prices"].get(name)
    if form.is_valid():
        values = dict(form.cleaned_data)
        prices = {name: price for name in clusters if (price := values.pop(f"in-{name}")) is not None}
        with refusals_on(form):
            capacity.set_capacity_policy(actor=request.user, cluster_prices=prices, **values)
            messages.success(request, "The capacity settings are saved.")
            return redirect("capacity")
    return form_page(request, form, "Prices and idle services", [(reverse("capacity"), "Capacity")])


urlpatterns = [
    path("capacity/", overview, name="capacity"),
    path("capacity/settings/", settings, name="capacity-settings"),
]
