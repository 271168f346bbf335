"""A restart is an annotation on the pods. It comes from the place, so no document or promotion holds it."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.layers.stack import Layer
from controlplane.domain.rendering import Place

# Not kubectl's, whose restarts would then be drift. Not under modelward.dev/, which a resource may not use.
RESTART_ANNOTATION = "restart.modelward.dev/generation"


def restart_layers(place: Place) -> list[Layer]:
    """To go last. As a layer it reaches every role of every target."""
    role = {"podAnnotations": {RESTART_ANNOTATION: str(place.last_restart)}}
    return [Layer("defaults", {"deployment": role}, ("spec",))] if place.last_restart else []


def without_restart(spec: JsonObject) -> JsonObject:
    """A restarted service has the same content as before, so its passes and rollbacks still hold."""
    result = dict(spec)
    for key in ROLE_KEYS.values():
        if RESTART_ANNOTATION in (annotations := spec.get(key, {}).get("podAnnotations", {})):
            result[key] = {field: value for field, value in spec[key].items() if field != "podAnnotations"}
            if others := {name: value for name, value in annotations.items() if name != RESTART_ANNOTATION}:
                result[key]["podAnnotations"] = others
    return result
