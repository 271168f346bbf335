"""The title of a change whose author gave it none."""

from apps.changes.models import Item, PresetEdit
from apps.changes.requests import TITLE_LENGTH, ChangeRequest


def title_for(request: ChangeRequest, work: list[Item], edits: list[PresetEdit]) -> str:
    if edits:
        verb = "Edit" if any(edit.base for edit in edits) else "Create"
        return f"{verb} preset {', '.join(edit.version.preset.name for edit in edits)}"[:TITLE_LENGTH]
    if not work:
        return "Nothing to change"
    if restored := work[0].restores:
        return f"Roll {work[0].name} back to revision {restored.number}"
    if promoted := work[0].promoted_from:
        return f"Promote revision {promoted.number} of {work[0].name}"
    actions, names = {item.action for item in work}, sorted({item.name for item in work})
    verb = (request.operation or (actions.pop() if len(actions) == 1 else "change")).capitalize()
    if len({item.namespace.team_id for item in work}) > 1:
        # Each team reads the title, and none may learn the others' names from it.
        return f"{verb} services of several teams"
    if (count := request.sizes.get("server", {}).get("replicas")) is not None:
        return f"{verb} {names[0]} to {count}"
    return f"{verb} {', '.join(names)}" if len(names) <= 2 else f"{verb} {len(names)} services"
