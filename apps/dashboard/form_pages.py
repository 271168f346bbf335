"""What pages with forms share: a form on a page of its own, and a secret that is shown once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

# The address and the name of each page above this one. Cancel and Done lead to the last.
Crumbs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Fold:
    title: str
    fields: list[forms.BoundField]

    @property
    def is_open(self) -> bool:
        """So that no error, and nothing that is set, is out of sight."""
        return any(field.errors or field.value() for field in self.fields)


class FoldedForm(forms.Form):
    """Keeps the fields that few people need under the titles of `folded`."""

    folded: ClassVar[Mapping[str, Sequence[str]]] = {}

    def visible_fields(self) -> list[forms.BoundField]:
        away = {name for names in self.folded.values() for name in names}
        return [field for field in super().visible_fields() if field.name not in away]

    def folds(self) -> list[Fold]:
        return [
            Fold(title, [self[name] for name in names if name in self.fields]) for title, names in self.folded.items()
        ]


class PairsField(forms.CharField):
    """A `name=value` on each line."""

    widget = forms.Textarea({"rows": 2, "class": "code"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name}={text}" for name, text in value.items()) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, str]:
        pairs = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise forms.ValidationError("Write one name=value on each line.")
        return {name.strip(): text.strip() for name, _, text in pairs}


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    title: str,
    crumbs: Crumbs,
    template: str = "form.html",
    **more: object,
) -> HttpResponse:
    context = {"form": form, "title": title, "crumbs": crumbs, "back": crumbs[-1][0], **more}
    return render(request, template, context, status=400 if form.is_bound else 200)


def shown_once(request: HttpRequest, secret: str, *, title: str, advice: str, crumbs: Crumbs) -> HttpResponse:
    """Answers the POST itself: a redirect would have to keep the secret somewhere."""
    context = {"secret": secret, "title": title, "advice": advice, "crumbs": crumbs, "back": crumbs[-1][0]}
    response = render(request, "manage/secret.html", context)
    response.headers["Cache-Control"] = "no-store"
    return response
