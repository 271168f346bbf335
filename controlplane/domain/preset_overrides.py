"""Where a service's own document wins over its preset."""

from collections.abc import Callable, Sequence
from functools import cache

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.layers.origins import paths_in
from controlplane.domain.paths import Member, Path, format_path
from controlplane.domain.runtimes import RUNTIMES


def overridden(preset_spec: JsonObject, values: Sequence[JsonObject]) -> list[str]:
    """The paths of the effective values that the preset sets too, but that come from the document."""
    return override_finder(preset_spec)(values)


def override_finder(preset_spec: JsonObject) -> Callable[[Sequence[JsonObject]], list[str]]:
    """`overridden` for many services of one preset, which it reads once for each runtime."""

    @cache
    def set_for(runtime: str) -> tuple[set[str], tuple[str, ...]]:
        paths = map(_whole_member, paths_in(preset_spec, RUNTIMES[runtime].style))
        leaves = {format_path(each) for path in paths for each in _for_every_role(path)}
        return leaves, tuple(f"{leaf}{separator}" for leaf in leaves for separator in ".[")

    def find(values: Sequence[JsonObject]) -> list[str]:
        leaves, below = set_for(next((value["value"] for value in values if value["path"] == "runtime"), "custom"))
        own = (value["path"] for value in values if value["layer"] in ("document", "override"))
        return [path for path in own if path in leaves or path.startswith(below)]

    return find


def _whole_member(path: Path) -> Path:
    """A member of a list replaces the inherited one whole, whichever of its fields each sets."""
    return next((path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, Member)), path)


def _for_every_role(path: Path) -> list[Path]:
    return [(key, *path[1:]) for key in ROLE_KEYS.values()] if path[:1] == ("deployment",) else [path]
