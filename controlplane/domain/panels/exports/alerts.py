"""Prometheus alert rules for every service, with a group for each runtime."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels.catalogue import CATALOGUES
from controlplane.domain.panels.panel import Catalogue
from controlplane.domain.panels.scope import SERVICE, Scope
from controlplane.domain.panels.subject import line_queries, reporting_pods
from controlplane.domain.panels.timing import Timing

_SPAN_SECONDS = 300
_ERROR_SHARE = 0.05
# A panel, the limit of its main line, and the alert's name and summary.
_LIMITS = (
    ("queue", 20, "ModelServiceQueueLong", "has more than 20 requests in its queue"),
    ("first_token", 5, "ModelServiceFirstTokenSlow", "takes over 5 s to the first token (p95)"),
    ("kv_cache", 0.95, "ModelServiceKvCacheFull", "uses over 95% of its KV cache"),
)


def alert_rules(cluster: tuple[str, ...], cluster_labels: tuple[str, ...], scrape_interval: int) -> JsonObject:
    """`cluster_labels` are kept on the alerts, so that two clusters' alerts differ."""
    timing = Timing(0, _SPAN_SECONDS, max(_SPAN_SECONDS, 3 * scrape_interval), scrape_interval)
    scope = Scope(cluster, 'namespace!=""', (f'{SERVICE}!=""',), timing, by=(*cluster_labels, "namespace", SERVICE))
    down = f"{scope.combine('max', scope.series('up'))} == 0"
    groups = {"modelward": [_rule("ModelServiceDown", down, "has no pod that can be scraped", "critical")]}
    for runtime, catalogue in CATALOGUES.items():
        groups[f"modelward-{runtime}"] = list(_runtime_rules(runtime, catalogue, scope))
    return {"groups": [{"name": name, "rules": rules} for name, rules in groups.items()]}


def _runtime_rules(runtime: str, catalogue: Catalogue, scope: Scope) -> Iterator[JsonObject]:
    main_lines = {
        panel.id: line_queries(catalogue, panel, [line for line in panel.lines if not line.minor], scope)[0]
        for panel in catalogue.panels
    }
    if main_lines.keys() >= {"errors", "requests"}:
        # Names such as http_requests_total are not one runtime's alone.
        own = f" and {scope.combine('count', reporting_pods(catalogue, scope))}" if catalogue.signs_of_life else ""
        failing = f"{main_lines['errors']} / ({main_lines['requests']} > 0) > {_ERROR_SHARE}{own}"
        yield _rule("ModelServiceFailing", failing, f"fails over {_ERROR_SHARE:.0%} of requests", "critical", runtime)
    for panel_id, limit, name, summary in _LIMITS:
        if panel_id in main_lines:
            yield _rule(name, f"{main_lines[panel_id]} > {limit}", summary, "warning", runtime)


def _rule(name: str, expression: str, summary: str, severity: str, runtime: str = "") -> JsonObject:
    return {
        "alert": name,
        "expr": expression,
        "for": "10m",
        "labels": {"severity": severity, **({"runtime": runtime} if runtime else {})},
        "annotations": {"summary": f"{{{{ $labels.namespace }}}}/{{{{ $labels.{SERVICE} }}}} {summary}."},
    }
