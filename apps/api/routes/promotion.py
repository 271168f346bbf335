"""Taking a revision on to the next environment."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
