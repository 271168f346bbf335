"""Where a service's own document wins over its preset."""

from collections.abc import Iterable, Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import MEMBER_NAMES, ROLE_KEYS
from controlplane.domain.paths import Member, Path, format_path


def overridden(preset_spec: JsonObject, values: Iterable[JsonObject]) -> list[str]:
    """The paths of the effective values that the preset sets too, but that come from the document."""
    from_preset = [format_path(each) for path in _leaves((), preset_spec) for each in _for_every_role(path)]
    below = tuple(f"{leaf}{separator}" for leaf in from_preset for separator in ".[")
    own = (value["path"] for value in values if value["layer"] in ("document", "override"))
    return [path for path in own if path in from_preset or path.startswith(below)]


def _leaves(path: Path, value: object) -> Iterator[Path]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves((*path, key), inner)
    elif isinstance(value, list) and path[-1] == "args":
        yield from ((*path, Member(word.partition("=")[0])) for word in value if word.startswith("-"))
    elif isinstance(value, list) and path[-1] in MEMBER_NAMES and path[-2:-1] != ("remove",):
        yield from (
            (*path, Member(MEMBER_NAMES[str(path[-1])](member))) for member in value if isinstance(member, dict)
        )
    else:
        yield path


def _for_every_role(path: Path) -> list[Path]:
    return [(key, *path[1:]) for key in ROLE_KEYS.values()] if path[:1] == ("deployment",) else [path]
