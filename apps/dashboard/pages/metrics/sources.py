"""The page on which a site admin connects a cluster to its Prometheus."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from apps.dashboard.base import PageRequest, refusals_on
from apps.dashboard.form_pages import FoldedForm, PairsField, posted
from apps.metrics import sources
from apps.metrics.models import Source
from controlplane.domain.panels.source_rules import LONGEST_SCRAPE_INTERVAL


def _secret(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, required=False, max_length=8000, widget=widget, help_text=help_text)


class SourceForm(FoldedForm):
    url = forms.CharField(
        label="URL", max_length=400, help_text="Prometheus, Thanos or Mimir, up to but without /api/v1."
    )
    scrape_interval = forms.IntegerField(
        min_value=1,
        max_value=LONGEST_SCRAPE_INTERVAL,
        help_text="The seconds between two scrapes of a pod. If this is too low, rates have gaps.",
    )
    token = _secret("Bearer token", "Or a user name and password. Empty keeps the stored login; a new URL clears it.")
    username = forms.CharField(label="User name", required=False, max_length=200)
    password = _secret("Password")
    clear_login = forms.BooleanField(label="Remove the stored login", required=False)
    ca = forms.CharField(
        label="CA certificate",
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 3, "class": "code"}),
        help_text="In PEM form. Empty: the system's authorities.",
    )
    headers = PairsField(label="Tenant headers", required=False, help_text="Such as X-Scope-OrgID=ml, one on a line.")
    series_labels = PairsField(
        required=False, help_text="Such as cluster=eu-1, where one Prometheus holds the series of several clusters."
    )

    folded = {
        "Login and certificate": ("token", "username", "password", "clear_login", "ca"),
        "A Prometheus that several clusters share": ("headers", "series_labels"),
    }

    def settings(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        login = ("token", "username", "password")
        if not values.pop("clear_login", False) and not any(values[name] for name in login):
            values |= dict.fromkeys(login)
        return values


def prometheus(request: PageRequest, name: str) -> HttpResponse:
    cluster = sources.administered_cluster(request.user, name)
    source = sources.source_of(cluster)
    form = SourceForm(posted(request), initial=vars(source or Source()))
    if not (source and source.credentials):
        del form.fields["clear_login"]
    if form.is_valid():
        with refusals_on(form):
            sources.set_source(actor=request.user, cluster=cluster, **form.settings())
            messages.success(request, "The Prometheus settings are saved.")
            return redirect("prometheus", name)
    context = {"cluster": cluster, "source": source, "form": form}
    return render(request, "metrics/prometheus.html", context, status=400 if form.errors else 200)


@require_safe
def check(request: PageRequest, name: str) -> HttpResponse:
    result = sources.check_source(sources.administered_cluster(request.user, name))
    return render(request, "metrics/prometheus_check.html", {"check": result})


@require_POST
def remove(request: PageRequest, name: str) -> HttpResponse:
    sources.remove_source(actor=request.user, cluster=sources.administered_cluster(request.user, name))
    messages.success(request, "The cluster has no Prometheus now.")
    return redirect("prometheus", name)


urlpatterns = [
    path("clusters/<str:name>/prometheus/", prometheus, name="prometheus"),
    path("clusters/<str:name>/prometheus/check/", check, name="prometheus-check"),
    path("clusters/<str:name>/prometheus/remove/", remove, name="prometheus-remove"),
]
