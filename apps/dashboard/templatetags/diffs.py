"""Showing diffs and field values."""

import html
import json
import re
from collections.abc import Sequence

from django import template
from django.utils.safestring import mark_safe

from controlplane.domain.diffs.parsing import ADDED, REMOVED, SAME, Line
from controlplane.domain.diffs.reading import FileDiff, read_diff
from controlplane.domain.documents import dump_yaml
from controlplane.domain.json_types import JsonObject

register = template.Library()

_KINDS = {ADDED: "added", REMOVED: "removed", SAME: "same"}
_WORD_TAGS = {ADDED: "ins", REMOVED: "del"}
# These show as nothing, or turn the text around them, so that a line could read otherwise than it runs.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028-\u202e\u2060-\u206f"
    "\u3164\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)


@register.inclusion_tag("components/diff.html")
def diff(text: str, after: str | Sequence[JsonObject] | None = None) -> dict[str, list[FileDiff]]:
    """`after` is the document or the objects that the diff leads to, where they are at hand."""
    return {"files": read_diff(text, after)}


@register.simple_tag
def diff_lines(lines: list[Line]) -> str:
    """A template's loop would take most of a large page's time."""
    return mark_safe("".join(map(_row, lines)))


@register.filter
def field_value(value: object) -> str:
    if isinstance(value, dict | list) and value:
        return dump_yaml(value).rstrip()
    return value if isinstance(value, str) and value else json.dumps(value)


def _row(line: Line) -> str:
    tag = _WORD_TAGS.get(line.sign)
    text = "".join(
        f"<{tag}>{_escaped(piece)}</{tag}>" if index % 2 and piece else _escaped(piece)
        for index, piece in enumerate(line.pieces or (line.text,))
    )
    number = line.old if line.sign == REMOVED else line.new
    return f'<div class="{_KINDS[line.sign]}" data-line="{number}"><b>{line.sign}</b><code>{text}</code></div>'


def _escaped(text: str) -> str:
    return _INVISIBLE.sub(lambda match: f"<mark>U+{ord(match[0]):04X}</mark>", html.escape(text))
