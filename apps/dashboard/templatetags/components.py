"""Template tags that every page has."""

from datetime import datetime

from django import template
from django.template.context import Context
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


@register.inclusion_tag("components/badge.html")
def badge(state: str, label: str = "") -> dict[str, str]:
    """A state as icon, colour and word together."""
    tone, icon = _LOOK_OF.get(state, ("quiet", "circle-dashed"))
    return {"tone": tone, "icon": icon, "label": label or state.replace("_", " ").capitalize()}


@register.filter
def moment(at: datetime | None) -> str:
    """A time that the browser shows in its own zone."""
    if not at:
        return "never"
    return format_html('<time datetime="{}">{}</time>', at.isoformat(), at.strftime("%Y-%m-%d %H:%M:%S UTC"))


@register.inclusion_tag("components/nav_link.html", takes_context=True)
def nav_link(context: Context, url: str, icon: str, label: str) -> dict[str, object]:
    request = context.get("request")
    return {"url": url, "icon": icon, "label": label, "current": bool(url and request and request.path.startswith(url))}
