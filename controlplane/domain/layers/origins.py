"""Traces values of the effective spec back to the layer and the line that set them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from controlplane.domain.documents import Document
from controlplane.domain.documents.tree import Location, field_name
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.flags import Flag, FlagStyle
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ADDED_LISTS, MEMBER_NAMES, ROLE_KEYS
from controlplane.domain.layers.stack import Layer
from controlplane.domain.paths import Member, Path, format_path
from controlplane.domain.rendering import EffectiveValue

_Leaf = tuple[Path, object, Location]


class Report:
    """The refusals and warnings of one rendering."""

    def __init__(self, document: Document, preset_name: str | None) -> None:
        self.document = document
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = list(document.warnings)
        self._preset_name = preset_name
        self.trace((), FlagStyle())

    def trace(self, layers: Sequence[Layer], style: FlagStyle) -> None:
        """Names the layers in which paths are looked up from now on."""
        self._places = cache(lambda: _places(layers, style))

    def refuse(self, path: Path, message: str) -> None:
        self.errors.append(self.problem(*self._find(path), message))

    def warn(self, path: Path, message: str) -> None:
        self.warnings.append(self.problem(*self._find(path), message))

    def is_inherited(self, path: Path) -> bool:
        layer, _ = self._find(path)
        return layer is not None and layer.kind == "preset"

    def stop_if_refused(self) -> None:
        if self.errors:
            raise InvalidInput.of(sorted(self.errors, key=lambda problem: problem.line or 0))

    def problem(self, layer: Layer | None, location: Location, message: str) -> Problem:
        if layer is None or layer.kind != "preset":
            return self.document.problem(message, location)
        cause = f"{field_name(location)}, from the preset {self._preset_name}: {message}"
        return self.document.problem(cause, "spec.preset")

    def _find(self, path: Path) -> tuple[Layer | None, Location]:
        unset = None, ("spec", *(step for step in path if isinstance(step, str)))
        return self._places().get(path, unset)


def _places(layers: Sequence[Layer], style: FlagStyle) -> dict[Path, tuple[Layer, Location]]:
    """For each path, the last layer that wrote at or below it, and where."""
    places = {}
    for layer in layers:
        for path, _, location in _leaves(layer.values, style):
            for length in range(1, len(path) + 1):
                below = () if layer.written_as == "runtimeConfig" else location[1:length]
                places[path[:length]] = layer, (*layer.source, layer.written_as or location[0], *below)
    return places


def effective_values(spec: JsonObject, layers: Sequence[Layer], style: FlagStyle) -> tuple[EffectiveValue, ...]:
    """Every leaf with the last layer that gave it that value. A derived value counts as a default."""
    setters = {(path, repr(value)): layer.kind for layer in layers for path, value, _ in _leaves(layer.values, style)}
    values = [
        EffectiveValue(format_path(path), value, setters.get((path, repr(value)), "defaults"))
        for path, value, _ in _leaves({key: value for key, value in spec.items() if key != "patches"}, style)
    ]
    for patch in spec.get("patches", ()):
        target = Member("/".join(filter(None, [patch["kind"], patch.get("name")])))
        leaves = _walk(patch["patch"], ("patches", target), (), style)
        values += [EffectiveValue(format_path(path), value, "patch") for path, value, _ in leaves]
    return tuple(sorted(values, key=lambda value: value.path))


def paths_in(spec: JsonObject, style: FlagStyle) -> list[Path]:
    """Of the values that one spec sets, named as effective values are."""
    return [path for path, value, _ in _leaves(spec, style) if value not in ({}, [])]


def _leaves(spec: JsonObject, style: FlagStyle) -> Iterator[_Leaf]:
    for key, value in spec.items():
        yield from _walk(value, (key,), (key,), style)


def _walk(value: Any, path: Path, location: Location, style: FlagStyle) -> Iterator[_Leaf]:
    field = str(path[-1])
    in_role = len(path) == 2 and path[0] in ROLE_KEYS.values()
    if isinstance(value, dict) and value:
        for key, child in value.items():
            if key != "name" or not isinstance(path[-1], Member) or len(value) == 1:
                yield from _walk(child, (*path, key), (*location, key), style)
    elif in_role and field == "args":
        occurrences: dict[str, list[Flag]] = {}
        for flag in style.parse(value):
            occurrences.setdefault(flag.name, []).append(flag)
        for name, flags in occurrences.items():
            words = " ".join(word for flag in flags for word in flag.words)
            yield (*path, Member(f"--{name}" if name else "positional")), words, (*location, flags[-1].index)
    elif in_role and field in MEMBER_NAMES:
        for index, member in enumerate(value):
            yield from _walk(member, (*path, Member(MEMBER_NAMES[field](member))), (*location, index), style)
    elif field in ADDED_LISTS and isinstance(value, list) and (in_role or path == ("drift", "ignore")):
        for index, member in enumerate(value):
            name = member.get("path") or (member.get("secretRef") or member["configMapRef"])["name"]
            yield (*path, Member(name)), dict(sorted(member.items())), (*location, index)
    else:
        yield path, value, location
