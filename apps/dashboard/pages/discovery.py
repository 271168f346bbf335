"""Model servers that Modelward does not manage, and importing them."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
