"""From a service's spec to its panels."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import MICROSECONDS, Gauge, Metric, Rate
from controlplane.domain.panels.panel import Catalogue
from controlplane.domain.runtimes import RUNTIMES

CATALOGUES = {name: runtime.panels for name, runtime in RUNTIMES.items() if runtime.panels}
_PER_SECOND = {"seconds": 1, "milliseconds": 1000, "microseconds": MICROSECONDS}


def catalogue_for(runtime: str, monitoring: JsonObject) -> Catalogue:
    return CATALOGUES.get(runtime) or _custom(monitoring.get("metrics") or {})


def _custom(names: JsonObject) -> Catalogue:
    metrics = {key: Metric(name) for key, name in names.items() if name and key != "latencyUnit"}
    per_second = _PER_SECOND[names.get("latencyUnit") or "seconds"]
    panels = []
    if metric := metrics.get("requests"):
        panels.append(panel.requests(Rate(metric)))
    if metric := metrics.get("errors"):
        panels.append(panel.errors(Rate(metric)))
    if metric := metrics.get("latency"):
        panels.append(panel.latency(panel.percentiles(metric, per_second), panel.summary_mean(metric, per_second)))
    if metric := metrics.get("queue"):
        panels.append(panel.queue(waiting=Gauge(metric)))
    # A misspelt name must read as no data, not as no traffic.
    return Catalogue(
        tuple(panels), signs_of_life=tuple(metrics[key] for key in ("requests", "errors") if key in metrics)
    )
