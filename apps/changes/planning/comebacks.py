"""What a plan does about content that a rollback or a hotfix has replaced."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from apps.changes.models import Action, Change, Item, State
from apps.changes.planning.destinations import Destination
from apps.changes.replaced import comeback_of, fate_of, replaced_revisions
from apps.configs.models import Rendering, Revision
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Conflict, Problem


def guard_replaced(planned: Sequence[tuple[Item, Destination]], *, force: bool, earlier: Change | None) -> None:
    """Refuses the plan, leaves a service out of a preset edit, or warns. Replaced content never returns unremarked."""
    updates = [(item, destination) for item, destination in planned if item.action == Action.UPDATE]
    marked: dict[int | None, list[Revision]] = defaultdict(list)
    for revision in replaced_revisions(item.service_id for item, _ in updates).order_by("-number"):
        marked[revision.service_id].append(revision)
    refusals = []
    for item, destination in updates:
        is_warned = False
        for revision, how in _comebacks(item, marked[item.service_id]):
            fate = f"Revision {revision.number} of {item} {fate_of(revision)}"
            is_stale = bool(earlier and revision.replaced_by and earlier.created_at < revision.replaced_by.created_at)
            if force or (how == "within" and not is_stale and _is_newly_written(item, destination, revision)):
                # One rollback can replace many revisions.
                if not is_warned:
                    item.warnings.append(asdict(Problem(f"{fate}, and this undoes that.")))
                is_warned = True
            elif destination.is_stored and (earlier or not _same_preset(item.rendering, revision.rendering)):
                _leave_out(item, f"{fate}. This edit would undo that, so it leaves the service out unless forced.")
                break
            else:
                refusals.append(Problem(f"{fate}, and this would undo that. If you mean to, force it.", "force"))
                break
    if refusals:
        more = f" The same holds for {len(refusals) - 1} more." if len(refusals) > 1 else ""
        raise Conflict(f"{refusals[0].message}{more}", code="replaced", problems=refusals)


def _comebacks(item: Item, marked: Sequence[Revision]) -> Iterator[tuple[Revision, str]]:
    """The revisions that the item brings back, and how. What is back already within other edits is no news."""
    assert item.rendering is not None
    assert item.base_revision is not None
    for revision in marked:
        how = comeback_of(revision, item.rendering)
        if how == "same" or (how and not comeback_of(revision, item.base_revision.rendering)):
            yield revision, how


def _is_newly_written(item: Item, destination: Destination, revision: Revision) -> bool:
    """A document that is new to this service may be the fix, and must be able to pass."""
    known = (read_documents(each.rendering.document)[0].spec for each in (revision, item.base_revision) if each)
    return not destination.is_stored and destination.document.spec not in known


def _same_preset(one: Rendering | None, other: Rendering) -> bool:
    version = one.preset_version if one else None
    return bool(version and other.preset_version and version.spec == other.preset_version.spec)


def _leave_out(item: Item, reason: str) -> None:
    assert item.base_revision is not None
    item.action, item.state, item.rendering = Action.NONE, State.APPLIED, item.base_revision.rendering
    item.summary, item.restarts, item.diff, item.document_diff, item.digest = [], False, "", "", ""
    item.warnings = [asdict(Problem(reason))]
