"""Where in its YAML document each line is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import yaml

from controlplane.domain.diffs.parsing import ADDED, REMOVED, Line
from controlplane.domain.paths import Member, Path

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DEEPEST = 50
_MOST_EVENTS = 50_000
# YAML ends a line at these, and a diff does not.
_OTHER_BREAKS = re.compile("[\r\x85\u2028\u2029]")


@dataclass
class _Holder:
    parent: "_Holder | None"
    step: str | int
    is_list: bool = False
    is_text: bool = False
    depth: int = 0
    # Keys count as children, so in a mapping every second child is a value.
    children: int = 0
    key: str = ""
    name: str = ""

    @cached_property
    def path(self) -> Path:
        """For after the reading, since a member's name may be its last field."""
        if self.parent is None:
            return ()
        return (*self.parent.path, self.step if isinstance(self.step, str) else Member(self.name or str(self.step)))


def locate(lines: Sequence[Line]) -> None:
    """`lines` are all those of both sides. Only the changed ones get their place."""
    for sign, other in ((REMOVED, ADDED), (ADDED, REMOVED)):
        side = [line for line in lines if line.sign != other]
        if any(line.sign == sign for line in side):
            holders = _holders(_OTHER_BREAKS.sub("?", "".join(f"{line.text}\n" for line in side)))
            for number, line in enumerate(side):
                if line.sign == sign and (holder := holders.get(number)):
                    line.holder, line.in_text = holder.path, holder.is_text


def _holders(text: str) -> dict[int, _Holder]:
    """By line, from 0, as far as the text can be read. Events need no recursion, and expand no alias."""
    holders: dict[int, _Holder] = {}
    top: _Holder | None = None
    with suppress(yaml.YAMLError, UnicodeError):
        for _, event in zip(range(_MOST_EVENTS), yaml.parse(text, _Loader), strict=False):
            if isinstance(event, yaml.CollectionEndEvent) and top:
                top = top.parent
            elif isinstance(event, yaml.CollectionStartEvent):
                step, depth = (_next_step(top), top.depth + 1) if top else ("", 0)
                top = _Holder(top, step, isinstance(event, yaml.SequenceStartEvent), depth=depth)
                if depth > _DEEPEST:
                    break
            elif isinstance(event, yaml.NodeEvent) and top:
                _read_scalar(event, top, holders)
    return holders


def _next_step(holder: _Holder) -> str | int:
    holder.children += 1
    return holder.children - 1 if holder.is_list else holder.key


def _read_scalar(event: yaml.NodeEvent, top: _Holder, holders: dict[int, _Holder]) -> None:
    assert event.start_mark is not None
    assert event.end_mark is not None
    step, value = _next_step(top), getattr(event, "value", "")
    if not top.is_list and top.children % 2:
        top.key = value
    elif step == "name":
        top.name = value
    first, end = event.start_mark.line, event.end_mark.line + bool(event.end_mark.column)
    holders.setdefault(first, top)
    if end > first + 1:
        holders.update(dict.fromkeys(range(first + 1, end), _Holder(top, step, is_text=True)))
