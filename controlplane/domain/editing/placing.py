"""Which field of the form a fault of the document belongs to."""

import re
from collections.abc import Collection, Mapping

_ROW = re.compile(r"[^\[]*\[[0-9]+\]")


def field_for(place: str | None, names: Collection[str], rows: Mapping[str, str]) -> str | None:
    """`place` is a problem's field, `names` are the form's fields, and `rows` comes from writing the form."""
    if not place:
        return None
    if member := _ROW.match(place):
        row = rows.get(member[0], member[0])
        nearest = (row + place[member.end() :], f"{row}.key", f"{row}.name", row.rpartition("[")[0])
        return next((name for name in nearest if name in names), None)
    # The one thing that autoscaling cannot do without.
    if f"{place}.maxReplicas" in names:
        return f"{place}.maxReplicas"
    if place in names:
        return place
    # A fault of a whole section, such as `parallelism`, goes to its field if it has just one.
    below = [name for name in names if name.startswith(f"{place}.")]
    return below[0] if len(below) == 1 else None
