"""Waves and verdicts of a change."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
