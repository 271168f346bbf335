"""Showing diffs and field values."""

import html
import json
import re
from dataclasses import dataclass, field

from django import template
from django.utils.safestring import mark_safe

from controlplane.domain.documents import dump_yaml

register = template.Library()

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_KINDS = {"+": "added", "-": "removed", " ": "same"}


@dataclass
class FileDiff:
    name: str
    lines: list[tuple[str, str, str]] = field(default_factory=list)

    @property
    def html(self) -> str:
        """A template's loop would take most of a large page's time."""
        row = '<div class="{}"><span class="sign">{}</span><span>{}</span></div>'
        return mark_safe("".join(row.format(kind, sign, html.escape(text)) for kind, sign, text in self.lines))


@register.inclusion_tag("components/diff.html")
def diff(text: str) -> dict[str, list[FileDiff]]:
    """Hunks are read by their line counts: a removed line that starts with `--` looks just like a header."""
    files: list[FileDiff] = []
    old = new = 0
    for line in text.splitlines():
        if old or new:
            files[-1].lines.append((_KINDS[line[0]], line[0], line[1:]))
            old, new = old - (line[0] != "+"), new - (line[0] != "-")
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
            files[-1].lines += [("gap", "", "⋯")] if files[-1].lines else []
        elif line.startswith("--- "):
            files.append(FileDiff(line.removeprefix("--- a/")))
        elif line.startswith("+++ b/"):
            files[-1].name = line.removeprefix("+++ b/")
    return {"files": files}


@register.filter
def field_value(value: object) -> str:
    if isinstance(value, dict | list) and value:
        return dump_yaml(value).rstrip()
    return value if isinstance(value, str) and value else json.dumps(value)
