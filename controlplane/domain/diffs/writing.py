"""The unified text of what differs between two documents, or two sets of objects."""

from collections.abc import Iterator, Sequence

from controlplane.domain.diffs.matching import Effort, Matcher
from controlplane.domain.documents import dump_yaml
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of, title_of
from controlplane.domain.ownership import is_never_deleted

NO_FILE = "/dev/null"
CONTEXT = 3


def lines_of(text: str) -> list[str]:
    """As `patch` counts them. `splitlines` also breaks at rarer characters, and would hide an edit of one."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def text_diff(before: str, after: str, before_name: str, after_name: str) -> str:
    old, new = lines_of(before), lines_of(after)
    if old == new:
        return ""
    lines = [f"--- {before_name}", f"+++ {after_name}"]
    if not old:
        # Many times sooner, for each object of each new service.
        return "\n".join([*lines, f"@@ -0,0 +{_span(0, len(new))} @@", "+" + "\n+".join(new), ""])
    for hunk in Matcher(old, new, Effort()).get_grouped_opcodes(CONTEXT):
        lines.append(f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@")
        for kind, old_from, old_to, new_from, new_to in hunk:
            lines += [(" " if kind == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += [] if kind == "equal" else [f"+{line}" for line in new[new_from:new_to]]
    return "\n".join([*lines, ""])


def objects_diff(before: Sequence[JsonObject], after: Sequence[JsonObject]) -> str:
    return "".join(
        text_diff(
            dump_yaml(old) if old else "",
            dump_yaml(new) if new else "",
            f"a/{title_of(old)}" if old else NO_FILE,
            f"b/{title_of(new)}" if new else NO_FILE,
        )
        for old, new in _pairs(before, after)
        if old != new
    )


def _span(start: int, end: int) -> str:
    length = end - start
    return str(end) if length == 1 else f"{start + 1 if length else start},{length}"


def _pairs(
    before: Sequence[JsonObject], after: Sequence[JsonObject]
) -> Iterator[tuple[JsonObject | None, JsonObject | None]]:
    """A config file's object is renamed with each edit, so one that comes is set against one of its kind that goes."""
    old, new_keys = {key_of(body): body for body in before}, {key_of(body) for body in after}
    for body in after:
        leaving = (key for key in old if key[0] == body["kind"] and key not in new_keys)
        yield old.pop(key_of(body) if key_of(body) in old else next(leaving, key_of(body)), None), body
    yield from ((body, None) for key, body in old.items() if not is_never_deleted(key))
