"""The state of Modelward itself."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
