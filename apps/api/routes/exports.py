"""Services as documents or plain manifests."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
