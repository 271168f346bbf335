"""Edits of a document's text that leave every other character alone.

A round trip through a YAML library would lay the whole text out again, and the review would show that as changes.
"""

import json
import re
from typing import Any

import yaml

from controlplane.domain.documents import dump_yaml
from controlplane.domain.documents.text import plain_lines, split
from controlplane.domain.documents.tree import Location, Mapping, TreeReader
from controlplane.domain.errors import InvalidInput
from controlplane.domain.spec.scalars import Unquoted

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN = re.compile(r"[\w./@=+:-]+", re.ASCII)
_DASH = re.compile(r" *-(\s|$)")
_COMMENT_OR_EMPTY_LINES = re.compile(r"(?: *(?:#.*)?(?:\n|\Z))*")
_BLOCK_SIGN = re.compile(r"[^|>]*[|>][1-9]?\+?")

_Node = Any  # PyYAML's nodes, whose `value` differs by kind


class NeedsYaml(Exception):
    """The text can only be edited as YAML. The message says why."""


def tree_of(text: str) -> Mapping:
    """The values of a text that holds one document, whether or not they are valid."""
    try:
        pieces = split(text)
        if len(pieces) != 1:
            raise NeedsYaml("This holds several documents." if pieces else "This holds no document.")
        tree, _, faults = TreeReader().read(pieces[0])
    except InvalidInput as error:
        faults = list(error.problems)
    if faults:
        raise NeedsYaml(f"The YAML cannot be read: {faults[0]}.")
    if not isinstance(tree, Mapping):
        raise NeedsYaml("This is not a single document with apiVersion, kind, metadata and spec.")
    return tree


def found_at(tree: object, location: Location) -> Any:
    for step in location:
        if isinstance(step, int):
            tree = tree[step] if isinstance(tree, list) and step < len(tree) else None
        else:
            tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


class Splicer:
    """For a text that `tree_of` accepts."""

    def __init__(self, text: str) -> None:
        self.text = plain_lines(text)
        try:
            tokens, events = list(yaml.scan(self.text, _Parser)), list(yaml.parse(self.text, _Parser))
            self._parse()
        except yaml.YAMLError:
            raise NeedsYaml("It holds tabs, escapes or marks around the document that are not plain YAML.") from None
        for token in tokens:
            if isinstance(token, yaml.AliasToken | yaml.AnchorToken) or getattr(token, "value", None) == "<<":
                raise NeedsYaml("It shares values through YAML anchors, so one edit would change several places.")
            if isinstance(token, yaml.KeyToken) and token.start_mark.column != token.end_mark.column:
                raise NeedsYaml("It has a key that is written with a question mark.")
        for event in events:
            is_flow_mapping = isinstance(event, yaml.MappingStartEvent) and event.flow_style
            if is_flow_mapping and not self.text.endswith("{", 0, self._offset(event.end_mark)):
                raise NeedsYaml("It has a list in brackets whose members lack their braces.")
        self._pin_last_block()

    def put(self, location: Location, value: object) -> None:
        """Sets a value, and makes the mappings on the way to it."""
        holder, depth = self._descend(location[:-1])
        entry = _entry(holder, location[depth])
        if entry is None:
            self._add(holder, str(location[depth]), _nested(location[depth + 1 :], value))
        else:
            self._replace(holder, *entry, _nested(location[depth + 1 :], value))

    def insert(self, location: Location, index: int, value: object) -> None:
        """Into the list at `location`, before its member at `index`."""
        items, depth = self._descend(location)
        if depth < len(location):
            self.put(location, [value])
            return
        is_last = index >= len(items.value)
        neighbour = items.value[-1 if is_last else index]
        if items.flow_style:
            at = self._end(neighbour) if is_last else self._start(neighbour)
            self._splice(at, at, f", {_inline(value)}" if is_last else f"{_inline(value)}, ")
            return
        dash = self._dash(neighbour)
        indent = self.text.index("-", dash) - dash
        is_flow = isinstance(neighbour, yaml.CollectionNode) and neighbour.flow_style
        lines = f"{' ' * indent}- {_inline(value)}" if is_flow else _block([value], indent)
        at = self._line_end(self._end(neighbour)) if is_last else dash
        self._splice(at, at, f"\n{lines}" if is_last else f"{lines}\n")

    def remove(self, location: Location, *, keep: int) -> None:
        """Also removes what that leaves empty, except in the first `keep` steps."""
        holder, depth = self._descend(location[:-1])
        entry = _entry(holder, location[-1]) if depth == len(location) - 1 else None
        if entry is None:
            return
        if len(holder.value) > 1:
            self._cut(holder, *entry)
        elif depth > keep:
            self.remove(location[:-1], keep=keep)
        else:
            self.put(location[:-1], [] if isinstance(location[-1], int) else {})

    def rename(self, location: Location, *names: str) -> None:
        """With several names, the entry is repeated under each."""
        holder, _ = self._descend(location[:-1])
        entry = _entry(holder, location[-1])
        assert entry is not None
        key, value = entry
        end = self._end(value) if holder.flow_style else self._line_end(self._end(value))
        rest = self.text[self._end(key) : end]
        between = ", " if holder.flow_style else "\n" + " " * key.start_mark.column
        # As in JSON, only a quoted key may have its value right after the colon.
        quote = key.style or ""
        self._splice(self._start(key), end, between.join(f"{quote}{name}{quote}{rest}" for name in names))

    def _pin_last_block(self) -> None:
        """A block that ends the file with no line break would gain one as soon as anything follows it."""
        last = _last_leaf(self._root)
        if _is_block(last) and self._offset(last.end_mark) == len(self.text) and not last.value.endswith("\n"):
            sign = _BLOCK_SIGN.match(self.text, self._start(last))
            if sign and not self.text.startswith("-", sign.end()):
                self._splice(sign.end() - sign[0].endswith("+"), sign.end(), "-")

    def _cut(self, holder: _Node, key: _Node, value: _Node) -> None:
        start, end = self._span(holder, key, value)
        members = [each[1] if key else each for each in holder.value]
        position = members.index(value)
        above = _last_leaf(members[position - 1]) if position else None
        gap = _COMMENT_OR_EMPTY_LINES.match(self.text, end)
        lines = gap[0].splitlines() if gap else []
        indent = " " * holder.start_mark.column
        is_deeper = any(line.startswith(f"{indent} ") for line in lines)
        # A block above would take in deeper comments, and with `|+` empty lines, as more of its text.
        if _is_block(above) and (self._keeps_empty_lines(above) or is_deeper):
            comments = "".join(f"{indent}{line.strip()}\n" for line in lines if line.strip())
            self._splice(start, gap.end() if gap else end, comments)
        else:
            self._splice(start, end, "")

    def _keeps_empty_lines(self, block: _Node) -> bool:
        sign = _BLOCK_SIGN.match(self.text, self._start(block))
        return bool(sign and sign[0].endswith("+"))

    def _parse(self) -> None:
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text)]
        documents = yaml.compose_all(self.text, _Parser)
        self._root: _Node = next(each for each in documents if isinstance(each, yaml.MappingNode))

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]
        self._parse()

    def _descend(self, location: Location) -> tuple[_Node, int]:
        """The last collection on the way that holds anything, and the steps that led to it."""
        node = self._root
        for depth, step in enumerate(location):
            entry = _entry(node, step)
            if entry is None or not isinstance(entry[1], yaml.CollectionNode) or not entry[1].value:
                return node, depth
            node = entry[1]
        return node, len(location)

    def _add(self, mapping: _Node, name: str, value: object) -> None:
        # A single value joins those at the top of its mapping, and a section goes last.
        values = [each for _, each in mapping.value]
        singles = next((at for at, each in enumerate(values) if isinstance(each, yaml.CollectionNode)), 0)
        last = values[singles - 1 if isinstance(value, str) else -1]
        if mapping.flow_style:
            self._splice(self._end(last), self._end(last), f", {_inline(name)}: {_inline(value)}")
        else:
            at = self._line_end(self._end(last))
            self._splice(at, at, "\n" + _block({name: value}, mapping.value[0][0].start_mark.column))

    def _replace(self, holder: _Node, key: _Node, old: _Node, value: object) -> None:
        start, end = self._start(old), self._end(old)
        is_flow = isinstance(old, yaml.CollectionNode) and old.flow_style
        if key is None:
            self._splice(start, end, " " * (start == end) + _inline(value))
        elif _is_section(value) and not holder.flow_style and not (is_flow and old.value):
            line_end = self._line_end(end)
            lines = _block(value, key.start_mark.column + 2)
            self._splice(self._end(key), line_end, f":{self.text[end:line_end]}\n{lines}")
        elif start == end or not (is_flow or isinstance(old, yaml.ScalarNode)):
            self._splice(self._end(key), end, f": {_inline(value)}")
        else:
            self._splice(start, end, _inline(value))

    def _span(self, holder: _Node, key: _Node, value: _Node) -> tuple[int, int]:
        """An entry with what separates it from the others."""
        start, end = self._start(key or value), self._end(value)
        if not holder.flow_style:
            line_start = self.text.rfind("\n", 0, start) + 1 if key else self._dash(value)
            # The first key of a list's member shares its line with the dash.
            if not key or not self.text[line_start:start].strip():
                return line_start, self._line_end(end) + 1
        entries = [each if key else (each, each) for each in holder.value]
        position = entries.index((key or value, value))
        if position + 1 < len(entries):
            return start, self._start(entries[position + 1][0])
        previous = self._end(entries[position - 1][1])
        # A comment between the two belongs to the one that stays.
        return (start, end + self.text.startswith(",", end)) if "#" in self.text[previous:start] else (previous, end)

    def _offset(self, mark: Any) -> int:
        return int(self._line_starts[mark.line] + mark.column)

    def _start(self, node: _Node) -> int:
        return self._offset(node.start_mark)

    def _end(self, node: _Node) -> int:
        """The parser lets a block run on through the comments and empty lines below it."""
        node = _last_leaf(node)
        end = self._offset(node.end_mark)
        if _is_block(node):
            end = len(self.text[:end].rstrip(" \n"))
            # Those of its empty last lines that are part of its text.
            words = node.value.rstrip(" \n")
            for _ in range(node.value[len(words) :].removesuffix("\n" if words else "").count("\n")):
                end = self._line_end(end) + 1
        return end

    def _line_end(self, offset: int) -> int:
        return (self.text + "\n").index("\n", offset)

    def _dash(self, item: _Node) -> int:
        """The start of the line on which a member of a block list begins."""
        above = reversed(self._line_starts[: item.start_mark.line + 1])
        return next(start for start in above if _DASH.match(self.text, start))


def _entry(holder: _Node, step: str | int) -> tuple[_Node, _Node] | None:
    """Its key, which a member of a list lacks, and its value."""
    if isinstance(holder, yaml.MappingNode):
        return next((pair for pair in holder.value if pair[0].value == step), None)
    return (None, holder.value[step]) if isinstance(step, int) and step < len(holder.value) else None


def _last_leaf(node: _Node) -> _Node:
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node


def _is_block(node: _Node) -> bool:
    """Text of several lines, below `|` or `>`."""
    return getattr(node, "style", None) in ("|", ">")


def _nested(location: Location, value: object) -> object:
    return {location[0]: _nested(location[1:], value)} if location else value


def _is_section(value: object) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if value is None:
        return "null"
    text = str(value)
    is_bare = _PLAIN.fullmatch(text) and not text.startswith(":") and not text.endswith(":")
    if is_bare and dump_yaml([value if isinstance(value, Unquoted) else text]) == f"- {text}\n":
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)


def _block(value: Any, indent: int) -> str:
    margin, lines = " " * indent, []
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        head = f"{margin}{_inline(key)}:" if isinstance(value, dict) else f"{margin}-"
        if not _is_section(each):
            lines.append(f"{head} {_inline(each)}")
        elif isinstance(value, dict):
            lines.append(f"{head}\n{_block(each, indent + 2)}")
        else:
            lines.append(f"{head} {_block(each, indent + 2).lstrip()}")
    return "\n".join(lines)
