"""What surrounds every page: the sidebar, and the banners that say when Modelward itself needs attention."""

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import mark_safe

from apps.accounts.models import User
from apps.dashboard.base import PageRequest
from apps.dashboard.navigation import links_for
from apps.dashboard.templatetags.components import icon
from apps.operations.status import status_for

register = template.Library()

_CURRENT = mark_safe(' aria-current="page"')


@register.simple_tag
def nav_links(request: PageRequest, group: str) -> str:
    rows = [
        (link.url, _CURRENT if link.leads_to(request.path) else "", icon(link.icon), link.label)
        for link in links_for(request.user)[group]
    ]
    return format_html_join("\n", '<a href="{}"{}>{}{}</a>', rows)


@register.inclusion_tag("operations/banners.html")
def banners(user: object) -> dict[str, object]:
    return {"user": user, "warnings": status_for(user).warnings if isinstance(user, User) else []}
