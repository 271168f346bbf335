"""A resolved service as one resource, which needs no preset, override or place to be rendered again."""

from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import key_of
from controlplane.domain.layers.merging import ROLE_KEYS, merge_all
from controlplane.domain.layers.stack import by_role, split_roles_in
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets.base import Order
from controlplane.domain.targets.resolved import ResolvedRole

# The operator has no use for these, and an edit of them should not even touch the resource.
_FOR_MODELWARD = ("preset", "target", "verification", "kserve")
_REMOVABLE = ("args", "env", "tolerations")


def resource_for(order: Order, children: Sequence[JsonObject], *, spelt_out: bool) -> JsonObject:
    """With `spelt_out`, the roles also list the flags and variables that `runtimeConfig` gives, to keep their order."""
    service, place = order.service, order.service.place
    shared = {key: value for key, value in service.spec.items() if key not in (*_FOR_MODELWARD, *ROLE_KEYS.values())}
    # A preset serves many services, so it may hold what does not apply here, which a document may not.
    applicable = {
        "monitoring": {
            key: value for key, value in shared["monitoring"].items() if key != "metrics" or service.runtime.is_custom
        },
        "routing": {section: values for section in shared.get("routing", ()) if (values := service.route(section))},
        "patches": [patch for patch in shared.get("patches", ()) if _matches(patch, children)],
        "drift": present(pick(shared["drift"], "ignore")),
    }
    pinned = {"defaultsVersion": order.defaults_version, "scrape": place.scrape}
    spec = present(shared | applicable) | {"pinned": present(pinned | {"monitorLabels": dict(place.monitor_labels)})}
    spec |= {role.key: _role(order, role, spelt_out) for role in service.roles}
    return service.resource(SERVICE_KIND, service.name, None, spec=spec)


def _matches(patch: JsonObject, children: Sequence[JsonObject]) -> bool:
    """A ConfigMap is patched under its name without the hash."""
    names = (name for kind, name in map(key_of, children) if kind == patch["kind"])
    return any(
        patch.get("name") in (None, name.rpartition("-")[0] if patch["kind"] == "ConfigMap" else name) for name in names
    )


def _role(order: Order, role: ResolvedRole, spelt_out: bool) -> JsonObject:
    """The effective value of each field that a layer sets, since layers may say one thing in several ways."""
    runtime, given = order.service.runtime, split_roles_in(order.document.spec)
    borrows = len(given) == 1 and role.role not in given
    parts = by_role(list(order.layers), (role.role,), runtime, role.role if borrows else None)
    left_out = (None,) if spelt_out else (None, "runtimeConfig")
    layers = [pick(part.values, role.key) for part in parts if part.written_as not in left_out]
    written = merge_all(layers, runtime.style).get(role.key, {})
    values = pick(role.values, *written, "image", "replicas")
    flags = {flag.name for flag in runtime.style.parse(written.get("args", ()))}
    variables = {variable["name"] for variable in written.get("env", ())}
    removals = [layer[role.key].get("remove", {}) for layer in layers]
    if spelt_out and variables:
        # A variable stays in the place of the one that it replaces, so all are taken out and listed anew.
        variables = {variable["name"] for variable in values.get("env", ())}
        removals.append({"env": variables})
    own = {
        "args": [
            word for flag in runtime.style.parse(values.get("args", ())) if flag.name in flags for word in flag.words
        ],
        "env": [variable for variable in values.get("env", ()) if variable["name"] in variables],
        "remove": present(
            {field: sorted({name for each in removals for name in each.get(field, ())}) for field in _REMOVABLE}
        ),
    }
    return present(values | own)
