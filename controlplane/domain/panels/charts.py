"""The queries for a service's panels, and the charts that their answers make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from controlplane.domain.panels.answers import Answer, Points, Reading, Series
from controlplane.domain.panels.diagnosis import Finding, Reason, diagnose, finding, targets_query
from controlplane.domain.panels.gaps import scraped_query, tainted_moments
from controlplane.domain.panels.panel import Line, Panel, Unit
from controlplane.domain.panels.resources import RESOURCE_PANELS
from controlplane.domain.panels.scope import Scope
from controlplane.domain.panels.subject import LINE, Subject, panel_query
from controlplane.domain.panels.timing import Timing

MOST_SERIES = 20


class State(StrEnum):
    OK = "ok"
    NO_DATA = "no_data"
    ERROR = "error"


@dataclass(frozen=True)
class ChartSeries:
    name: str
    points: Points
    compared: bool = False


@dataclass(frozen=True)
class Chart:
    """`reason` says why it is not `ok`. `detail` says that in words, or is a remark on what is drawn."""

    id: str
    title: str
    unit: Unit
    state: State
    series: tuple[ChartSeries, ...] = ()
    reason: Reason | None = None
    detail: str = ""
    partial: bool = False


@dataclass(frozen=True)
class _PanelPlan:
    panel: Panel
    lines: tuple[Line, ...]
    split_label: str
    remark: str
    query: str


class ChartPlan:
    """One query for each panel, one for the state of the scrape targets, and one for when they were scraped."""

    def __init__(self, subject: Subject, scope: Scope, timing: Timing) -> None:
        self._subject, self._timing = subject, timing
        self._scraped = scraped_query(scope, timing)
        self._targets = targets_query(subject, scope)
        self._panels = [_plan(subject, panel, scope) for panel in (*subject.catalogue.panels, *RESOURCE_PANELS)]
        self.queries = (self._targets, self._scraped, *(plan.query for plan in self._panels))

    def finding(self, reading: Reading, *, running: bool) -> Finding | None:
        return diagnose(self._subject, reading.answers[self._targets], reading.end, running=running)

    def charts(self, reading: Reading, trouble: Finding | None) -> list[Chart]:
        charts = []
        all_failed = bool(reading.answers[self._targets].error)
        if trouble is None or trouble.reason == Reason.SOME_TARGETS_DOWN:
            trouble = finding(Reason.NO_TRAFFIC if self._is_quiet(reading) else Reason.NOT_EXPORTED)
        tainted = tainted_moments(reading.answers[self._scraped], reading.moments, self._timing)
        for plan in self._panels:
            answer = reading.answers[plan.query]
            # Too few errors beside a gap are better than none: a pod that crashes has all of its errors there.
            if plan.panel.unit == Unit.PER_SECOND and plan.panel.id != "errors":
                answer = answer.without(tainted)
            chart = _chart(plan, answer, reading.moments, trouble)
            if not (plan.panel.optional and (chart.state == State.NO_DATA or (all_failed and not chart.series))):
                charts.append(chart)
        return charts

    def _is_quiet(self, reading: Reading) -> bool:
        counted = (reading.answers[plan.query] for plan in self._panels if plan.panel.id in ("requests", "tokens"))
        rates = [rate for answer in counted for series in answer.series for rate in series.values.values()]
        return bool(rates) and not any(rates)


def empty_charts(subject: Subject, why: Finding) -> list[Chart]:
    return [_empty(panel, why) for panel in subject.catalogue.panels if not panel.optional]


def _plan(subject: Subject, panel: Panel, scope: Scope) -> _PanelPlan:
    lines, remark = (*panel.lines, *panel.fallback), ""
    if subject.catalogue.model_label in scope.by:
        if per_model := tuple(line for line in lines if line.measure.per_model):
            lines = per_model
        else:
            scope, remark = replace(scope, by=()), "For all models together: it is not measured for each."
    if scope.by:
        lines = tuple(line for line in lines if not line.minor)
    return _PanelPlan(panel, lines, "".join(scope.by), remark, panel_query(subject.catalogue, panel, lines, scope))


def _chart(plan: _PanelPlan, answer: Answer, moments: range, why_empty: Finding) -> Chart:
    panel = plan.panel
    if answer.error:
        return _empty(panel, Finding(Reason.PROMETHEUS_FAILED, answer.error))
    found = [(line, series) for position, line in enumerate(plan.lines) for series in answer.at(LINE, position)]
    found = [(line, series) for line, series in found if line in panel.lines] or found
    if not found:
        return replace(_empty(panel, why_empty), partial=answer.partial)
    remarks = [plan.remark]
    if len(found) > MOST_SERIES:
        remarks.append(f"The {MOST_SERIES} highest of {len(found)} lines.")
        found = sorted(found, key=lambda each: -max(each[1].values.values()))[:MOST_SERIES]
    found.sort(key=lambda each: (plan.lines.index(each[0]), each[1].labels.get(plan.split_label, "")))
    drawn = tuple(ChartSeries(_name(plan, line, series), series.points(moments)) for line, series in found)
    return Chart(panel.id, panel.title, panel.unit, State.OK, drawn, None, " ".join(remarks).strip(), answer.partial)


def _name(plan: _PanelPlan, line: Line, series: Series) -> str:
    if not plan.split_label:
        return line.name
    part = series.labels.get(plan.split_label, "unlabelled")
    # A time always says whether it is a percentile or a mean.
    return f"{part} {line.name}" if len(plan.lines) > 1 or plan.panel.unit == Unit.SECONDS else part


def _empty(panel: Panel, why: Finding) -> Chart:
    state = State.ERROR if why.reason == Reason.PROMETHEUS_FAILED else State.NO_DATA
    return Chart(panel.id, panel.title, panel.unit, state, reason=why.reason, detail=why.detail)


def compare(name: str, charts: Sequence[Chart], other_name: str, other_charts: Sequence[Chart]) -> list[Chart]:
    """Two services' lines on the same panels. Where only one has lines, the panel says why the other has none."""
    mine, theirs = ({chart.id: chart for chart in each} for each in (charts, other_charts))
    merged = []
    for panel_id in {**mine, **theirs}:
        sides = [(name, mine.get(panel_id), False), (other_name, theirs.get(panel_id), True)]
        present = [chart for _, chart, _ in sides if chart]
        series = tuple(
            ChartSeries(f"{label} {line.name}", line.points, compared)
            for label, chart, compared in sides
            for line in (chart.series if chart else ())
        )
        remarks = [
            f"{label}: {chart.detail if chart else 'It has no such panel.'}"
            for label, chart, _ in sides
            if chart is None or chart.detail
        ]
        if len(present) == len(sides) and present[0].detail == present[1].detail:
            remarks = [present[0].detail]
        leading = min(present, key=lambda chart: [State.OK, State.ERROR, State.NO_DATA].index(chart.state))
        partial = any(chart.partial for chart in present)
        merged.append(replace(leading, series=series, detail=" ".join(remarks), partial=partial))
    return merged
