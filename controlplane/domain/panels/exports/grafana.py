"""A Grafana dashboard for one runtime."""

from controlplane.domain.digests import digest_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels.catalogue import CATALOGUES
from controlplane.domain.panels.panel import Catalogue, Panel, Unit
from controlplane.domain.panels.promql import selector
from controlplane.domain.panels.resources import RESOURCE_PANELS
from controlplane.domain.panels.scope import SERVICE, Scope
from controlplane.domain.panels.subject import line_queries

_DATA_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_NAMESPACE = 'namespace="$namespace"'
_UNITS = {Unit.PER_SECOND: "suffix:/s", Unit.SECONDS: "s", Unit.RATIO: "percentunit", Unit.BYTES: "bytes"}
_ACROSS, _WIDTH, _HEIGHT = 3, 8, 8


def dashboard(runtime: str, cluster: tuple[str, ...]) -> JsonObject:
    catalogue = CATALOGUES[runtime]
    scope = Scope(cluster, _NAMESPACE, (f'{SERVICE}="$service"',), timing=None)
    panels = (*catalogue.panels, *RESOURCE_PANELS)
    return {
        "uid": f"modelward-{digest_of([runtime, cluster])[:12]}",
        "title": f"Modelward: {runtime} {', '.join(cluster)}".strip(),
        "tags": ["modelward", runtime],
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "30s",
        "time": {"from": "now-1h", "to": "now"},
        "templating": {
            "list": [
                {"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"},
                _variable("namespace", "namespace", selector("up", *cluster, f'{SERVICE}!=""')),
                _variable("service", SERVICE, selector("up", *cluster, _NAMESPACE)),
            ]
        },
        "panels": [_panel(catalogue, panel, scope, position) for position, panel in enumerate(panels)],
    }


def _variable(name: str, label: str, series: str) -> JsonObject:
    return {
        "name": name,
        "label": name.capitalize(),
        "type": "query",
        "datasource": _DATA_SOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": 2,
        "sort": 1,
    }


def _panel(catalogue: Catalogue, panel: Panel, scope: Scope, position: int) -> JsonObject:
    lines = (*panel.lines, *panel.fallback)
    row, column = divmod(position, _ACROSS)
    return {
        "id": position + 1,
        "type": "timeseries",
        "title": panel.title,
        "datasource": _DATA_SOURCE,
        "gridPos": {"x": column * _WIDTH, "y": row * _HEIGHT, "w": _WIDTH, "h": _HEIGHT},
        "fieldConfig": {
            "defaults": {"unit": _UNITS.get(panel.unit, "short"), "min": 0, "custom": {"spanNulls": False}},
            "overrides": [],
        },
        "targets": [
            {"refId": letter, "datasource": _DATA_SOURCE, "expr": query, "legendFormat": line.name}
            for letter, line, query in zip("ABCDEF", lines, line_queries(catalogue, panel, lines, scope), strict=False)
        ],
    }
