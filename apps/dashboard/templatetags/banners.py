"""The banners that say when Modelward itself needs attention."""

from django import template

from apps.accounts.models import User
from apps.operations.status import status_for

register = template.Library()


@register.inclusion_tag("operations/banners.html")
def banners(user: object) -> dict[str, object]:
    return {"user": user, "warnings": status_for(user).warnings if isinstance(user, User) else []}
