"""Why a service has no data, and what to do about it."""

from dataclasses import dataclass
from enum import StrEnum

from controlplane.domain.panels.answers import Answer
from controlplane.domain.panels.promql import side_by_side
from controlplane.domain.panels.scope import POD, Scope
from controlplane.domain.panels.subject import Subject, reporting_pods

_FACT = "fact"


class Reason(StrEnum):
    PROMETHEUS_FAILED = "prometheus_failed"
    NO_PROMETHEUS = "no_prometheus"
    NOT_RUNNING = "not_running"
    MONITORING_OFF = "monitoring_off"
    NO_TARGET = "no_target"
    TARGET_DOWN = "target_down"
    SOME_TARGETS_DOWN = "some_targets_down"
    JUST_STARTED = "just_started"
    NO_METRICS = "no_metrics"
    NO_TRAFFIC = "no_traffic"
    NOT_EXPORTED = "not_exported"


@dataclass(frozen=True)
class Finding:
    reason: Reason
    detail: str


_DETAILS = {
    Reason.NO_PROMETHEUS: "This cluster has no Prometheus yet. A site admin can connect one.",
    Reason.NOT_RUNNING: "The service has no running pod to scrape.",
    Reason.MONITORING_OFF: "The server exports no metrics, since monitoring is off. Set monitoring.enabled to true.",
    Reason.NO_TARGET: "Prometheus has no such target. Its scrape config must find the pods and copy their labels.",
    Reason.TARGET_DOWN: (
        "The target is down: Prometheus finds the pods, but cannot scrape them. If they are ready, check the metrics "
        "port and path, and any network policy."
    ),
    Reason.JUST_STARTED: "Scraping has just begun. A rate needs two scrapes.",
    Reason.NO_METRICS: "No metrics exported: the pods answer, but without the runtime's metrics. Check its settings.",
    Reason.NO_TRAFFIC: "No request finished in this range, so there is nothing to measure.",
    Reason.NOT_EXPORTED: "The pods are scraped, but have exported nothing for this panel.",
}


def finding(reason: Reason) -> Finding:
    return Finding(reason, _DETAILS[reason])


def targets_query(subject: Subject, scope: Scope) -> str:
    up = f"max by ({POD}) ({scope.series('up')})"
    twice = f"count(sum_over_time({scope.series('up')}[{scope.window}]) > 1)"
    return side_by_side(
        _FACT, [f"count({up})", f"sum({up})", twice, f"count({reporting_pods(subject.catalogue, scope)})"]
    )


def diagnose(subject: Subject, targets: Answer, moment: int, *, running: bool) -> Finding | None:
    """What is wrong with the scraping at `moment`, if anything."""
    if targets.error:
        return Finding(Reason.PROMETHEUS_FAILED, targets.error)
    found, up, scraped_twice, reporting = (
        round(sum(series.values.get(moment, 0) for series in targets.at(_FACT, position))) for position in range(4)
    )
    if not subject.monitored and not (up and reporting):
        return finding(Reason.MONITORING_OFF)
    if not found:
        return finding(Reason.NO_TARGET if running else Reason.NOT_RUNNING)
    if not up:
        return finding(Reason.TARGET_DOWN)
    if not reporting:
        return finding(Reason.NO_METRICS if scraped_twice else Reason.JUST_STARTED)
    if up < found:
        return Finding(Reason.SOME_TARGETS_DOWN, f"Only {up} of {found} pods can be scraped, so totals may be too low.")
    return None
