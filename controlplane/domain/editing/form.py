"""A service's document as the values of a form, and back. A field is named like the place that it stands for."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from controlplane.domain.documents.tree import Location, field_name
from controlplane.domain.editing.fields import (
    ROWS,
    SERVICE_FIELDS,
    SINGLE,
    SPLIT,
    gpu_locations,
    other_settings,
    role_fields,
)
from controlplane.domain.editing.splicing import NeedsYaml, Splicer, found_at, tree_of
from controlplane.domain.spec.document import PRESET_KIND, SERVICE_KIND
from controlplane.domain.spec.scalars import Unquoted

LAYOUT = "layout"
# A request may carry 1,000 fields.
_MOST_FIELDS = 800
# Each edit parses the text again, so a longer list of arguments is written in one piece.
_MOST_SPLICED = 300
# The two ways in which a row can be dropped: it is marked, or it is new and these cells are empty.
REMOVED = "removed"
_TYPED_CELLS = ("key", "name", "value")
_UNQUOTED = re.compile(r"(0|[1-9][0-9]*)(\.[0-9]+)?|true|false")
_TEXT_FIELDS = ("name", "namespace", "preset", "model_id", "model_secret", "image")
_FLAG_AND_VALUE = re.compile(r"(--?[A-Za-z][\w.-]*) +(.+)")

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Written:
    """`rows` gives the form's name for each member of a list, since removing a row moves those below it."""

    text: str
    rows: Mapping[str, str] = field(default_factory=dict)


class ServiceForm:
    """It has the values of both layouts, so that trying the other one loses nothing."""

    def __init__(self, text: str) -> None:
        self.text, self.tree = text, tree_of(text)
        kind = str(self.tree.get("kind")).lower()
        if kind != SERVICE_KIND.lower():
            raise NeedsYaml("This is a preset." if kind == PRESET_KIND.lower() else f"This is no {SERVICE_KIND}.")
        self.values: dict[str, str] = {}
        # Fields whose value a browser would alter, such as text of several lines.
        self.locked: set[str] = set()
        for location in SERVICE_FIELDS.values():
            self._read(self.tree, location)
        written = [role for role in (*SINGLE, *SPLIT) if role in (self.tree.get("spec") or {})]
        self.roles: tuple[str, ...] = SPLIT if set(written) & set(SPLIT) else SINGLE
        if not set(written) <= set(self.roles):
            raise NeedsYaml("It has both deployment and separate roles.")
        self.values[LAYOUT] = "split" if self.roles == SPLIT else "single"
        self.trees: dict[str, object] = {}
        for roles in sorted((SINGLE, SPLIT), key=lambda each: each != self.roles):
            tree = tree_of(self._laid_out(roles).text)
            for role in roles:
                self.trees[role] = tree
                self._read_role(tree, role)
        if len(self.values) > _MOST_FIELDS:
            raise NeedsYaml("It has too many variables and tolerations for a form.")
        self.other_settings = other_settings(self.tree, self.roles)

    def write(self, given: Mapping[str, str]) -> Written:
        """A field that is not given stays as it is."""
        given = {name: value.replace("\r\n", "\n") for name, value in given.items() if name not in self.locked}
        roles = {"single": SINGLE, "split": SPLIT}.get(given.get(LAYOUT, ""), self.roles)
        writing = _Writing(self._laid_out(roles), self.values, given)
        for key, location in SERVICE_FIELDS.items():
            writing.field(key, location)
        for role in roles:
            writing.role(self.trees[role], role, is_needed=roles == SPLIT)
        text = writing.finish()
        return Written(self.text if text == Splicer(self.text).text else text, writing.rows)

    def _laid_out(self, roles: tuple[str, ...]) -> Splicer:
        """Both roles start as copies of the one deployment. The other way, decode is what stays."""
        splicer = Splicer(self.text)
        written = [role for role in self.roles if role in (self.tree.get("spec") or {})]
        if roles != self.roles and written:
            splicer.rename(("spec", written.pop()), *roles)
            for role in written:
                splicer.remove(("spec", role), keep=1)
        for role in roles if roles == SPLIT != self.roles else ():
            if not found_at(self.tree, ("spec", *SINGLE)):
                splicer.put(("spec", role), {})
        return splicer

    def _read_role(self, tree: object, role: str) -> None:
        for location in role_fields(tree, role).values():
            self._read(tree, location)
        scaling = ("spec", role, "autoscaling")
        self.values[field_name(scaling)] = "off" if found_at(tree, scaling) is None else "on"
        args = [_checked(tree, member, str) or "" for member in _members(tree, ("spec", role, "args"))]
        name = field_name(("spec", role, "args"))
        self.values[name] = "\n".join(args)
        if not all(each and each == each.strip() and each.isprintable() for each in args):
            self.locked.add(name)
        for rows, cells in ROWS.items():
            for row in _members(tree, ("spec", role, rows)):
                for cell in cells:
                    self._read(tree, (*row, cell))
                if found_at(tree, (*row, "valueFrom")):
                    self.locked.add(field_name((*row, "value")))

    def _read(self, tree: object, location: Location) -> None:
        for length in range(1, len(location)):
            _checked(tree, location[:length], list if isinstance(location[length], int) else dict)
        value = self.values[field_name(location)] = str(_checked(tree, location, str) or "")
        if not value.isprintable():
            self.locked.add(field_name(location))


def _checked(tree: object, location: Location, kind: type[_Value]) -> _Value | None:
    value = found_at(tree, location)
    if value is None or isinstance(value, kind):
        return value
    shape = {"str": "a single value", "list": "a list", "dict": "a mapping"}[kind.__name__]
    raise NeedsYaml(f"{field_name(location)} must be {shape}.")


def _members(tree: object, location: Location) -> list[Location]:
    return [(*location, index) for index in range(len(_checked(tree, location, list) or ()))]


class _Writing:
    """Removals wait until the end, so that a section which gets another value keeps its place and its comments."""

    def __init__(self, splicer: Splicer, shown: Mapping[str, str], given: Mapping[str, str]) -> None:
        self._splicer, self._shown, self._given = splicer, shown, given
        self._removals: list[tuple[Location, int]] = []
        self.rows: dict[str, str] = {}

    def finish(self) -> str:
        for location, keep in reversed(self._removals):
            self._splicer.remove(location, keep=keep)
        return self._splicer.text

    def field(self, key: str, *locations: Location, keep: int = 1) -> None:
        if (value := self._changed(locations[0])) is None:
            return
        value = value.strip()
        for location in locations:
            if value or key == "name":
                is_unquoted = key not in _TEXT_FIELDS and _UNQUOTED.fullmatch(value)
                self._splicer.put(location, Unquoted(value) if is_unquoted else value)
            else:
                self._removals.append((location, keep))

    def role(self, tree: object, role: str, *, is_needed: bool) -> None:
        keep = 2 if is_needed else 1
        scaling, replicas = ("spec", role, "autoscaling"), ("spec", role, "replicas")
        is_autoscaled = self._given.get(field_name(scaling), self._shown[field_name(scaling)]) == "on"
        if self._changed(scaling) is not None:
            self._removals.append((replicas if is_autoscaled else scaling, keep))
            if is_autoscaled:
                self._splicer.put(scaling, {})
        for key, location in role_fields(tree, role).items():
            if location[:3] == scaling:
                if is_autoscaled:
                    self.field(key, location, keep=3)
            elif not (is_autoscaled and location == replicas):
                self.field(key, *gpu_locations(tree, role) if key == "gpus" else [location], keep=keep)
        self._args(("spec", role, "args"), keep)
        for rows, cells in ROWS.items():
            self._rows(tree, ("spec", role, rows), cells, keep)

    def _changed(self, location: Location) -> str | None:
        name = field_name(location)
        return None if self._given.get(name) == self._shown[name] else self._given.get(name)

    def _args(self, location: Location, keep: int) -> None:
        if (text := self._changed(location)) is None:
            return
        old = self._shown[field_name(location)].splitlines()
        lines = filter(None, (line.strip() for line in text.split("\n")))
        new = [word for line in lines for word in ([line] if line in old else _words(line))]
        if not new:
            self._removals.append((location, keep))
        elif len(old) + len(new) > _MOST_SPLICED:
            self._splicer.put(location, new)
        else:
            self._splice_list(location, old, new)

    def _splice_list(self, location: Location, old: list[str], new: list[str]) -> None:
        for verb, start, end, new_start, new_end in reversed(difflib.SequenceMatcher(None, old, new).get_opcodes()):
            words = new[new_start:new_end]
            for index, word in enumerate(() if verb == "equal" else words, start):
                if index < end:
                    self._splicer.put((*location, index), word)
                else:
                    self._splicer.insert(location, index, word)
            for index in reversed(range(start + len(words), end)):
                self._splicer.remove((*location, index), keep=len(location))

    def _rows(self, tree: object, location: Location, cells: tuple[str, ...], keep: int) -> None:
        name, count = field_name(location), len(_members(tree, location))
        pattern = re.compile(re.escape(name) + r"\[([0-9]{1,3})\]\.")
        posted = {int(match[1]) for each in self._given if (match := pattern.match(each))}
        kept: list[int] = []
        for index in sorted({*range(count), *posted}):
            row = (*location, index)
            typed = {cell: self._given.get(field_name((*row, cell)), "") for cell in cells}
            if self._given.get(field_name((*row, REMOVED))):
                self._removals += [(row, keep)] if index < count else []
            elif index < count:
                kept.append(index)
                for cell in cells:
                    if (value := self._changed((*row, cell))) is None:
                        continue
                    if value := _tidied(location, cell, value):
                        self._splicer.put((*row, cell), value)
                    else:
                        self._removals.append(((*row, cell), len(row)))
            elif any(typed.get(cell, "").strip() for cell in _TYPED_CELLS):
                member = {cell: tidy for cell, value in typed.items() if (tidy := _tidied(location, cell, value))}
                self._splicer.insert(location, index, member)
                kept.append(index)
        self.rows |= {f"{name}[{position}]": f"{name}[{index}]" for position, index in enumerate(kept)}


def _tidied(rows: Location, cell: str, value: str) -> str:
    return value if (rows[-1], cell) == ("env", "value") else value.strip()


def _words(line: str) -> list[str]:
    """People type flags as in a shell. A server would take `--flag value` for one unknown flag."""
    flags = re.split(r" +(?=--[A-Za-z])", line) if line.startswith("-") and not re.search("[\"']", line) else [line]
    pairs = [match.groups() if (match := _FLAG_AND_VALUE.fullmatch(flag)) else (flag,) for flag in flags]
    return [re.sub(r"^'([^']*)'$|^\"([^\"]*)\"$", r"\1\2", word) for pair in pairs for word in pair]
