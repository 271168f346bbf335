"""Finding values in an object of any shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controlplane.domain.paths import Member, Path


@dataclass(frozen=True)
class Spot:
    """A value inside an object, and where it is."""

    value: Any
    path: Path = ()

    def find(self, *routes: str) -> list["Spot"]:
        """The values that are set at these dotted routes. `*` is every member of a list or map."""
        found = []
        for route in routes:
            spots, steps = [self], route.split(".")
            # Most routes end at once, and a plan asks for dozens in each of thousands of objects.
            if isinstance(self.value, dict) and steps[0] != "*" and steps[0] not in self.value:
                continue
            for step in steps:
                if not (spots := [child for spot in spots for child in spot._children(step)]):
                    break
            found += [spot for spot in spots if spot.value not in (None, "")]
        return found

    def _children(self, step: str) -> Iterator["Spot"]:
        if isinstance(self.value, dict):
            keys = self.value if step == "*" else self.value.keys() & {step}
            yield from (Spot(self.value[key], (*self.path, str(key))) for key in keys)
        elif isinstance(self.value, list) and step == "*":
            for index, member in enumerate(self.value):
                name = member.get("name") if isinstance(member, dict) else None
                yield Spot(member, (*self.path, Member(name if isinstance(name, str) else str(index))))
