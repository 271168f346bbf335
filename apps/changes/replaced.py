"""Rollbacks and hotfixes stay put: the revisions that they replaced are marked, until that content is forced back."""

from collections.abc import Iterable

from django.db.models import QuerySet

from apps.audit.actions import WORKER, record
from apps.changes.models import Action, Item
from apps.changes.restoring import left_behind
from apps.configs.models import Rendering, Revision
from apps.configs.renderings import same_result
from controlplane.domain.content import comeback


def replaced_revisions(service_ids: Iterable[int | None]) -> QuerySet[Revision]:
    marked = Revision.objects.filter(service__in=[each for each in service_ids if each]).exclude(replaced_by=None)
    return marked.select_related("rendering__preset_version", "replaced_by__rendering")


def comeback_of(revision: Revision, rendering: Rendering) -> str | None:
    """How `rendering` would bring the replaced revision back: as the `same`, `within` other edits, or not."""
    assert revision.replaced_by is not None
    if same_result(revision.rendering, rendering):
        return "same"
    specs = (each.effective_spec for each in (rendering, revision.rendering, revision.replaced_by.rendering))
    return comeback(*specs)


def fate_of(revision: Revision) -> str:
    """Such as "was rolled back by change 7"."""
    assert revision.replaced_by is not None
    item = revision.replaced_by.items.first()
    if item is None:
        return f"was replaced by revision {revision.replaced_by.number}"
    verb = "rolled back by" if item.restores_id else "replaced by the hotfix of"
    return f"was {verb} change {item.change_id}"


def note_releases(items: Iterable[Item]) -> None:
    """Call it under the workflow lock, once the items have their revisions."""
    later = {item.service_id: item for item in items if item.generation != 1}
    for revision in replaced_revisions(later):
        item = later[revision.service_id]
        # A service that is made anew starts afresh.
        if item.rendering and (item.action == Action.CREATE or comeback_of(revision, item.rendering) == "same"):
            Revision.objects.filter(pk=revision.pk).update(replaced_by=None)
            detail = {"change": item.change_id, "revision": revision.number}
            record(WORKER, "service.protection_ended", item.service, team=item.namespace.team, **detail)
    for item in later.values():
        if replaced := left_behind(item):
            Revision.objects.filter(pk__in=replaced).update(replaced_by=item.revision)
