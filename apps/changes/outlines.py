"""Items in outline. A page counts over all of a change's items, and shows only a few of them in full."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from apps.changes.models import Item
from apps.configs.queries import shared_namespaces, unread_in


class Outline(NamedTuple):
    pk: int
    gate_id: int | None
    namespace_id: int
    name: str
    action: str
    state: str
    outcome: str
    waiting_for: str
    restarts: bool
    stage: int
    is_paced: bool
    stopped_waves: bool
    undoes_id: int | None


AnyItem = Item | Outline


def outlines_of(items: QuerySet[Item]) -> list[Outline]:
    return list(map(Outline._make, items.values_list(*Outline._fields)))


def _with_places(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.prefetch_related(shared_namespaces())


def with_details(items: QuerySet[Item]) -> QuerySet[Item]:
    sides = ("rendering__preset_version", "base_revision__rendering")
    related = items.select_related(*sides, "revision", "restores", "service__status", "verification")
    unread = ("verification__evidence", *unread_in("base_revision__rendering"))
    return _with_places(related.defer(*unread))


def in_full(some: Sequence[AnyItem], *, with_renderings: bool = True) -> list[Item]:
    """In the same order. One that an amendment has removed meanwhile is left out."""
    if not (ids := [each.pk for each in some if isinstance(each, Outline)]):
        return [each for each in some if isinstance(each, Item)]
    wanted = Item.objects.filter(pk__in=ids)
    light = wanted.select_related("service__status").defer("diff", "document_diff", "takes_over")
    rows = with_details(wanted) if with_renderings else _with_places(light)
    loaded = {item.pk: item for item in rows}
    return list(filter(None, (loaded.get(each.pk) if isinstance(each, Outline) else each for each in some)))
