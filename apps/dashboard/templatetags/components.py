"""The template components that every page has."""

from datetime import datetime
from functools import lru_cache

from django import template
from django.template.context import Context
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from lucide.templatetags.lucide import lucide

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
    ("quiet", "circle-pause"): ("stopped", "paused", "held"),
    ("quiet", "circle-minus"): ("withdrawn", "superseded", "aborted"),
}
_LOOK_OF = {state: look for look, states in _LOOKS.items() for state in states}


@register.simple_tag
def icon(name: str, size: int = 16) -> str:
    """Decoration: the word beside it carries the meaning."""
    return _icon(name, size)


@lru_cache(maxsize=512)
def _icon(name: str, size: int) -> str:
    """Drawing one reads a zip file."""
    return mark_safe(lucide(name, size=size, aria_hidden="true"))


@register.simple_tag
def badge(state: str, label: str = "") -> str:
    """A state as icon, colour and word together."""
    return _badge(str(state), str(label))


@lru_cache(maxsize=256)
def _badge(state: str, label: str) -> str:
    tone, name = _LOOK_OF.get(state, ("quiet", "circle-dashed"))
    parts = {"tone": tone, "name": name, "label": label or state.replace("_", " ").capitalize()}
    return render_to_string("components/badge.html", parts)


@register.filter
def moment(at: datetime | None) -> str:
    """A time that the browser shows in its own zone."""
    return _time('<time datetime="{}">{}</time>', at)


@register.filter
def ago(at: datetime | None) -> str:
    """The same as a distance from now. The browser works it out, so a live part's HTML does not change with it."""
    return _time('<time datetime="{}" data-relative>{}</time>', at)


def _time(markup: str, at: datetime | None) -> str:
    if not at:
        return "never"
    return format_html(markup, at.isoformat(), at.strftime("%Y-%m-%d %H:%M:%S UTC"))


@register.inclusion_tag("components/empty_state.html")
def empty_state(name: str, title: str, text: str = "", url: str = "", action: str = "") -> dict[str, str]:
    return {"name": name, "title": title, "text": text, "url": url, "action": action}


@register.simple_tag
def crumb(url: str, label: object) -> str:
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag
def copy_button(element_id: str, label: str = "Copy") -> str:
    markup = '<button type="button" class="small" data-copies="{}">{}<span aria-live="polite">{}</span></button>'
    return format_html(markup, element_id, icon("copy", 14), label)


@register.simple_tag(takes_context=True)
def sort_header(context: Context, field: str, label: str, css: str = "", descending_first: bool = False) -> str:
    """A column's heading that sorts by it, and then the other way. The rest of the address stays, but for the page."""
    query = context["request"].GET.copy()
    ordering = query.get("ordering") or context.get("default_ordering") or ""
    present = {field: "ascending", f"-{field}": "descending"}.get(ordering, "none")
    goes_down = present == "ascending" or (present == "none" and descending_first)
    query["ordering"] = f"-{field}" if goes_down else field
    query.pop("page", None)
    arrow = {"ascending": "arrow-up", "descending": "arrow-down"}.get(present)
    markup = '<th class="{}" aria-sort="{}"><a id="sort-{}" href="?{}">{}{}</a></th>'
    return format_html(markup, css, present, field, query.urlencode(), label, icon(arrow, 12) if arrow else "")
