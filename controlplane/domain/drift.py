"""Which differences are drift, and what to write so that the others survive.

The comparison is between the live object and what the server would make of the desired one if it replaced the live
one. That includes defaults and admission, and, unlike an apply, leaves out whatever others have added.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from controlplane.domain.differences import Difference, content_of, differences
from controlplane.domain.digests import digest_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.ownership import FIELD_MANAGER, LAST_APPLIED, is_tracked, last_edit
from controlplane.domain.paths import Member, Path, copy_value, covers, format_path, parse_path, value_at
from controlplane.domain.redaction import redact
from controlplane.domain.rendering import Workload

_ROLLOUT_COUNTER = "deployment.kubernetes.io/revision"
_BOOKKEEPING = (_ROLLOUT_COUNTER, LAST_APPLIED, "kubectl.kubernetes.io/restartedAt", "kubernetes.io/change-cause")


@dataclass(frozen=True)
class Goal:
    """One object as it should be. `previous` is the same object as last applied, if it was."""

    body: JsonObject
    ignored: tuple[Path, ...] = ()
    previous: JsonObject | None = None

    def ignores(self, path: Path) -> bool:
        return any(covers(pattern, path) for pattern in self.ignored)

    def leaves_alone(self, path: Path) -> bool:
        """An ignored field keeps its live value on a write too, unless this revision gives it a new one."""
        declared = value_at(self.body, path)
        return self.ignores(path) and declared in (None, value_at(self.previous, path))


@dataclass(frozen=True)
class Drift:
    """One difference that counts, safe to store and to show. An empty path stands for the whole object."""

    kind: str
    name: str
    path: str
    desired: Any
    live: Any
    manager: str | None = None
    at: str | None = None


def ignored_paths(body: JsonObject, effective_spec: JsonObject, workloads: Sequence[Workload]) -> tuple[Path, ...]:
    kind, name = key_of(body)
    rules = effective_spec["drift"].get("ignore") or []
    paths = [parse_path(r["path"]) for r in rules if r.get("kind") in (None, kind) and r.get("name") in (None, name)]
    # An imported workload that declares no count may have an autoscaler that was not imported with it.
    is_left_open = "imported" in effective_spec and value_at(body, ("spec", "replicas")) is None
    if any((each.autoscaled or is_left_open) and (each.kind, each.name) == (kind, name) for each in workloads):
        paths.append(("spec", "replicas"))
    return tuple(paths)


def fingerprint(live: JsonObject, ignored: Sequence[Path]) -> str:
    """Equal for two states of an object that cannot differ in drift, which depends on what is ignored too."""
    content = content_of(live)
    annotations = {key: value for key, value in content["metadata"]["annotations"].items() if key != _ROLLOUT_COUNTER}
    metadata = live["metadata"]
    state = [metadata["uid"], metadata.get("deletionTimestamp"), is_tracked(live), metadata.get("labels"), annotations]
    return digest_of([state, sorted(map(format_path, ignored)), {**content, "metadata": None}])


def drift_state(goal: Goal, live: JsonObject) -> str:
    """Equal where the differences from the goal, and the blame for them, must be equal too."""
    claims = [each for each in live["metadata"].get("managedFields") or [] if each.get("subresource") != "status"]
    return digest_of([fingerprint(live, goal.ignored), goal.body, claims])


def absence(body: JsonObject, instead: str | None = None) -> Drift:
    """The drift of an object that is gone, or is no longer the service's own."""
    return Drift(*key_of(body), path="", desired="present", live=instead)


def drift_in(goal: Goal, expected: JsonObject, live: JsonObject) -> list[Drift]:
    if live["metadata"].get("deletionTimestamp"):
        return [absence(goal.body, "being deleted")]
    found = [_describe(each, live) for each in differences(expected, live) if _counts(each, goal, live)]
    if not is_tracked(live):
        found.append(Drift(*key_of(live), path="metadata.managedFields", desired=FIELD_MANAGER, live=None))
    return found


def body_to_apply(goal: Goal, live: JsonObject) -> JsonObject:
    """Dropping a field that Modelward alone holds would reset it, so an autoscaler's count is sent until it moves."""

    def is_sent(path: Path) -> bool:
        edit = last_edit(live, path)
        return value_at(goal.body, path) is not None or (edit is not None and edit.manager == FIELD_MANAGER)

    kept = [each for each in differences(goal.body, live) if goal.leaves_alone(each.path) and is_sent(each.path)]
    return _with_live_values(goal.body, live, kept, ("resourceVersion",))


def body_to_replace(goal: Goal, live: JsonObject, expected: JsonObject | None = None) -> JsonObject:
    """The desired object with all of the live one that is no drift. Telling that apart takes `expected`."""
    kept = [each for each in differences(goal.body, live) if goal.leaves_alone(each.path)]
    if expected is not None:
        kept += [each for each in differences(expected, live) if _is_worth_keeping(each, goal, live)]
    return _with_live_values(goal.body, live, kept, ("resourceVersion", "finalizers", "ownerReferences"))


def _counts(difference: Difference, goal: Goal, live: JsonObject) -> bool:
    path = difference.path
    if goal.ignores(path):
        return False
    if value_at(goal.body, path) is not None:
        return True
    if path[-1] in _BOOKKEEPING:
        return False
    edit = last_edit(live, path)
    if edit is None:
        # Defaults and admission claim no fields. Once the claims are wiped, though, nobody's are known.
        return not is_tracked(live)
    return not (edit.by_controller and _is_annotation_or_label(path))


def _is_worth_keeping(difference: Difference, goal: Goal, live: JsonObject) -> bool:
    """A plain field that nobody claims is a default of the old spec, which the new one may not allow."""
    path = difference.path
    is_addition = _is_annotation_or_label(path) or isinstance(path[-1], Member)
    return is_addition and path[-1] != LAST_APPLIED and not goal.ignores(path) and not _counts(difference, goal, live)


def _is_annotation_or_label(path: Path) -> bool:
    return path[-3:-1] in (("metadata", "annotations"), ("metadata", "labels"))


def _with_live_values(
    body: JsonObject, live: JsonObject, kept: Sequence[Difference], metadata: Sequence[str]
) -> JsonObject:
    result = deepcopy(body)
    for difference in kept:
        if not difference.in_order_only:
            copy_value(live, result, difference.path)
    result["metadata"].update({key: live["metadata"][key] for key in metadata if key in live["metadata"]})
    return result


def _describe(difference: Difference, live: JsonObject) -> Drift:
    path = difference.path
    edit = last_edit(live, path) if difference.live is not None else None
    blame = (edit.manager, edit.at) if edit and edit.manager != FIELD_MANAGER else (None, None)
    # An environment variable's value goes by the variable's name.
    named_by = path[-2] if path[-1] == "value" and isinstance(path[-2], Member) else path[-1]
    name = named_by.name if isinstance(named_by, Member) else named_by
    values = redact(difference.desired, name), redact(difference.live, name)
    if name == LAST_APPLIED:
        # kubectl's holds a whole object, secrets and all.
        values = "Modelward's marks", difference.live and "someone else's"
    return Drift(*key_of(live), format_path(path), *values, *blame)
