"""The one flow of every form for a place: admins only, keep what was typed on a refusal, then say what was done."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from apps.accounts.access import require_admin
from apps.clusters.models import Cluster, Environment, Namespace
from apps.dashboard.base import PageRequest, refusals_on
from apps.dashboard.form_pages import Crumbs, form_page, posted

NAME_HELP = "Lower-case letters, digits and hyphens. It never changes."


class TypeTheName(forms.Form):
    name = forms.CharField()

    def __init__(self, request: PageRequest, name: str) -> None:
        super().__init__(posted(request))
        self.expected = name
        self.fields["name"].label = f"Type {name} to confirm"

    def clean_name(self) -> str:
        if self.cleaned_data["name"] != self.expected:
            raise forms.ValidationError(f"This is not {self.expected}.")
        return self.expected


def crumbs_to(place: Cluster | Environment | Namespace) -> Crumbs:
    own = (place.get_absolute_url(), place.name)
    if isinstance(place, Namespace):
        return [*crumbs_to(place.cluster), own]
    if isinstance(place, Cluster):
        return [(reverse("clusters"), "Clusters"), own]
    return [(reverse("environments"), "Environments"), own]


def edit(
    request: PageRequest,
    form: forms.Form,
    save: Callable[[dict[str, Any]], str | None],
    *,
    done: str,
    title: str,
    crumbs: Crumbs,
    **context: Any,
) -> HttpResponse:
    """`save` may return the address to go to, in place of the end of `crumbs`."""
    require_admin(request.user)
    if form.is_valid():
        with refusals_on(form):
            following = save(dict(form.cleaned_data))
            messages.success(request, done)
            return redirect(following or crumbs[-1][0])
    return form_page(request, form, title, crumbs, **context)
