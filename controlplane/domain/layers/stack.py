"""Puts the user's layers in order for one place, each reduced to the roles that the service has."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace

from controlplane.domain.documents.tree import Location
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.rendering import Place
from controlplane.domain.runtimes.base import Runtime

SINGLE_ROLE = ("server",)
SPLIT_ROLES = ("prefill", "decode")
BORROWED_FIELDS = ("tolerations", "nodeSelector", "affinity")


@dataclass(frozen=True)
class Layer:
    kind: str  # defaults, preset, document or override
    values: JsonObject  # shaped like the effective spec
    source: Location = ()  # where its spec is in its document
    written_as: str | None = None  # the field that its role's values come from, if it is another

    @property
    def origin(self) -> tuple[str, Location]:
        """Equal for the parts of one spec."""
        return self.kind, self.source


def written_layers(spec: JsonObject, preset: JsonObject, place: Place) -> list[Layer]:
    """Each spec that applies here, as it was written. A preset's overrides count as the preset."""
    layers = []
    for kind, override_kind, values in (("preset", "preset", preset), ("document", "override", spec)):
        layers.append(Layer(kind, {key: value for key, value in values.items() if key != "overrides"}, ("spec",)))
        layers += [
            Layer(override_kind, override["spec"], ("spec", "overrides", index, "spec"))
            for index, override in enumerate(values.get("overrides", ()))
            if place.matches(override)
        ]
    return layers


def split_roles_in(spec: JsonObject) -> list[str]:
    return [role for role in SPLIT_ROLES if ROLE_KEYS[role] in spec]


def by_role(layers: list[Layer], roles: tuple[str, ...], runtime: Runtime, omitted: str | None) -> list[Layer]:
    """Splits each layer into its shared part and one part for each field that gives values to a role."""
    parts = []
    # Any other spelling of an imported workload's command would restart its pods.
    as_written = any("imported" in layer.values for layer in layers)
    for layer in layers:
        shared = {key: value for key, value in layer.values.items() if key not in ROLE_KEYS.values()}
        parts.append(replace(layer, values=shared))
        for role in roles:
            parts += [
                replace(layer, values={ROLE_KEYS[role]: own if as_written else _tidied(own, runtime)}, written_as=field)
                for field, own in _role_values(layer, role, runtime, borrows=role == omitted)
            ]
    return parts


def runs_a_shell(role: JsonObject) -> bool:
    """A script has no use for the runtime's flags, and its own cannot be read."""
    return posixpath.basename(next(iter(role.get("command", ())), "")) in ("sh", "bash", "ash", "dash")


def _role_values(layer: Layer, role: str, runtime: Runtime, *, borrows: bool) -> Iterator[tuple[str, JsonObject]]:
    spec = layer.values
    if runtime.translate and spec.get("runtimeConfig"):
        yield "runtimeConfig", runtime.translate(spec["runtimeConfig"])
    if "deployment" in spec:
        yield "deployment", spec["deployment"]
    if role == "server":
        return
    other = ROLE_KEYS["decode" if role == "prefill" else "prefill"]
    if borrows and layer.kind != "preset" and other in spec:
        removed = spec[other].get("remove", {}).get("tolerations", [])
        borrowed = {field: spec[other][field] for field in BORROWED_FIELDS if field in spec[other]}
        yield other, borrowed | {"remove": {"tolerations": removed}}
    if ROLE_KEYS[role] in spec:
        yield ROLE_KEYS[role], spec[ROLE_KEYS[role]]


def _tidied(role: JsonObject, runtime: Runtime) -> JsonObject:
    """Brings a known runtime's flags and ports into the form in which they merge."""
    if runtime.is_custom or runs_a_shell(role):
        return role
    tidy = dict(role)
    if command := role.get("command"):
        is_usual = runtime.command and tuple(command[: len(runtime.command)]) == runtime.command
        flags_start = next((index for index, word in enumerate(command) if word.startswith("--")), len(command))
        end = len(runtime.command) if is_usual else flags_start
        tidy |= {"command": command[:end], "args": command[end:] + role.get("args", [])}
    elif runtime.command and (args := role.get("args")):
        # Some images take the program itself as the first argument, and manifests written for them name it there.
        program = [posixpath.basename(word) for word in runtime.command]
        if [posixpath.basename(word) for word in args[: len(program)]] == program:
            tidy["args"] = args[len(program) :]
    if "args" in tidy:
        tidy["args"] = runtime.style.separate(tidy["args"])
    ports = role.get("ports", [])
    if len(ports) == 1 and "name" not in ports[0]:
        usual = {port.number: name for name, port in runtime.ports.items()}
        tidy["ports"] = [ports[0] | {"name": usual.get(ports[0]["containerPort"], "http")}]
    return tidy
