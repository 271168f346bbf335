"""The two kinds of page that most account actions need: a plain form, and a secret shown once."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def form_page(request: HttpRequest, form: forms.BaseForm, title: str, back: str, **words: str) -> HttpResponse:
    context = {"form": form, "title": title, "back": back, **words}
    return render(request, "form.html", context, status=400 if form.is_bound else 200)


def shown_once(request: HttpRequest, secret: str, *, title: str, advice: str, back: str) -> HttpResponse:
    """Answers the POST itself: a redirect would have to keep the secret somewhere."""
    response = render(
        request, "accounts/secret.html", {"secret": secret, "title": title, "advice": advice, "back": back}
    )
    response.headers["Cache-Control"] = "no-store"
    return response
