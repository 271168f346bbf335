"""The ways in which a runtime's metrics become one line of a chart."""

from dataclasses import dataclass
from typing import Literal, Protocol

from controlplane.domain.panels.promql import either, side_by_side
from controlplane.domain.panels.scope import POD, Scope

MICROSECONDS = 1_000_000


@dataclass(frozen=True)
class Metric:
    """`formerly` is read only where a pod lacks `name`, since some releases export both."""

    name: str
    where: str = ""
    formerly: str = ""
    per_model: bool = True

    def read(self, scope: Scope, template: str = "{}", suffix: str = "") -> str:
        return either(template.format(series) for series in self.selectors(scope, suffix))

    def selectors(self, scope: Scope, suffix: str = "") -> list[str]:
        return [scope.series(name + suffix, self.where) for name in (self.name, self.formerly) if name]

    def rate(self, scope: Scope, suffix: str = "") -> str:
        return self.read(scope, f"rate({{}}[{scope.window}])", suffix)

    def events(self, scope: Scope) -> str:
        return either(_rate_from_birth(series, scope) for series in self.selectors(scope))


def _rate_from_birth(counter: str, scope: Scope) -> str:
    """`rate` alone undercounts a counter's first events, which for errors may be all of them.

    It misses what a new counter holds by its first scrape, so one that its pod was just seen without is read as having
    started from zero. And it cuts its estimate short next to a zero, which `delta` does not. Both reach back past a
    young series' first sample and so overcount, which is why its growth is taken as it stands.
    """
    recent = f"{counter}[{scope.window}]"
    if scope.timing is None:
        return f"rate({recent})"
    span = scope.timing.span
    scrapes = f"max by ({POD}) (sum_over_time({scope.series('up')}[{scope.window}]))"
    young = f"({counter} unless {counter} offset {span}s)"
    is_new = f"count_over_time({recent}) < on ({POD}) group_left () {scrapes}"
    grown = f"{young} - (0 * ({is_new}) or min_over_time({recent}))"
    unbroken = f"(({grown}) / {span} or delta({recent}) / {scope.timing.window}) and resets({recent}) == 0"
    return f"(({unbroken}) or rate({recent}))"


@dataclass(frozen=True)
class Overlap:
    """Two counters that may both count one event. Each pod's larger one is taken."""

    first: Metric
    second: Metric

    @property
    def per_model(self) -> bool:
        return self.first.per_model and self.second.per_model

    def events(self, scope: Scope) -> str:
        labels = ", ".join(dict.fromkeys(("namespace", "pod", *scope.by)))
        sums = (f"sum by ({labels}) ({metric.events(scope)})" for metric in (self.first, self.second))
        return f"max by ({labels}) ({side_by_side('counter', sums)})"


class Measure(Protocol):
    @property
    def per_model(self) -> bool: ...

    def query(self, scope: Scope) -> str: ...


class Rate:
    """Events per second, over all the counters. A pod that reports, and lacks a counter, has had no such event."""

    def __init__(self, *counters: Metric | Overlap) -> None:
        self.counters = counters
        self.per_model = any(counter.per_model for counter in counters)

    def query(self, scope: Scope) -> str:
        rates = [counter.events(scope) for counter in self.counters]
        return scope.or_zero(scope.combine("sum", side_by_side("term", rates) if len(rates) > 1 else rates[0]))


@dataclass(frozen=True)
class Gauge:
    """Counts add up over pods, and ratios are averaged. `repeats_by` are labels that only repeat one value."""

    metric: Metric
    across_pods: Literal["sum", "avg"] = "sum"
    repeats_by: str = ""
    starts_absent: bool = False

    @property
    def per_model(self) -> bool:
        return self.metric.per_model

    def query(self, scope: Scope) -> str:
        values = self.metric.read(scope)
        if self.repeats_by:
            values = f"max without ({self.repeats_by}) ({values})"
        combined = scope.combine(self.across_pods, values)
        return scope.or_zero(combined) if self.starts_absent else combined


@dataclass(frozen=True)
class Percentile:
    """`per_second` is how many of the histogram's units make a second."""

    histogram: Metric
    share: float
    per_second: int = 1

    @property
    def per_model(self) -> bool:
        return self.histogram.per_model

    def query(self, scope: Scope) -> str:
        buckets = scope.combine("sum", self.histogram.rate(scope, "_bucket"), "le")
        return _in_seconds(f"histogram_quantile({self.share}, {buckets})", self.per_second)


@dataclass(frozen=True)
class Quotient:
    """One counter's growth for each step of another: a mean, or a share, in which busy pods weigh more."""

    total: Metric
    count: Metric
    per_second: int = 1

    @property
    def per_model(self) -> bool:
        return self.total.per_model

    def query(self, scope: Scope) -> str:
        total, count = (scope.combine("sum", metric.rate(scope)) for metric in (self.total, self.count))
        return _in_seconds(f"({total} / ({count} > 0))", self.per_second)


def _in_seconds(expression: str, per_second: int) -> str:
    return expression if per_second == 1 else f"({expression} / {per_second})"
