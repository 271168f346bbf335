"""A change in words."""

from controlplane.cli.remote.terminal import table
from controlplane.domain.json_types import JsonObject
from controlplane.domain.plain_text import one_line


def item_name(item: JsonObject) -> str:
    return f"{item['cluster']}/{item['namespace']}/{item['name']}"


def work_of(change: JsonObject) -> list[JsonObject]:
    return [item for item in change["items"] if item["action"] != "none"]


def standing(subject: JsonObject) -> str:
    """Of a change or of an item."""
    return ", ".join(filter(None, [subject["state"], subject["outcome"]]))


def note_on(item: JsonObject) -> str:
    verification = item["verification"] or {}
    undoing = f" Change {number} rolls it back." if (number := verification.get("rollback_change")) else ""
    return f"{item['error'] or item['waiting_for'] or verification.get('reason') or ''}{undoing}"


def is_halted(change: JsonObject) -> bool:
    """A failure has stopped its waves, and only a person starts them again."""
    return bool(change["rollout"]) and change["rollout"]["state"] == "stopped"


def missing_approvals(change: JsonObject) -> list[str]:
    return [_what_it_lacks(gate) for gate in change["gates"] if gate["state"] == "pending"]


def overview(change: JsonObject, url: str) -> str:
    if change["id"] is None:
        return "Nothing to change."
    lines = [f"Change {change['id']} is {standing(change)}: {change['title']}", f"{url}/changes/{change['id']}/"]
    if change["state"] == "pending":
        lines += [f"Digest: {change['digest']}", *missing_approvals(change)]
    if is_halted(change):
        lines.append("A failure has stopped the rollout. Resume or abort it there.")
    lines += [
        f"Preset {each['name']} version {each['version']} is {'' if each['published'] else 'not '}published."
        for each in change["presets"]
    ]
    parts = ["\n".join(map(one_line, lines))]
    if work := work_of(change):
        fields = ("cluster", "namespace", "name", "action", "revision", "state", "outcome")
        parts.append(table([*fields, "note"], ([*(item[name] for name in fields), note_on(item)] for item in work)))
    return "\n\n".join(parts)


def differences(change: JsonObject) -> str:
    """Empty when the change does nothing."""
    parts = [f"# preset {one_line(each['name'])}\n{each['diff']}" for each in change["presets"]]
    for item in work_of(change):
        remarks = [f"{item['action']} {item_name(item)}", *(f"- {line}" for line in item["summary"])]
        parts.append("".join(f"# {one_line(line)}\n" for line in remarks) + (item["diff"] or item["document_diff"]))
    return "\n".join(parts)


def _what_it_lacks(gate: JsonObject) -> str:
    count = f"{len(gate['approvals'])} of {gate['approvals_required']} approvals"
    second = f", and needs one from team {gate['second_team']}" if gate["second_team"] else ""
    advice = f" Ask {', '.join(gate['waiting_for'])}." if gate["waiting_for"] else ""
    return f"{gate['team']} in {gate['environment']} has {count}{second}.{advice}"
