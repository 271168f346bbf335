"""Gives one value to each thing that can be said in two ways, such as a port: by its typed field or by its flag."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from controlplane.domain.flags import literal, setting_text
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import merge_members
from controlplane.domain.layers.origins import Report
from controlplane.domain.layers.stack import Layer
from controlplane.domain.model_sources import Model
from controlplane.domain.paths import Member, Path, format_path, value_at
from controlplane.domain.runtimes.base import Runtime, Setting


@dataclass(frozen=True)
class LayeredService:
    """A service whose user layers are merged, before its roles get their runtime's defaults."""

    runtime: Runtime
    layers: Sequence[Layer]
    spec: JsonObject
    model: Model
    report: Report


class Settler:
    """Settles the values of one role. The latest layer wins, and one layer may not contradict itself."""

    def __init__(self, layered: LayeredService, key: str) -> None:
        self.layered = layered
        self.key = key
        self.role: JsonObject = layered.spec.get(key, {})
        self._style = layered.runtime.style
        self._decided: dict[Setting, str] = {}

    def text(self, setting: Setting, *fields: Path) -> tuple[str, Path] | None:
        """The winning value and where it was written, or None if no layer sets it."""
        is_removed = not self._read(self.layered.spec, setting)
        claims: list[tuple[Layer, str, Path]] = []
        for layer in self.layered.layers:
            claims += [(layer, str(value), path) for path in fields if (value := value_at(layer.values, path))]
            claims += [
                (layer, text, self.path_of(setting)) for text in self._read(layer.values, setting) if not is_removed
            ]
        if not claims:
            return None
        winner, value, path = claims[-1]
        for layer, rival, rival_path in claims:
            # A role's own field refines the same field under `deployment`, which is no contradiction.
            if layer.origin == winner.origin and rival != value and (rival_path != path or layer is winner):
                message = f"says {value}, but {format_path(rival_path)} says {rival}; keep one of them"
                self.layered.report.refuse(path, message)
        return value, path

    def number(self, setting: Setting, most: int, *fields: Path) -> int | None:
        if (found := self.text(setting, *fields)) is None:
            return None
        text, path = found
        if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= most:
            return int(text)
        self.layered.report.refuse(
            path, f"other settings follow this one, so it must be a plain number from 1 to {most}"
        )
        return None

    def decide(self, setting: Setting, value: object) -> None:
        self._decided[setting] = str(value)

    def overruled_config(self) -> list[str]:
        """The runtimeConfig entries that a later layer's typed field has replaced."""
        return [
            setting.name
            for setting, value in self._decided.items()
            if setting.where == "runtimeConfig" and self._read(self.layered.spec, setting) not in ([], [value])
        ]

    def enforce(self, role: JsonObject, *, with_args: bool) -> JsonObject:
        """The role with each decided value in its flag or variable."""
        role = dict(role)
        for setting, value in self._decided.items():
            if self._read({self.key: role}, setting) == [value]:
                continue
            if setting.where == "args" and with_args:
                role["args"] = self._style.merge(role.get("args", []), self._style.spell(setting.name, value))
            elif setting.where == "env":
                role["env"] = merge_members(
                    "env", role.get("env", []), [{"name": setting.name, "value": literal(value)}]
                )
        return role

    def path_of(self, setting: Setting) -> Path:
        if setting.where == "runtimeConfig":
            return ("runtimeConfig", setting.name)
        name = f"--{self._style.name_of(setting.name)}" if setting.where == "args" else setting.name
        return (self.key, setting.where, Member(name))

    def _read(self, spec: JsonObject, setting: Setting) -> list[str]:
        if setting.where == "args":
            flags = self._style.parse(spec.get(self.key, {}).get("args", ()))
            return [flag.value or "" for flag in flags if flag.name == self._style.name_of(setting.name)]
        found = value_at(spec, self.path_of(setting))
        if found is None:
            return []
        text = found.get("value", "") if setting.where == "env" else setting_text(found)
        return [text.rpartition(":")[2].rstrip("/") if setting.is_address else text]
