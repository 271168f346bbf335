"""What a release consists of, apart from what belongs to the place in which it runs."""

from typing import Literal

from controlplane.domain.differences import Difference, differences
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.paths import value_at

# Fields of a role.
SCALE = ("replicas", "autoscaling")
SCHEDULING = (
    "tolerations",
    "nodeSelector",
    "affinity",
    "topologySpreadConstraints",
    "priorityClassName",
    "schedulerName",
    "disruptionBudget",
)
LOCAL_TO_ROLE = (
    "resources",
    "serviceAccountName",
    "imagePullSecrets",
    "runtimeClassName",
    "strategy",
    "minReadySeconds",
    "progressDeadlineSeconds",
)
# Fields of the spec.
LOCAL_TO_SPEC = ("routing", "modelSecret", "drift", "verification")
_NAMES = ("preset", "imported")


def content_of(spec: JsonObject) -> JsonObject:
    """The part of an effective spec that must be equal for two places to run the same thing."""
    local = {*SCALE, *SCHEDULING, *LOCAL_TO_ROLE}
    return {
        key: {field: value[field] for field in value.keys() - local} if key in ROLE_KEYS.values() else value
        for key, value in spec.items()
        if key not in (*LOCAL_TO_SPEC, *_NAMES)
    }


def local_differences(one: JsonObject, other: JsonObject) -> list[str]:
    """The local settings in which two effective specs differ."""
    paths: list[tuple[str, ...]] = [(field,) for field in LOCAL_TO_SPEC]
    paths += [(key, field) for key in ROLE_KEYS.values() if key in one and key in other for field in LOCAL_TO_ROLE]
    return list(dict.fromkeys(path[-1] for path in paths if value_at(one, path) != value_at(other, path)))


def comeback(wanted: JsonObject, replaced: JsonObject, replacement: JsonObject) -> Literal["same", "within"] | None:
    """Whether the effective spec `wanted` undoes all that `replacement` did to `replaced`.

    It is `same` if it does nothing else but scale, and `within` if it does more.
    """
    done = _between(replaced, replacement)
    # A bad release that was scaled or stopped before the rollback is the same release at its old scale.
    done = [each for each in done if not _is_scale(each)] or done
    if not done or not all(_is_undone(each, wanted) for each in done):
        return None
    return "within" if differs_beyond_scale(replaced, wanted) else "same"


def differs_beyond_scale(one: JsonObject, other: JsonObject) -> bool:
    return not all(map(_is_scale, _between(one, other)))


def _between(one: JsonObject, other: JsonObject) -> list[Difference]:
    found = differences({"metadata": {}, "spec": one}, {"metadata": {}, "spec": other})
    return [Difference(each.path[1:], each.desired, each.live) for each in found if not each.in_order_only]


def _is_scale(difference: Difference) -> bool:
    path = difference.path
    return len(path) > 1 and path[0] in ROLE_KEYS.values() and path[1] in SCALE


def _is_undone(difference: Difference, wanted: JsonObject) -> bool:
    before, after, now = difference.desired, difference.live, value_at(wanted, difference.path)
    if all(side is None or isinstance(side, list) for side in (before, after, now)):
        # A flag or toleration that is back counts, whatever has joined it since.
        before, after, now = before or [], after or [], now or []
        if moved := [member for member in (*before, *after) if (member in before) != (member in after)]:
            return all((member in now) == (member in before) for member in moved)
    return bool(now == before)
