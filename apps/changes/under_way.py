"""The changes that are past approval and not yet done."""

from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.changes.models import Change, State
from apps.changes.queries import visible_items


def under_way(user: User) -> QuerySet[Change]:
    """With an item that the user sees, and that waits its turn, is being applied, or has no outcome yet."""
    moving = Q(state__in=[State.APPROVED, State.APPLYING]) | Q(state=State.APPLIED, awaits_outcome=True, outcome="")
    changes = Change.objects.select_related("author").defer("request")
    return changes.filter(pk__in=visible_items(user).filter(moving).values("change"))
