"""The panels that come from the cluster's exporters: cAdvisor, kube-state-metrics and DCGM."""

from dataclasses import dataclass

from controlplane.domain.panels.panel import Line, Panel, Unit
from controlplane.domain.panels.promql import either, relabel, selector
from controlplane.domain.panels.scope import POD, Scope

# The pod's own total and its sandbox would count everything twice.
_CONTAINERS = 'container!="", container!="POD"'
# Where DCGM's series name the pod that holds the GPU depends on how it is run and scraped.
_GPU_HOLDER_LABELS = (("exported_namespace", "exported_pod"), ("pod_namespace", "pod_name"))


@dataclass(frozen=True)
class Usage:
    """These series lack the service's labels, so they are joined to its scraped pods by name."""

    name: str
    where: str = ""
    counter: bool = False
    on_gpus: bool = False
    across_pods: str = "sum"
    factor: float = 1
    per_model: bool = False

    def query(self, scope: Scope) -> str:
        # Two jobs often scrape one kubelet, or two copies of an exporter run.
        parts = "UUID, GPU_I_ID" if self.on_gpus else "container"
        values = f"max by ({POD}, {parts}) ({self._on_gpus(scope) if self.on_gpus else self._on_pods(scope)})"
        carried = [label for label in scope.by if label not in ("namespace", "pod")]
        pods = f"group by ({', '.join((POD, *carried))}) ({scope.series('up')})"
        combined = scope.combine(self.across_pods, f"{values} * on ({POD}) group_left ({', '.join(carried)}) {pods}")
        return combined if self.factor == 1 else f"({combined} * {self.factor})"

    def _on_pods(self, scope: Scope) -> str:
        series = selector(self.name, *scope.cluster, scope.namespace, self.where)
        return f"rate({series}[{_exporter_window(scope)}])" if self.counter else series

    def _on_gpus(self, scope: Scope) -> str:
        forms = [selector(self.name, *scope.cluster, scope.namespace, 'exported_pod="", pod_name=""')]
        for namespace, pod in _GPU_HOLDER_LABELS:
            series = selector(self.name, *scope.cluster, scope.namespace.replace("namespace", namespace, 1))
            forms.append(relabel(relabel(series, "namespace", "$1", namespace, "(.+)"), "pod", "$1", pod, "(.+)"))
        return either(forms)


def _exporter_window(scope: Scope) -> str:
    """The kubelet samples at its own slow pace, however often pods are scraped."""
    return f"{max(scope.timing.window, 120)}s" if scope.timing else scope.window


def _panel(panel_id: str, title: str, unit: Unit, name: str, usage: Usage) -> Panel:
    return Panel(panel_id, title, unit, (Line(name, usage),), every_role=True, optional=True)


RESOURCE_PANELS = (
    _panel("cpu", "CPU", Unit.CORES, "used", Usage("container_cpu_usage_seconds_total", _CONTAINERS, counter=True)),
    _panel("memory", "Memory", Unit.BYTES, "used", Usage("container_memory_working_set_bytes", _CONTAINERS)),
    _panel("restarts", "Restarts", Unit.COUNT, "restarts", Usage("kube_pod_container_status_restarts_total")),
    _panel(
        "gpu", "GPU", Unit.RATIO, "busy", Usage("DCGM_FI_DEV_GPU_UTIL", on_gpus=True, across_pods="avg", factor=0.01)
    ),
    _panel("gpu_memory", "GPU memory", Unit.BYTES, "used", Usage("DCGM_FI_DEV_FB_USED", on_gpus=True, factor=2**20)),
)
