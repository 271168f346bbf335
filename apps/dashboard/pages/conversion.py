"""Turning other people's manifests into documents."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache

from apps.dashboard.base import PageRequest
from controlplane.domain.convert import convert_file
from controlplane.domain.documents import MAX_BYTES, decode
from controlplane.domain.errors import InvalidInput


class ConversionForm(forms.Form):
    manifest = forms.CharField(
        label="Manifests",
        strip=False,
        required=False,
        widget=forms.Textarea({"class": "code", "rows": 16, "spellcheck": "false", "wrap": "off"}),
    )
    file = forms.FileField(label="Or a file", required=False, allow_empty_file=True, help_text="It replaces the text.")


# What was pasted comes back on the page, and may hold a Secret.
@never_cache
def convert(request: PageRequest) -> HttpResponse:
    form = ConversionForm(request.POST, request.FILES) if request.method == "POST" else ConversionForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        text, upload = form.cleaned_data["manifest"], form.cleaned_data["file"]
        try:
            if upload:
                # Shown as text, so that a note's line can be found and mended.
                text = decode(upload.read(MAX_BYTES + 1))
                context["form"] = ConversionForm(initial={"manifest": text})
            context["conversion"] = convert_file(text)
        except InvalidInput as error:
            context["problems"] = error.problems
    return render(
        request, "conversion/convert.html", context, status=400 if form.errors or "problems" in context else 200
    )


urlpatterns = [path("convert/", convert, name="convert")]
