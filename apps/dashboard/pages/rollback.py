"""Going back to an earlier revision."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
