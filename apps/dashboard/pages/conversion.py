"""Turning other people's manifests into documents."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
