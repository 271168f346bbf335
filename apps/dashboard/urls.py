"""The pages."""

from django.urls import include, path
from django.views.generic import RedirectView

_SUBJECTS = [
    "accounts",
    "audit",
    "notifications",
    "places",
    "changes",
    "services",
    "drift",
    "pods",
    "presets",
    "metrics",
    "conversion",
    "discovery",
    "exports",
    "rollback",
    "promotion",
    "rollouts",
    "operations",
]

urlpatterns = [
    path("", RedirectView.as_view(url="/services/"), name="home"),
    *(path("", include(f"apps.dashboard.pages.{subject}")) for subject in _SUBJECTS),
]
