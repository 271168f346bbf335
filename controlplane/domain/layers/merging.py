"""The rules by which a later layer changes an earlier one."""

from collections.abc import Callable, Iterable
from typing import Any

from controlplane.domain.flags import FlagStyle
from controlplane.domain.json_types import JsonObject

ROLE_KEYS = {"server": "deployment", "prefill": "prefillDeployment", "decode": "decodeDeployment"}

# A member replaces the inherited one of the same name. Lists not mentioned here or below are replaced whole.
MEMBER_NAMES: dict[str, Callable[[JsonObject], str]] = {
    "env": lambda variable: variable["name"],
    "volumes": lambda volume: volume["name"],
    "imagePullSecrets": lambda secret: secret["name"],
    "volumeMounts": lambda mount: mount["mountPath"],
    "ports": lambda port: port.get("name") or str(port["containerPort"]),
    "tolerations": lambda each: (
        f"{each.get('key') or '*'}{'=' if each.get('value') else ''}{each.get('value', '')}"
        + (f":{each['effect']}" if each.get("effect") else "")
    ),
}
ADDED_LISTS = ("envFrom", "ignore", "patches")
# Setting one field of a group drops the group's inherited others.
_ALTERNATIVES = (
    {"replicas", "autoscaling"},
    {"httpGet", "tcpSocket", "grpc", "exec", "sleep"},
    {"targetCPUUtilizationPercentage", "targetQueueLength"},
)
# Their keys are the user's own words, which may happen to be those above.
_TEXT_MAPS = ("nodeSelector", "podLabels", "podAnnotations", "annotations")


def merge_all(layers: Iterable[JsonObject], style: FlagStyle) -> JsonObject:
    merged: JsonObject = {}
    for layer in layers:
        for key, value in layer.items():
            if key in ROLE_KEYS.values():
                merged[key] = _merge_role(merged.get(key, {}), value, style)
            elif key == "runtimeConfig":
                merged[key] = _merge_settings(merged.get(key), value)
            else:
                merged[key] = _merge(merged.get(key), value, key)
    return merged


def merge_members(field: str, earlier: Iterable[JsonObject], later: Iterable[JsonObject]) -> list[JsonObject]:
    return list({MEMBER_NAMES[field](member): member for member in (*earlier, *later)}.values())


def _merge_role(earlier: JsonObject, later: JsonObject, style: FlagStyle) -> JsonObject:
    role = _without(earlier, later.get("remove", {}), style)
    merged: JsonObject = _merge(role, {key: value for key, value in later.items() if key != "remove"})
    if "args" in later:
        merged["args"] = style.merge(role.get("args", []), later["args"])
    for field in MEMBER_NAMES.keys() & later.keys():
        # Kubernetes expands only variables that come earlier, so one that refers to others keeps its own place.
        referring = {each["name"] for each in later[field] if field == "env" and "$(" in each.get("value", "")}
        inherited = [each for each in role.get(field, []) if each.get("name") not in referring]
        merged[field] = merge_members(field, inherited, later[field])
    if strategy := later.get("strategy"):
        if strategy.get("type") == "Recreate":
            merged["strategy"] = strategy
        elif "rollingUpdate" in strategy:
            merged["strategy"] = merged["strategy"] | {"type": "RollingUpdate"}
    return merged


def _without(role: JsonObject, removals: JsonObject, style: FlagStyle) -> JsonObject:
    kept = dict(role)
    for field in removals.keys() & role.keys():
        names = removals[field]
        if "*" in names:
            kept[field] = []
        elif field == "args":
            kept[field] = style.without(role[field], names)
        else:
            kept[field] = [each for each in role[field] if each.get("name", each.get("key")) not in names]
    return kept


def _merge(earlier: Any, later: Any, key: str = "") -> Any:
    if isinstance(earlier, dict) and isinstance(later, dict):
        if key in _TEXT_MAPS:
            return earlier | later
        displaced = {name for group in _ALTERNATIVES if group & later.keys() for name in group} - later.keys()
        kept = {name: value for name, value in earlier.items() if name not in displaced}
        return kept | {name: _merge(earlier.get(name), value, name) for name, value in later.items()}
    if key in ADDED_LISTS and isinstance(earlier, list) and isinstance(later, list):
        return [member for member in earlier if member not in later] + later
    return later


def _merge_settings(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {name: _merge_settings(earlier.get(name), value) for name, value in later.items()}
    return later
