"""A stored measurement as a small chart: the coordinates and labels for an SVG."""

from dataclasses import dataclass
from itertools import groupby

from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.measuring import REQUESTS
from controlplane.domain.verification.policy import TITLES, value_text

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 296, 8, 96
_HEADROOM = 1.1


@dataclass(frozen=True)
class Level:
    kind: str  # axis, limit or previous
    y: str
    label: str


@dataclass(frozen=True)
class Drawing:
    """`path` is empty where there were no data, and broken where they have a gap."""

    title: str
    result: str
    reason: str
    path: str
    levels: tuple[Level, ...]


def draw(measurement: JsonObject, start: float, end: float) -> Drawing:
    """The time axis is the whole soak, so a line grows as the soak goes on."""
    metric, points = measurement["metric"], measurement["points"]
    marks = {} if metric == REQUESTS else {kind: measurement[kind] for kind in ("previous", "limit")}
    marks = {kind: value for kind, value in marks.items() if value is not None}
    highest = max([*marks.values(), *(value for _, value in points if value is not None)], default=0)

    def y(value: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * value / (highest * _HEADROOM or 1):.1f}"

    def x(at: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * (at - start) / (end - start):.1f}"

    runs = [list(run) for known, run in groupby(points, lambda point: point[1] is not None) if known]
    # With `h0`, a round cap shows a point that has no neighbour.
    path = " ".join("M" + " L".join(f"{x(at)},{y(value)}" for at, value in run) + " h0" for run in runs)
    ticks = [Level("axis", y(value), _text(metric, value)) for value in dict.fromkeys((0, highest))]
    levels = [Level(kind, y(value), f"{kind} {_text(metric, value)}") for kind, value in marks.items()]
    statistic = f" ({measurement['statistic']})" if measurement["statistic"] else ""
    title = "Requests" if metric == REQUESTS else TITLES[metric] + statistic
    return Drawing(title, measurement["result"], measurement["reason"], path, (*ticks, *levels))


def _text(metric: str, value: float) -> str:
    return f"{round(value, 2 if value < 100 else None):g}/s" if metric == REQUESTS else value_text(metric, value)
