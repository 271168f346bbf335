"""Template tags that every page has."""

from datetime import datetime
from functools import lru_cache

from django import template
from django.template.context import Context
from django.template.loader import render_to_string
from django.utils.html import format_html

register = template.Library()

_LOOKS = {
    ("good", "circle-check"): (
        "in_sync",
        "healthy",
        "applied",
        "approved",
        "reachable",
        "ok",
        "sent",
        "ready",
        "passed",
    ),
    ("busy", "loader"): ("applying", "progressing", "planning", "soaking", "rolling"),
    ("warn", "clock"): ("pending", "waiting"),
    ("warn", "git-compare"): ("drifted",),
    ("warn", "triangle-alert"): ("warning", "inconclusive", "rolled_back"),
    ("bad", "circle-x"): ("failed", "degraded", "unhealthy", "rejected", "unreachable", "error"),
    ("bad", "siren"): ("emergency",),
    ("quiet", "circle-pause"): ("stopped", "paused"),
    ("quiet", "circle-minus"): ("withdrawn", "superseded", "aborted"),
}
_LOOK_OF = {state: look for look, states in _LOOKS.items() for state in states}


@register.simple_tag
def badge(state: str, label: str = "") -> str:
    """A state as icon, colour and word together."""
    return _badge(str(state), str(label))


@lru_cache(maxsize=256)
def _badge(state: str, label: str) -> str:
    """A table has a hundred of a few kinds, and drawing an icon is slow."""
    tone, icon = _LOOK_OF.get(state, ("quiet", "circle-dashed"))
    parts = {"tone": tone, "icon": icon, "label": label or state.replace("_", " ").capitalize()}
    return render_to_string("components/badge.html", parts)


@register.filter
def moment(at: datetime | None) -> str:
    """A time that the browser shows in its own zone."""
    if not at:
        return "never"
    return format_html('<time datetime="{}">{}</time>', at.isoformat(), at.strftime("%Y-%m-%d %H:%M:%S UTC"))


@register.simple_tag(takes_context=True)
def nav_link(context: Context, url: str, icon: str, label: str) -> str:
    request = context.get("request")
    return _nav_link(url, icon, label, bool(url and request and request.path.startswith(url)))


@lru_cache(maxsize=256)
def _nav_link(url: str, icon: str, label: str, is_current: bool) -> str:
    parts = {"url": url, "icon": icon, "label": label, "current": is_current}
    return render_to_string("components/nav_link.html", parts)
