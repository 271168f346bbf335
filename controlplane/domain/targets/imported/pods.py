"""Writes a role's fields into a workload, and adds what has its pods scraped."""

import posixpath
from collections.abc import Collection
from dataclasses import replace

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.paths import Member, set_value, value_at
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.targets.imported.role import PROPERTIES_FILE, ImportedRole
from controlplane.domain.targets.layouts import Layout
from controlplane.domain.targets.pods import config_map_name, pod_volumes
from controlplane.domain.targets.resolved import ResolvedService

SCRAPE, PORT, PATH = (f"prometheus.io/{name}" for name in ("scrape", "port", "path"))
USUAL_PATH = "/metrics"
# A missing file counts as empty, as it does for TorchServe. The empty line ends a last line that has no end.
_MERGE_SCRIPT = '{ if [ -f "$1" ]; then cat "$1"; fi; echo; echo; cat "$2"; } > "$3"'


def role_fields(service: ResolvedService, role: ImportedRole, *, is_scraped: bool = True) -> JsonObject:
    values = role.values
    # A custom runtime is one that brings no volumes of its own.
    volumes, mounts = pod_volumes(replace(service, runtime=RUNTIMES["custom"]), replace(role, files={}))
    if role.files:
        volumes.append({"name": role.config_volume, "configMap": {"name": config_map_name(service, role)}})
    annotations = values.get("podAnnotations", {})
    if is_scraped and service.monitored and service.place.scrape == "annotations":
        # KServe copies an InferenceService's own annotations to its pods.
        inherited = dict(service.annotations) if role.kind == "InferenceService" else {}
        path = service.spec["monitoring"]["path"]
        annotations = annotations | _scraping(inherited | annotations, role.metrics_number, path)
    labels = values.get("podLabels", {}) | role.selector
    return values | present(
        {"volumes": volumes, "volumeMounts": mounts, "podLabels": labels, "podAnnotations": annotations}
    )


def fill(body: JsonObject, layout: Layout, values: JsonObject, without: Collection[str] = ()) -> None:
    paths = {name: path for name, path in layout.fields.items() if name in values and name not in without}
    holder = layout.server[-1]
    if any(path[:-1] == layout.server for path in paths.values()):
        set_value(body, layout.server, {"name": holder.name} if isinstance(holder, Member) else {})
    for name, path in paths.items():
        set_value(body, path, values[name])


def add_config_merger(body: JsonObject, layout: Layout, role: ImportedRole) -> None:
    """Comes after the patches, and so after the init containers that may write the server's own file."""
    if not (merged := role.merged_config):
        return
    server, pod = value_at(body, layout.server), value_at(body, layout.pod)
    files = (posixpath.join(each, PROPERTIES_FILE) for each in (merged.additions_directory, merged.directory))
    # A quota demands these of every container. Being the server's, they reserve nothing more.
    resources = {
        side: pick(server.get("resources", {}).get(side, {}), "cpu", "memory") for side in ("requests", "limits")
    }
    container = {
        "name": role.config_volume,
        **pick(server, "image", "imagePullPolicy", "workingDir", "securityContext", "env", "volumeMounts"),
        "command": ["sh", "-c", _MERGE_SCRIPT, "merge", merged.own_file, *files],
        "resources": present(resources),
    }
    pod["initContainers"] = [*pod.get("initContainers", ()), present(container)]


def pod_monitor(service: ResolvedService, role: ImportedRole, selector: JsonObject, container: str) -> JsonObject:
    endpoint: JsonObject = {"path": service.spec["monitoring"]["path"]}
    if role.metrics_port:
        endpoint["port"] = role.metrics_port
    else:
        # Naming the port in the pod would restart it.
        endpoint["relabelings"] = [
            {"action": "keep", "sourceLabels": ["__meta_kubernetes_pod_container_name"], "regex": container},
            {
                "action": "replace",
                "sourceLabels": ["__meta_kubernetes_pod_ip"],
                "targetLabel": "__address__",
                "replacement": f"$1:{role.metrics_number}",
            },
        ]
    spec = {
        "selector": {"matchLabels": selector},
        # The charts find an imported workload by its own labels.
        "podTargetLabels": [*sorted(selector), "pod-template-hash"],
        "podMetricsEndpoints": [endpoint],
    }
    monitor = service.resource("PodMonitor", service.role_name(role), None, spec=spec)
    monitor["metadata"]["labels"] = {**service.place.monitor_labels, **monitor["metadata"]["labels"]}
    return monitor


def _scraping(own: JsonObject, port: int, path: str) -> JsonObject:
    """Annotations that already lead to the metrics stay as they are, so that the pods keep running."""
    is_enough = (own.get(SCRAPE), own.get(PORT, str(port)), own.get(PATH, USUAL_PATH)) == ("true", str(port), path)
    return {} if is_enough else {SCRAPE: "true", PORT: str(port), PATH: path}
