"""The list of clusters, one cluster's page, and its forms."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import require_admin
from apps.clusters import actions, queries
from apps.clusters.models import Cluster
from apps.dashboard.base import PageRequest, page_of
from apps.dashboard.form_pages import PairsField, posted
from apps.dashboard.pages.places.editing import TypeTheName, crumbs_to, edit
from apps.dashboard.pages.places.login_forms import WAYS
from apps.metrics.registration import register_with_prometheus
from apps.metrics.sources import source_of

_TABS = [(way, form.title) for way, form in WAYS.items()]


class ScrapeForm(forms.Form):
    scrape = forms.ChoiceField(
        label="Prometheus finds pods by",
        choices=Cluster.Scrape.choices,
        widget=forms.RadioSelect,
        help_text="The Prometheus Operator, as in kube-prometheus-stack, ignores annotations and needs PodMonitors.",
    )
    monitor_labels = PairsField(
        label="Labels of each PodMonitor",
        required=False,
        widget=forms.Textarea({"rows": 3, "class": "code", "placeholder": "release=kube-prometheus-stack"}),
        help_text="What the podMonitorSelector of your Prometheus asks for: one key=value on each line.",
    )


def cluster_list(request: PageRequest) -> HttpResponse:
    clusters = queries.with_visible_namespaces(request.user, queries.visible_clusters(request.user))
    return render(request, "places/clusters.html", {"page": page_of(request, clusters)})


def cluster_page(request: PageRequest, cluster: str) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)
    namespaces = queries.visible_namespaces(request.user).filter(cluster=found)
    context = {
        "cluster": found,
        "labels": found.monitor_labels.items(),
        "page": page_of(request, namespaces),
        "source": source_of(found),
    }
    return render(request, "places/cluster.html", context)


def register(request: PageRequest) -> HttpResponse:
    require_admin(request.user)
    way = _way(request, "token")
    form = WAYS[way](request)

    def save(_: object) -> str:
        cluster = register_with_prometheus(actor=request.user, **form.settings())
        return reverse("cluster-check", args=[cluster.name])

    context: dict[str, Any] = {
        "template": "places/login.html",
        "title": "Register a cluster",
        "ways": _TABS,
        "way": way,
    }
    return edit(
        request, form, save, done="The cluster is registered.", crumbs=[(reverse("clusters"), "Clusters")], **context
    )


def change_login(request: PageRequest, cluster: str) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)
    require_admin(request.user)
    way = _way(request, found.login if found.login in WAYS else "token")
    form = WAYS[way](request, found)

    def save(_: object) -> str:
        actions.update_cluster(actor=request.user, cluster=found, **form.settings())
        return reverse("cluster-check", args=[cluster])

    context: dict[str, Any] = {"template": "places/login.html", "title": f"Login of {found}", "ways": _TABS, "way": way}
    return edit(request, form, save, done="The login is saved.", crumbs=crumbs_to(found), cluster=found, **context)


def change_scraping(request: PageRequest, cluster: str) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)

    def save(values: dict[str, Any]) -> None:
        actions.update_cluster(actor=request.user, cluster=found, **values)

    return edit(
        request,
        ScrapeForm(posted(request), initial={"scrape": found.scrape, "monitor_labels": found.monitor_labels}),
        save,
        done="The scrape settings are saved.",
        crumbs=crumbs_to(found),
        title=f"Scraping in {found}",
        intro="A service takes these settings with its next change.",
    )


@require_POST
def switch_writes(request: PageRequest, cluster: str, paused: bool) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)
    actions.update_cluster(actor=request.user, cluster=found, writes_paused=paused)
    if not paused:
        messages.success(request, f"Writes to {found} are resumed.")
    return redirect(found)


def remove(request: PageRequest, cluster: str) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)

    def save(_: object) -> str:
        actions.remove_cluster(actor=request.user, cluster=found)
        return reverse("clusters")

    return edit(
        request,
        TypeTheName(request, found.name),
        save,
        done=f"Cluster {found} is removed.",
        crumbs=crumbs_to(found),
        title=f"Remove cluster {found}",
        intro="Modelward forgets the cluster and its credentials. Nothing in the cluster is touched.",
        submit="Remove",
        tone="danger",
    )


def _way(request: PageRequest, default: str) -> str:
    way = request.GET.get("way", "")
    return way if way in WAYS else default
