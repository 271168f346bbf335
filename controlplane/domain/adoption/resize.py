"""The edit that gives a service's roles other sizes in one place."""

from collections.abc import Callable
from contextlib import suppress

from controlplane.domain.adoption.draft import Draft, child, typed
from controlplane.domain.content import SCALE
from controlplane.domain.errors import InvalidInput
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Place, Rendered
from controlplane.domain.sizes import Sizes, sizes_of
from controlplane.domain.targets import with_children


def resized_document(text: str, present: Sizes, wanted: Sizes, place: Place, render: Callable[[str], Rendered]) -> str:
    """`render` has the service's own preset, defaults and place."""
    changed = {role: size for role, size in wanted.items() if size != present[role]}
    if not changed:
        return text
    # Roles that share an anchor, or an override that sizes both, would move together.
    with suppress(InvalidInput):
        draft = Draft(text)
        for role, size in changed.items():
            _write(_holder(draft, role, place), present[role], size)
        if _has_sizes(render(edited := draft.text()), wanted):
            return edited
    draft = Draft(text)
    override = _new_override(draft, place)
    for role, size in changed.items():
        _write(child(override, ROLE_KEYS[role], {}), present[role], size)
    if not _has_sizes(render(edited := draft.text()), wanted):
        raise InvalidInput("A patch sets its replicas. Edit the service, and give them in the role instead.")
    return edited


def _holder(draft: Draft, role: str, place: Place) -> JsonObject:
    key = ROLE_KEYS[role]
    if role == "server" or key in draft.spec:
        return draft.role(key, SCALE, place)
    # Written out, a role that the document omits would no longer take the other's scheduling.
    overrides = draft.spec.get("overrides") or [{}]
    is_own = overrides[-1].get("cluster") == place.cluster and "environment" not in overrides[-1]
    holder: JsonObject = child(overrides[-1]["spec"] if is_own else _new_override(draft, place), key, {})
    return holder


def _new_override(draft: Draft, place: Place) -> JsonObject:
    spec: JsonObject = {}
    child(draft.spec, "overrides", []).append({"cluster": typed(place.cluster), "spec": spec})
    return spec


def _write(role: JsonObject, present: JsonObject, wanted: JsonObject) -> None:
    """Writes no more than differs, so that the rest still follows the preset."""
    if "replicas" in wanted:
        role.pop("autoscaling", None)
        role["replicas"] = wanted["replicas"]
        return
    role.pop("replicas", None)
    scaling, before = child(role, "autoscaling", {}), present.get("autoscaling", {})
    scaling.update({name: typed(value) for name, value in wanted["autoscaling"].items() if before.get(name) != value})


def _has_sizes(rendered: Rendered, wanted: Sizes) -> bool:
    bodies = {key_of(body): body for body in with_children(rendered.objects)}
    counts = {each.role: value_at(bodies[each.kind, each.name], ("spec", "replicas")) for each in rendered.workloads}
    is_unpatched = all(counts[role] == size["replicas"] for role, size in wanted.items() if "replicas" in size)
    return is_unpatched and sizes_of(rendered.effective_spec) == wanted
