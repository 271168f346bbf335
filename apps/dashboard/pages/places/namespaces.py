"""Granting a namespace, its page, and its pod policy."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from pydantic.fields import FieldInfo

from apps.accounts.models import Team
from apps.clusters import actions, queries
from apps.clusters.models import Environment, Namespace
from apps.dashboard.base import PageRequest
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.places.editing import TypeTheName, crumbs_to, edit
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.pod_policy import PodPolicy


class PlacementForm(forms.Form):
    team = forms.ModelChoiceField(Team.objects.all(), empty_label="Choose one")
    environment = forms.ModelChoiceField(
        Environment.objects.all(), empty_label="Choose one", help_text="It sets the approvals and the freezes."
    )


class GrantChangeForm(PlacementForm):
    default_preset = forms.CharField(
        required=False,
        max_length=63,
        widget=forms.Select,
        help_text="For new services that name none: a preset of the team, or a shared one.",
    )

    def __init__(self, request: PageRequest, namespace: Namespace) -> None:
        super().__init__(posted(request), initial={name: getattr(namespace, name) for name in self.base_fields})
        names = sorted({*queries.preset_names(namespace.team), namespace.default_preset} - {""})
        self.fields["default_preset"].widget.choices = [("", "None"), *((name, name) for name in names)]


class GrantForm(PlacementForm):
    name = forms.CharField(
        label="Namespace", max_length=63, help_text="As it is called in the cluster. Modelward does not create it."
    )
    field_order = ["name"]


class _Patterns(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return list(dict.fromkeys(super().clean(value).replace(",", " ").split()))


def _policy_field(setting: FieldInfo) -> forms.Field:
    kind: type[forms.Field] = forms.IntegerField
    if isinstance(setting.default, bool | list):
        kind = forms.BooleanField if isinstance(setting.default, bool) else _Patterns
    return kind(label=setting.title, help_text=setting.description or "", required=False)


class PolicyForm(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields.update({name: _policy_field(setting) for name, setting in PodPolicy.model_fields.items()})


def namespace_page(request: PageRequest, cluster: str, namespace: str) -> HttpResponse:
    found = queries.get_namespace(request.user, cluster, namespace)
    policy = [(PodPolicy.model_fields[name].title, value) for name, value in found.policy if name != "gpu_quota"]
    return render(request, "places/namespace.html", {"namespace": found, "cluster": found.cluster, "policy": policy})


def grant(request: PageRequest, cluster: str) -> HttpResponse:
    found = queries.get_cluster(request.user, cluster)
    choices = {"team": Team.objects.all()[:2], "environment": Environment.objects.all()[:2]}

    def save(values: dict[str, Any]) -> str:
        granted = actions.grant_namespace(actor=request.user, cluster=found, **values)
        return f"{reverse('cluster-check', args=[cluster])}?namespace={granted.name}"

    return edit(
        request,
        GrantForm(posted(request), initial={name: rows[0] for name, rows in choices.items() if len(rows) == 1}),
        save,
        done="The namespace is granted.",
        crumbs=crumbs_to(found),
        is_step=True,
        choices=choices,
        template="places/grant.html",
        title=f"Grant a namespace of {found}",
        intro="The team's editors can then run model services there.",
        submit="Grant",
    )


def change(request: PageRequest, cluster: str, namespace: str) -> HttpResponse:
    found = queries.get_namespace(request.user, cluster, namespace)
    return edit(
        request,
        GrantChangeForm(request, found),
        lambda values: actions.update_namespace(actor=request.user, namespace=found, **values).get_absolute_url(),
        done="The grant is saved.",
        crumbs=crumbs_to(found),
        title=f"Edit {found}",
        intro="The team and the environment can change only until the namespace has its first change.",
    )


def change_policy(request: PageRequest, cluster: str, namespace: str) -> HttpResponse:
    found = queries.get_namespace(request.user, cluster, namespace)

    def save(values: dict[str, Any]) -> None:
        try:
            actions.update_namespace(actor=request.user, namespace=found, pod_policy=values)
        except InvalidInput as error:
            beside = (Problem(each.message, str(each.field).removeprefix("pod_policy.")) for each in error.problems)
            raise InvalidInput.of(beside) from None

    return edit(
        request,
        PolicyForm(posted(request), initial=found.policy.model_dump()),
        save,
        done="The pod policy is saved. It holds for changes from now on; running services are left alone.",
        crumbs=crumbs_to(found),
        title=f"Pod policy of {found}",
        intro="Each list says what is allowed: names or glob patterns, with commas between them. "
        "A * allows everything, and an empty list nothing.",
    )


def revoke(request: PageRequest, cluster: str, namespace: str) -> HttpResponse:
    found = queries.get_namespace(request.user, cluster, namespace)

    def save(_: object) -> str:
        actions.revoke_namespace(actor=request.user, namespace=found)
        return found.cluster.get_absolute_url()

    return edit(
        request,
        TypeTheName(request, found.name),
        save,
        done=f"The grant of {found} is revoked.",
        crumbs=crumbs_to(found),
        title=f"Revoke {found}",
        intro=f"Team {found.team} can then no longer use it. Nothing in the cluster is touched.",
        submit="Revoke",
        tone="danger",
    )
