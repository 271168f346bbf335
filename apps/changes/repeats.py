"""Which change a request with nothing to do repeats, so that a job that is run again can learn how that one went."""

from collections.abc import Sequence

from django.db.models import Max

from apps.changes.models import Action, Item


def repeated_change_id(items: Sequence[Item]) -> int | None:
    """The latest to release one of these services' present revisions, unless it wrote other services too."""
    if any(item.action != Action.NONE for item in items):
        return None
    present = Item.objects.filter(revision__in=[item.base_revision_id for item in items if item.base_revision_id])
    latest: int | None = present.aggregate(latest=Max("change"))["latest"]
    written = Item.objects.filter(change=latest, action__in=[Action.CREATE, Action.UPDATE])
    named = {(item.namespace_id, item.name) for item in items}
    return latest if latest and set(written.values_list("namespace", "name")) <= named else None
