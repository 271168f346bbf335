"""The panels. Each id means the same for every runtime, which only says how to measure it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from controlplane.domain.panels.measures import Measure, Metric, Percentile, Quotient


class Unit(StrEnum):
    PER_SECOND = "per_second"
    SECONDS = "seconds"
    COUNT = "count"
    RATIO = "ratio"
    BYTES = "bytes"
    CORES = "cores"


@dataclass(frozen=True)
class Line:
    """A `minor` line is left out where the chart has a line for each pod or the like, and from the fleet list."""

    name: str
    measure: Measure
    minor: bool = False


@dataclass(frozen=True)
class Panel:
    """`fallback` is drawn where `lines` have nothing. An `optional` panel is shown only when it has data.

    A request passes through a prefill and a decode pod, so only a panel of `every_role` reads both.
    """

    id: str
    title: str
    unit: Unit
    lines: tuple[Line, ...]
    fallback: tuple[Line, ...] = ()
    every_role: bool = False
    optional: bool = False


@dataclass(frozen=True)
class Catalogue:
    """One runtime's panels. `model_label` is set where one server can hold several models.

    Where a scrape can succeed with the runtime's own metrics off, `signs_of_life` are metrics that show them on.
    """

    panels: tuple[Panel, ...]
    model_label: str = ""
    signs_of_life: tuple[Metric, ...] = ()

    def get(self, panel_id: str) -> Panel | None:
        return next((panel for panel in self.panels if panel.id == panel_id), None)


def percentiles(histogram: Metric, per_second: int = 1) -> tuple[Line, ...]:
    return tuple(
        Line(f"p{percent}", Percentile(histogram, percent / 100, per_second), minor=percent != 95)
        for percent in (50, 95, 99)
    )


def mean(total: Metric, count: Metric, per_second: int = 1) -> tuple[Line, ...]:
    return (Line("mean", Quotient(total, count, per_second)),)


def summary_mean(summary: Metric, per_second: int = 1) -> tuple[Line, ...]:
    total, count = (replace(summary, name=summary.name + suffix) for suffix in ("_sum", "_count"))
    return mean(total, count, per_second)


def requests(answered_or_not: Measure) -> Panel:
    return Panel("requests", "Requests", Unit.PER_SECOND, (Line("requests", answered_or_not),))


def errors(failures: Measure) -> Panel:
    return Panel("errors", "Errors", Unit.PER_SECOND, (Line("errors", failures),))


def latency(lines: tuple[Line, ...], fallback: tuple[Line, ...] = ()) -> Panel:
    return Panel("latency", "Latency", Unit.SECONDS, lines, fallback)


def queue(**requests_that_are: Measure) -> Panel:
    return Panel("queue", "Queue", Unit.COUNT, _named(requests_that_are), every_role=True)


def queue_time(lines: tuple[Line, ...], *, optional: bool = False) -> Panel:
    return Panel("queue_time", "Time in the queue", Unit.SECONDS, lines, every_role=True, optional=optional)


def tokens(**kinds: Measure) -> Panel:
    return Panel("tokens", "Tokens", Unit.PER_SECOND, _named(kinds))


def first_token(lines: tuple[Line, ...]) -> Panel:
    return Panel("first_token", "Time to first token", Unit.SECONDS, lines)


def inter_token(lines: tuple[Line, ...]) -> Panel:
    return Panel("inter_token", "Time between tokens", Unit.SECONDS, lines)


def kv_cache(share_used: Measure) -> Panel:
    return Panel("kv_cache", "KV cache", Unit.RATIO, (Line("used", share_used),), every_role=True)


def prefix_hits(share: Measure) -> Panel:
    return Panel("prefix_hits", "Prefix cache hits", Unit.RATIO, (Line("hits", share),), every_role=True)


def _named(measures: dict[str, Measure]) -> tuple[Line, ...]:
    return tuple(Line(name.replace("_", " "), measure) for name, measure in measures.items())
