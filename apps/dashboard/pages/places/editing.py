"""The one flow of every form for a place: admins only, keep what was typed on a refusal, then say what was done."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from apps.accounts.access import require_admin
from apps.dashboard.base import PageRequest, refusals_on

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


def posted(request: PageRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def edit(
    request: PageRequest,
    form: forms.Form,
    save: Callable[[dict[str, Any]], str | None],
    *,
    done: str,
    back: str,
    template: str = "form.html",
    **context: Any,
) -> HttpResponse:
    """`save` may return the address to go to, in place of `back`."""
    require_admin(request.user)
    if form.is_valid():
        with refusals_on(form):
            following = save(dict(form.cleaned_data))
            messages.success(request, done)
            return redirect(following or back)
    return render(request, template, {"form": form, "back": back, **context}, status=400 if form.is_bound else 200)
