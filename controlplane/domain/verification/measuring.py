"""What a verification asks Prometheus, in the panel catalogue's own queries, and the values in the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from controlplane.domain.panels.answers import Answer, Points, Reading
from controlplane.domain.panels.panel import Catalogue, Line, Panel
from controlplane.domain.panels.promql import match
from controlplane.domain.panels.scope import TEMPLATE_HASH
from controlplane.domain.panels.subject import LINE, Subject, panel_query
from controlplane.domain.panels.timing import Timing, timing_for
from controlplane.domain.verification.policy import ERROR_RATE, TITLES, Policy

REQUESTS = "requests"
_POINTS = 60


def obstacles(policy: Policy, catalogue: Catalogue, *, monitored: bool) -> list[str]:
    """Why this service could not pass, whatever its traffic."""
    if not monitored:
        return ["Its monitoring is switched off."]
    if catalogue.get(REQUESTS) is None:
        return ["Its runtime has no metric that counts requests."]
    missing = [check.metric for check in policy.checks if _panel(catalogue, check.metric) is None]
    return [f"Its runtime has no metric for {TITLES[metric].lower()}." for metric in missing]


@dataclass(frozen=True)
class Figure:
    """One metric over a whole stretch of time. `values` are by statistic, the preferred one first."""

    query: str
    values: dict[str, float]


@dataclass(frozen=True)
class Totals:
    """Requests are a count, and the error rate is a share of them. `problem` says why these cannot be relied on."""

    figures: dict[str, Figure]
    problem: str = ""

    @property
    def requests(self) -> float | None:
        return self.figures[REQUESTS].values.get(REQUESTS)


@dataclass(frozen=True)
class Curve:
    query: str
    points: dict[str, Points]


class Stretch:
    """One revision's pods, for the `length` seconds up to `end`. The service must have a requests panel."""

    def __init__(
        self,
        subject: Subject,
        template_hashes: Sequence[str],
        policy: Policy,
        *,
        cluster: tuple[str, ...],
        scrape_interval: int,
        end: int,
        length: int,
    ) -> None:
        self._subject, self._cluster, self._length = subject, cluster, length
        # Pods that no Deployment made have no such label, and are told from older ones by time alone.
        self._own_pods = (match(TEMPLATE_HASH, "", *template_hashes),) if template_hashes else ()
        wanted = (REQUESTS, *(check.metric for check in policy.checks))
        self._panels = {metric: panel for metric in wanted if (panel := _panel(subject.catalogue, metric))}
        fine = timing_for(length, scrape_interval, _POINTS)
        self.total_queries = self._queries(Timing(length, length, length, scrape_interval))
        self.total_moments = range(end, end + 1)
        self.curve_queries = self._queries(fine)
        self.curve_moments = range(end - (length - 1) // fine.step * fine.step, end + 1, fine.step)

    def totals(self, reading: Reading) -> Totals:
        figures = {}
        for metric, lines in self._lines(reading, self.total_queries).items():
            scale = self._length if metric == REQUESTS else 1
            values = {name: values[reading.end] * scale for name, values in lines.items() if reading.end in values}
            query = self._shown(self.total_queries, metric)
            figures[metric] = Figure(f"{query} * {scale}" if metric == REQUESTS else query, values)
        return Totals(figures, problem_in(reading))

    def curves(self, reading: Reading) -> dict[str, Curve]:
        return {
            metric: Curve(
                self._shown(self.curve_queries, metric),
                {name: [(at, values.get(at)) for at in reading.moments] for name, values in lines.items()},
            )
            for metric, lines in self._lines(reading, self.curve_queries).items()
        }

    def _queries(self, timing: Timing) -> dict[str, str]:
        scope = self._subject.scope(self._cluster, timing)
        scope = replace(scope, pods=(*scope.pods, *self._own_pods))
        return {
            metric: panel_query(self._subject.catalogue, panel, _judged_lines(panel), scope)
            for metric, panel in self._panels.items()
        }

    def _shown(self, queries: dict[str, str], metric: str) -> str:
        """A query that gives the stored value by itself."""
        return f"({queries[metric]}) / ({queries[REQUESTS]} > 0)" if metric == ERROR_RATE else queries[metric]

    def _lines(self, reading: Reading, queries: dict[str, str]) -> dict[str, dict[str, dict[int, float]]]:
        """By metric, statistic and time."""
        found = {metric: _by_line(panel, reading.answers[queries[metric]]) for metric, panel in self._panels.items()}
        requests = found[REQUESTS].get(REQUESTS, {})
        for name, errors in found.get(ERROR_RATE, {}).items():
            found[ERROR_RATE][name] = {
                at: min(1, rate / requests[at]) for at, rate in errors.items() if requests.get(at)
            }
        return found


def problem_in(reading: Reading) -> str:
    answers = reading.answers.values()
    partial = "Prometheus answered with only a part of its data." if any(each.partial for each in answers) else ""
    return next((each.error for each in answers if each.error), partial)


def _panel(catalogue: Catalogue, metric: str) -> Panel | None:
    return catalogue.get("errors" if metric == ERROR_RATE else metric)


def _judged_lines(panel: Panel) -> list[Line]:
    return [line for line in (*panel.lines, *panel.fallback) if not line.minor]


def _by_line(panel: Panel, answer: Answer) -> dict[str, dict[int, float]]:
    lines = enumerate(_judged_lines(panel))
    return {line.name: series.values for position, line in lines for series in answer.at(LINE, position)}
