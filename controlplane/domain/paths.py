"""Paths into Kubernetes objects, which address list members by name: `containers[server].env[DEBUG].value`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from controlplane.domain.json_types import JsonObject


@dataclass(frozen=True)
class Member:
    """One member of a list of named things. In a pattern, `*` stands for any."""

    name: str


Path = tuple[str | Member, ...]

# The fields that identify a member, best first. Mounts may share a name, and ports may have none.
_IDENTIFYING_FIELDS = ("name", "mountPath", "containerPort", "port", "ip")
_PLAIN_KEY = re.compile(r"[A-Za-z0-9_-]+")
_STEP = re.compile(
    r'(?:^|(?<!^)\.)(?P<key>[A-Za-z0-9_-]+)|\[(?P<quoted>"(?:[^"\\]|\\.)*")\]|\[(?P<member>[^\]"]+)\]',
)


def parse_path(text: str) -> Path:
    steps: list[str | Member] = []
    position = 0
    while position < len(text) or not steps:
        match = _STEP.match(text, position)
        if match is None:
            raise ValueError(
                f"cannot read the path at character {position + 1}; write it like "
                'spec.template.spec.containers[server].image or metadata.annotations["example.com/key"]'
            )
        steps.append(match["key"] or (json.loads(match["quoted"]) if match["quoted"] else Member(match["member"])))
        position = match.end()
    return tuple(steps)


# Every rendering spells much the same few dozen.
@lru_cache(maxsize=2048)
def format_path(path: Path) -> str:
    def spell(step: str | Member) -> str:
        if isinstance(step, Member):
            return f"[{step.name}]"
        return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{json.dumps(step, ensure_ascii=False)}]"

    return "".join(map(spell, path)).removeprefix(".")


def covers(pattern: Path, path: Path) -> bool:
    """Whether `path` is at or below `pattern`."""
    return len(pattern) <= len(path) and all(
        wanted in (step, Member("*")) for wanted, step in zip(pattern, path, strict=False)
    )


def identifying_field(*lists: Sequence[Any]) -> str | None:
    """The field that tells the members apart in every one of the lists, or None if they are plain values."""

    def identifies(field: str, members: Sequence[Any]) -> bool:
        names = {str(member[field]) for member in members if isinstance(member, dict) and field in member}
        return len(names) == len(members)

    return next((field for field in _IDENTIFYING_FIELDS if all(identifies(field, each) for each in lists)), None)


def value_at(value: Any, path: Path) -> Any:
    """The value at `path`, or None. Kubernetes stores no nulls, so None always means absent."""
    for step in path:
        if isinstance(step, Member):
            index = _index_of(value, step)
            value = None if index is None else value[index]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def set_value(target: JsonObject, path: Path, value: Any, position: int | None = None) -> None:
    """None removes the field. Does nothing if the path leads through a member that `target` lacks."""
    last = path[-1]
    holder = value_at(target, path[:-1]) if value is None else _make_holder(target, path)
    if isinstance(last, Member) and isinstance(holder, list):
        if (index := _index_of(holder, last)) is not None:
            del holder[index]
        if value is not None:
            holder.insert(next(each for each in (position, index, len(holder)) if each is not None), value)
    elif isinstance(last, str) and isinstance(holder, dict):
        holder[last] = value
        if value is None:
            del holder[last]


def copy_value(source: JsonObject, target: JsonObject, path: Path) -> None:
    """A member keeps its position too, since another order is another pod template."""
    last = path[-1]
    position = _index_of(value_at(source, path[:-1]), last) if isinstance(last, Member) else None
    set_value(target, path, value_at(source, path), position)


def _make_holder(target: JsonObject, path: Path) -> Any:
    members = [depth for depth, step in enumerate(path[:-1]) if isinstance(step, Member)]
    start = members[-1] + 1 if members else 0
    holder = value_at(target, path[:start])
    for step, following in zip(path[start:-1], path[start + 1 :], strict=True):
        if not isinstance(holder, dict):
            return None
        holder = holder.setdefault(step, [] if isinstance(following, Member) else {})
    return holder


def _index_of(members: Any, wanted: Member) -> int | None:
    if isinstance(members, list):
        for field in _IDENTIFYING_FIELDS:
            for index, member in enumerate(members):
                if isinstance(member, dict) and field in member and str(member[field]) == wanted.name:
                    return index
    return None
