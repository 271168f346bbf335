"""A service, as far as its charts need to know it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels.catalogue import catalogue_for
from controlplane.domain.panels.panel import Catalogue, Line, Panel
from controlplane.domain.panels.promql import any_of, either, label_name, match, quote, side_by_side
from controlplane.domain.panels.scope import NOT_PREFILL, POD, SERVICE, Scope
from controlplane.domain.panels.timing import Timing
from controlplane.domain.rendering import Workload

LINE = "line"

# A Deployment's pod is named for it, its template's hash and five random characters, in 63 characters at most.
_POD_ENDING = "-[4-9bcdf]{1,10}-[a-z0-9]{5}"
_LONGEST_UNCUT_NAME = 46


@dataclass(frozen=True)
class Subject:
    """`own_labels` and `front` select the pods of an imported workload, which lack Modelward's labels."""

    namespace: str
    name: str
    catalogue: Catalogue
    monitored: bool = True
    disaggregated: bool = False
    own_labels: tuple[str, ...] = ()
    front: tuple[str, ...] = (NOT_PREFILL,)

    def scope(self, cluster: tuple[str, ...], timing: Timing) -> Scope:
        pods = self.own_labels or (match(SERVICE, self.name),)
        return Scope(cluster, match("namespace", self.namespace), pods, timing, self.front)


def subject_of(namespace: str, name: str, runtime: str, spec: JsonObject, workloads: Sequence[Workload]) -> Subject:
    monitoring = spec.get("monitoring") or {}
    subject = Subject(
        namespace,
        name,
        catalogue_for(runtime, monitoring),
        monitored=monitoring.get("enabled") is not False,
        disaggregated=any(workload.role == "prefill" for workload in workloads),
    )
    pods_of = partial(_pods_of, on_kserve=spec.get("target") == "kserve")
    if "imported" in spec and (own_labels := pods_of(workloads)):
        front = pods_of([workload for workload in workloads if workload.role != "prefill"])
        return replace(subject, own_labels=own_labels, front=tuple(each for each in front if each not in own_labels))
    return subject


def _pods_of(workloads: Sequence[Workload], *, on_kserve: bool) -> tuple[str, ...]:
    """By name where that is sure, since a ServiceMonitor or PodMonitor copies no pod label unless it is told to."""
    longest = _LONGEST_UNCUT_NAME - (len("-00001-deployment") if on_kserve else 0)
    if workloads and all(each.kind == "Deployment" and len(each.name) <= longest for each in workloads):
        knative_revision = "(-[0-9]{5}-deployment)?" if on_kserve else ""
        return ("pod=~" + quote(f"({any_of(each.name for each in workloads)}){knative_revision}{_POD_ENDING}"),)
    keys = {key for each in workloads for key in each.selector if all(key in other.selector for other in workloads)}
    return tuple(match(label_name(key), *(each.selector[key] for each in workloads)) for key in sorted(keys))


def cluster_matchers(series_labels: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(match(label, value) for label, value in sorted(series_labels.items()))


def reporting_pods(catalogue: Catalogue, scope: Scope) -> str:
    """A series for each pod that was scraped often enough to have a rate, with the runtime's metrics on."""
    return with_signs_of_life(catalogue, scope, f"sum_over_time({scope.series('up')}[{scope.window}]) > 1")


def with_signs_of_life(catalogue: Catalogue, scope: Scope, per_pod: str) -> str:
    signs = [sign.read(scope, f"count_over_time({{}}[{scope.window}])") for sign in catalogue.signs_of_life]
    return f"({per_pod}) and on ({POD}) {either(signs)}" if signs else per_pod


def with_zeros(catalogue: Catalogue, scope: Scope) -> Scope:
    """The scope in which a counter that is absent from a reporting pod counts as zero."""
    requests = catalogue.get("requests")
    if requests and catalogue.model_label in scope.by:
        # `up` knows no models.
        return replace(scope, reporting=requests.lines[0].measure.query(scope))
    return replace(scope, reporting=scope.combine("count", reporting_pods(catalogue, scope)))


def line_queries(catalogue: Catalogue, panel: Panel, lines: Sequence[Line], scope: Scope) -> list[str]:
    scope = with_zeros(catalogue, scope if panel.every_role else scope.in_front())
    return [line.measure.query(scope) for line in lines]


def panel_query(catalogue: Catalogue, panel: Panel, lines: Sequence[Line], scope: Scope) -> str:
    return side_by_side(LINE, line_queries(catalogue, panel, lines, scope))
