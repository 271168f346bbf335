"""The rules for taking over an object that runs already. An import changes nothing but its labels and annotations."""

import re
from copy import deepcopy

from controlplane.domain.convert.cleaning import declared
from controlplane.domain.differences import content_of, differences
from controlplane.domain.digests import digest_of
from controlplane.domain.drift import Goal
from controlplane.domain.importing.defaults import without_defaults
from controlplane.domain.importing.tools import claim_on
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import title_of
from controlplane.domain.ownership import LAST_APPLIED, MARKS, Owner, controller_of, passes_metadata_on
from controlplane.domain.paths import format_path, set_value, value_at
from controlplane.domain.rendering import SERVICE_LABEL

_REPLICAS = ("spec", "replicas")
_MOST_PATHS = 5
_NO_RIGHT_TO_WRITE = re.compile(r'is forbidden: User ".*" cannot (create|update|patch) resource')


def asks_for(live: JsonObject, service: str, effective_spec: JsonObject) -> bool:
    """Whether a new service means this very object: it says so, or the object was once rendered for it."""
    return "imported" in effective_spec or value_at(live, ("metadata", "labels", SERVICE_LABEL)) == service


def obstacle_to(live: JsonObject, owner: Owner) -> str | None:
    """Why nobody's say-so lets this service have the object."""
    if holder := owner.other_holder_of(live):
        return f"{title_of(live)} exists and belongs to {holder}. Delete that service, keeping its objects, first."
    if parent := controller_of(live):
        return f"{title_of(live)} is made by {parent['kind']}/{parent['name']}, which would write over it."
    if live["metadata"].get("deletionTimestamp"):
        return f"{title_of(live)} is being deleted."
    return None


def unanswered_claim(live: JsonObject, take_from: str) -> str | None:
    claim = claim_on(live)
    if claim is None or claim.tool == take_from:
        return None
    return (
        f"{title_of(live)} belongs to {claim}, which would write over it or delete it. Discovery lists the steps that "
        f"make {claim.tool_title} let go. If it has already, set take_from to {claim.tool}."
    )


def planned_state(goal: Goal, live: JsonObject) -> str:
    """Differs for a namesake, for a new claim, and after any edit that the import would undo."""
    substance, claim = _substance(live), claim_on(live)
    if goal.ignores(_REPLICAS):
        set_value(substance, _REPLICAS, None)
    return digest_of([live["metadata"]["uid"], substance, claim and claim.tool])


def lacks_write_rights(refusal: str) -> bool:
    return _NO_RIGHT_TO_WRITE.search(refusal) is not None


def comparable(live: JsonObject, goal: Goal) -> tuple[JsonObject, JsonObject]:
    """The object and its goal, less what a cluster adds. They stand in for a dry run, which takes write rights."""
    before, after = (declared(without_defaults(each)) for each in (live, goal.body))
    for each in (before, after) if goal.ignores(_REPLICAS) else ():
        set_value(each, _REPLICAS, None)
    return before, after


def alteration(live: JsonObject, result: JsonObject) -> str | None:
    """What taking `live` over would change, if it gave `result`. It names no value, since one may be a secret."""
    paths = [format_path(each.path) for each in differences(_substance(result), _substance(live))]
    if not paths:
        return None
    more = f" and {len(paths) - _MOST_PATHS} more" if len(paths) > _MOST_PATHS else ""
    return refusal_to_alter(live, f"{', '.join(paths[:_MOST_PATHS])}{more}")


def refusal_to_alter(live: JsonObject, fields: str) -> str:
    return (
        f"{title_of(live)} exists, and differs from this document in {fields}. An import changes nothing that runs: "
        "import it as discovery reads it, then edit the service."
    )


def dropped_metadata(live: JsonObject, result: JsonObject) -> list[str]:
    """The keys of the labels and annotations that the import removes or changes."""
    changed = (each for each in differences(result, live) if each.path[0] == "metadata" and each.live is not None)
    return [str(each.path[-1]) for each in changed if each.path[-1] not in MARKS]


def _substance(body: JsonObject) -> JsonObject:
    content = deepcopy(content_of(body))
    if passes_metadata_on(body["kind"]):
        content["metadata"]["annotations"].pop(LAST_APPLIED, None)
        return content
    return {**content, "metadata": {}}
